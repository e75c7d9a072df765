import { AgentDocsError } from "../api/errors.ts";
import { defaultLimits } from "../api/limits.ts";
import type { AgentDocsOptions } from "../api/options.ts";
import type { SharedDocument } from "../api/shares.ts";
import { afterSeq, identifier, limitOverrides, parseInput } from "../api/values.ts";
import type { Workspace } from "../api/workspace.ts";
import { createHistory } from "../documents/history/index.ts";
import { createDocuments } from "../documents/index.ts";
import { fullAccess } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { Runtime } from "../kernel/runtime.ts";
import { createMemory } from "../memory/index.ts";
import { createProposals } from "../proposals/index.ts";
import { createSearch } from "../search/index.ts";
import { type TableName, tables } from "../storage/tables.ts";
import { createShares, directoryUser, openShare, releaseTokens } from "./shares.ts";
import { exportWorkspace } from "./transfer/export.ts";
import { importWorkspace } from "./transfer/import.ts";

export interface AgentDocs {
  /** The only way to a user's data, and cheap to call. `actor` goes into history; it is the user id by default. */
  workspace(userId: string, options?: { actor?: string }): Workspace;
  /** Erases all that the user has stored, for good. */
  eraseUser(userId: string): Promise<void>;
  openShare(token: string): Promise<SharedDocument>;
  /** Lets queued writes land, ends subscriptions and closes the storage. */
  close(): Promise<void>;
}

function createWorkspace(handle: Handle, runtime: Runtime): Workspace {
  return {
    documents: createDocuments(handle),
    history: createHistory(handle),
    proposals: createProposals(handle, (event) => runtime.broadcast(handle.userId, event)),
    memory: createMemory(handle),
    shares: createShares(handle),
    search: createSearch(handle),
    export: () => handle.read(exportWorkspace),
    import: (data) => importWorkspace(handle, data),
    subscribe: (listener, options) => {
      if (typeof listener !== "function")
        throw new AgentDocsError("invalid_input", "subscribe needs a listener. Pass a function.");
      const seq = parseInput(afterSeq, options?.after, "after");
      return runtime.subscribe(handle.userId, { listener, onReady: options?.onReady, seq });
    },
  };
}

async function eraseUser(handle: Handle): Promise<void> {
  await handle.write(async (transaction) => {
    transaction.kind = "erasure";
    for (const table of Object.keys(tables)) transaction.delete(table as TableName, [[]]);
    transaction.emit({ type: "reset" });
  });
  await releaseTokens(handle, "all");
}

export function createAgentDocs(options: AgentDocsOptions): AgentDocs {
  if (typeof options?.storage?.commit !== "function") {
    throw new AgentDocsError(
      "invalid_input",
      "createAgentDocs needs a storage, such as { storage: inMemoryStorage() }.",
    );
  }
  const settings = { ...options };
  const overrides = Object.entries(parseInput(limitOverrides, options.limits ?? {}, "limits"));
  const limits = {
    ...defaultLimits,
    ...Object.fromEntries(overrides.filter(([, value]) => value !== undefined)),
  };
  const runtime = new Runtime(options.storage);

  const handleOf = (userId: string, actor: string = userId): Handle => ({
    userId: parseInput(identifier, userId, "userId"),
    actor: parseInput(identifier, actor, "actor"),
    access: fullAccess,
    limits,
    options: settings,
    read: (work) => runtime.read(userId, work),
    write: (work) => runtime.write(userId, work),
    writeDirectory: (work) => runtime.write(directoryUser, work),
  });

  return {
    workspace: (userId, options) => createWorkspace(handleOf(userId, options?.actor ?? userId), runtime),
    eraseUser: async (userId) => eraseUser(handleOf(userId)),
    openShare: (token) => openShare(runtime, token),
    close: () => runtime.close(),
  };
}
