import type { Workspace } from "@agent-docs/core";
import type { ChatTransport, UIMessage } from "ai";
import { seed } from "./seed.ts";

export type Mode = "server" | "browser";

/** All that differs between the two modes. The rest of the app cannot tell them apart. */
export interface Backend {
  mode: Mode;
  workspace: Workspace;
  transport: ChatTransport<UIMessage>;
  /** The real model's name; null for the scripted one. */
  model: string | null;
}

/** The mode is part of the URL, so a link or a second tab opens the same data. */
export const basePaths: Record<Mode, string> = { server: "", browser: "/local" };

/** Signs in and asks which model there is. Null where the page is served with no API. */
async function startSession(): Promise<{ model: string | null } | null> {
  return fetch("/api/session", { method: "POST", headers: { "content-type": "application/json" } })
    .then((response) => response.json())
    .catch(() => null);
}

export async function openBackend(mode: Mode): Promise<Backend> {
  const { connect } = await (mode === "server" ? import("./server.ts") : import("./browser.ts"));
  const backend = connect((await startSession())?.model ?? null);
  await seed(backend.workspace);
  return backend;
}
