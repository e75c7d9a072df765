// The handler in a Worker, with one instance for all requests.
import { env } from "cloudflare:workers";
import { createAgentDocs } from "@agent-docs/core";
import { d1Storage } from "@agent-docs/storage-sqlite/d1";
import { createHandler } from "../src/index.ts";

const docs = createAgentDocs({ storage: d1Storage(env.DB) });

export default { fetch: createHandler(docs, { authenticate: (request) => request.headers.get("x-user") }) };
