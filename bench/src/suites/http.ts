import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgentDocs, type Workspace } from "@agent-docs/core";
import { createClient, createHandler } from "@agent-docs/http";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { getRequestListener } from "@hono/node-server";
import { markdownDocument, shortTexts } from "../inputs.ts";
import { measure, report } from "../measure.ts";

const folder = mkdtempSync(join(tmpdir(), "agent-docs-bench-"));
const docs = createAgentDocs({ storage: sqliteStorage(join(folder, "http.db")) });
const stops: (() => void)[] = [];

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  stops.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The bare server does no work, but sends the same JSON as the call does. */
let reply: unknown;
const bareUrl = await listen((request, response) =>
  request.resume().on("end", () => response.end(JSON.stringify(reply))),
);
const handler = createHandler(docs, { authenticate: () => "user" });
const local = docs.workspace("user");
const remote = createClient({ baseUrl: `${await listen(getRequestListener(handler))}/api/agent-documents` });
const bare = async (): Promise<unknown> => (await fetch(bareUrl, { method: "POST", body: "{}" })).json();

const rows: Record<string, string | number>[] = [];
let serial = 0;

async function compare(
  name: string,
  call: (workspace: Workspace) => Promise<unknown>,
  warmup = 200,
): Promise<void> {
  reply = await call(local);
  const times = await measure(
    { bare, api: () => call(local), http: () => call(remote) },
    { rounds: 400, warmup },
  );
  rows.push({
    Call: name,
    "Bare request, ms": times.bare,
    "API call, ms": times.api,
    "Over HTTP, ms": times.http,
    "HTTP / (bare + API)": times.http / (times.bare + times.api),
  });
}

try {
  const memories = shortTexts(500);
  for (const content of memories) await local.memory.remember({ content });
  for (const [size, bytes] of Object.entries({ "5 KB": 5e3, "100 KB": 1e5, "1 MB": 1e6 })) {
    const { id } = await local.documents.create({ title: size, content: markdownDocument(bytes) });
    const paragraphs = (await local.documents.nodes(id)).filter(({ type }) => type === "paragraph");
    const ref = paragraphs[paragraphs.length >> 1]?.id ?? "@end";
    await compare(`Edit a paragraph, ${size}`, ({ documents }) =>
      documents.edit(id, [{ op: "update", ref, content: `Draft number ${serial++}.` }]),
    );
    await compare(`Read it whole, ${size}`, ({ documents }) => documents.get(id), 10);
  }
  await compare("List 20 of 500", ({ documents }) => documents.list());
  await compare("Search 500 memories", (workspace) => workspace.search(memories[7] ?? ""));
  await compare("Remember", ({ memory }) => memory.remember({ content: `Fact number ${serial++}.` }));
  report("HTTP on loopback, with a SQLite file (an edit's target: at most 2)", rows);
} finally {
  for (const stop of stops) stop();
  await docs.close();
  rmSync(folder, { recursive: true });
}
