import { createClient } from "@agent-docs/http";
import { DefaultChatTransport } from "ai";
import type { Backend } from "./backend.ts";

/** SQLite and the agent are on the server. */
export function connect(model: string | null): Backend {
  return {
    mode: "server",
    model,
    workspace: createClient({ baseUrl: "/api/agent-documents" }),
    transport: new DefaultChatTransport({ api: "/api/chat" }),
  };
}
