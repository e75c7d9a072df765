import { AgentDocsError } from "../errors.ts";
import { defaultLimits } from "../limits.ts";
import { type TableName, tables } from "../storage/tables.ts";
import { createDocuments } from "./documents/index.ts";
import { createHistory } from "./history/index.ts";
import { afterSeq, identifier, limitOverrides, parseInput } from "./inputs.ts";
import { createMemory } from "./memory/index.ts";
import type { AgentDocsOptions } from "./options.ts";
import { createProposals } from "./proposals/index.ts";
import type { SharedDocument } from "./results.ts";
import { Runtime } from "./runtime.ts";
import type { Scope } from "./scope.ts";
import { createSearch } from "./search/index.ts";
import { createShares, directoryUser, openShare, releaseTokens } from "./shares.ts";
import { exportWorkspace } from "./transfer/export.ts";
import { importWorkspace } from "./transfer/import.ts";
import type { Workspace } from "./workspace.ts";

export interface AgentDocs {
  /** The only way to a user's data, and cheap to call. `actor` goes into history; it is the user id by default. */
  workspace(userId: string, options?: { actor?: string }): Workspace;
  /** Erases all that the user has stored, for good. */
  eraseUser(userId: string): Promise<void>;
  openShare(token: string): Promise<SharedDocument>;
  /** Lets queued writes land, ends subscriptions and closes the storage. */
  close(): Promise<void>;
}

function createWorkspace(scope: Scope, runtime: Runtime): Workspace {
  return {
    documents: createDocuments(scope),
    history: createHistory(scope),
    proposals: createProposals(scope, (event) => runtime.broadcast(scope.userId, event)),
    memory: createMemory(scope),
    shares: createShares(scope),
    search: createSearch(scope),
    export: () => scope.read(exportWorkspace),
    import: (data) => importWorkspace(scope, data),
    subscribe: (listener, options) => {
      if (typeof listener !== "function")
        throw new AgentDocsError("invalid_input", "subscribe needs a listener. Pass a function.");
      const seq = parseInput(afterSeq, options?.after, "after");
      return runtime.subscribe(scope.userId, { listener, onReady: options?.onReady, seq });
    },
  };
}

async function eraseUser(scope: Scope): Promise<void> {
  await scope.write(async (transaction) => {
    transaction.kind = "erasure";
    for (const table of Object.keys(tables)) transaction.delete(table as TableName, [[]]);
    transaction.emit({ type: "reset" });
  });
  await releaseTokens(scope, "all");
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

  const scopeOf = (userId: string, actor: string = userId): Scope => ({
    userId: parseInput(identifier, userId, "userId"),
    actor: parseInput(identifier, actor, "actor"),
    limits,
    options: settings,
    read: (work) => runtime.read(userId, work),
    write: (work) => runtime.write(userId, work),
    writeDirectory: (work) => runtime.write(directoryUser, work),
  });

  return {
    workspace: (userId, options) => createWorkspace(scopeOf(userId, options?.actor ?? userId), runtime),
    eraseUser: async (userId) => eraseUser(scopeOf(userId)),
    openShare: (token) => openShare(runtime, token),
    close: () => runtime.close(),
  };
}
