import { createAgentDocs } from "@agent-docs/core";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { createModel } from "../../agent/model.ts";
import { type ChatRequest, runAgent } from "../../agent/run.ts";
import type { Backend } from "./backend.ts";

/** IndexedDB and the agent are in the page. Only a real model is reached through the server, which has its key. */
export function connect(name: string | null): Backend {
  const docs = createAgentDocs({ storage: indexedDbStorage("agent-docs-example") });
  const workspace = docs.workspace("me", { actor: "You" });
  const model = createModel(name ? { name, baseURL: `${location.origin}/api/model` } : undefined);
  return {
    mode: "browser",
    model: name,
    workspace,
    transport: {
      sendMessages: ({ chatId, messages, body, abortSignal }) =>
        runAgent(workspace, model, { ...(body as ChatRequest), id: chatId, messages }, abortSignal),
      reconnectToStream: async () => null,
    },
  };
}
