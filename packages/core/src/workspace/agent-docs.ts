// Puts the features together. A Workspace call passes the guard, then its feature parses the input and does the
// work in `handle.read` or `handle.write`, which the kernel runs on the storage.

import * as z from "zod/v4";
import { type Access, type Hints, type WorkspaceOptions, workspaceOptions } from "../api/access.ts";
import { AgentDocsError } from "../api/errors.ts";
import { defaultLimits, type Limits } from "../api/limits.ts";
import { checkOptionNames } from "../api/option-names.ts";
import type { AgentDocsOptions } from "../api/options.ts";
import type { SharedDocument } from "../api/shares.ts";
import { afterSeq, identifier, limitOverrides, parseInput } from "../api/values.ts";
import type { Workspace } from "../api/workspace.ts";
import { createConversations } from "../conversations/index.ts";
import { messageSource } from "../conversations/search-source.ts";
import { createHistory } from "../documents/history/index.ts";
import { createDocumentsApi } from "../documents/index.ts";
import { liveDocument } from "../documents/rows.ts";
import { documentSource } from "../documents/search-source.ts";
import { createFiles } from "../files/index.ts";
import { fullAccess, noScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { Runtime } from "../kernel/runtime.ts";
import { createMemory, muteSources } from "../memory/index.ts";
import { memorySource } from "../memory/search-source.ts";
import { createProposals, eraseProposedQuotes, proposalOutcomes } from "../proposals/index.ts";
import { createSearch, indexAfterBulkWrite } from "../search/index.ts";
import type { Storage } from "../storage/contract.ts";
import { createActivity } from "./activity.ts";
import { eraseScope, eraseUser, purgeDocument } from "./erase.ts";
import { describePermissions, guardCalls } from "./guard.ts";
import { createShares, directoryUser, openShare } from "./shares.ts";
import { createTransfer } from "./transfer/index.ts";

export interface AgentDocs {
  /** The only way to a user's data, and cheap to call. `userId` is compared literally. The options limit the handle. */
  workspace(userId: string, options?: WorkspaceOptions): Workspace;
  /**
   * Erases all that the user has stored, for good: only a counter and one `reset` event stay under the id.
   * With a `scope`, it erases only that scope's memories, conversations and proposals.
   */
  eraseUser(userId: string, options?: { scope?: string }): Promise<void>;
  openShare(token: string): Promise<SharedDocument>;
  /** Lets the writes that were called land and an import be indexed, ends subscriptions and closes the storage. */
  close(): Promise<void>;
}

const optionNames = [
  "storage",
  "embedder",
  "onEmbedderError",
  "limits",
  "countTokens",
  "summarize",
] satisfies (keyof AgentDocsOptions)[];

const eraseOptions = z.strictObject({ scope: identifier.optional() });

/** Where rows are small, a document is held to a size at which its checkpoints and proposals still fit in one. */
function fitLimits({ maxRowBytes = Number.POSITIVE_INFINITY }: Storage): Limits {
  return {
    ...defaultLimits,
    documentBytes: Math.min(defaultLimits.documentBytes, Math.floor(maxRowBytes / 4)),
    nodes: Math.min(defaultLimits.nodes, Math.floor(maxRowBytes / 100)),
  };
}

const searchable = { sources: [documentSource, memorySource, messageSource], checkDocument: liveDocument };

function createWorkspace(handle: Handle, runtime: Runtime): Workspace {
  const calls = guardCalls(
    {
      documents: { ...createDocumentsApi(handle, muteSources), purge: (id) => purgeDocument(handle, id) },
      history: createHistory(handle),
      proposals: createProposals(handle),
      memory: createMemory(handle, proposalOutcomes),
      conversations: createConversations(handle, eraseProposedQuotes),
      shares: createShares(handle),
      files: createFiles(handle),
      activity: createActivity(handle),
      ...createSearch(handle, searchable),
      permissions: async () => describePermissions(handle),
      ...createTransfer(handle),
    },
    handle,
    runtime,
  );
  const subscribe: Workspace["subscribe"] = (listener, options) => {
    runtime.checkOpen();
    if (typeof listener !== "function")
      throw new AgentDocsError("invalid_input", "subscribe needs a listener. Pass a function.");
    checkOptionNames(options, ["after", "onReady"], "subscribe");
    const seq = parseInput(afterSeq, options?.after, "after");
    return runtime.subscribe({ caller: handle, listener, onReady: options?.onReady ?? (() => {}), seq });
  };
  const { limits, options } = handle;
  const hints: Hints = {
    permissions: describePermissions(handle),
    limits: { ...limits },
    countTokens: options.countTokens,
  };
  return Object.defineProperty({ ...calls, subscribe }, "hints", { value: hints });
}

export function createAgentDocs(options: AgentDocsOptions): AgentDocs {
  if (typeof options?.storage?.commit !== "function") {
    throw new AgentDocsError(
      "invalid_input",
      "createAgentDocs needs a storage, such as { storage: inMemoryStorage() }.",
    );
  }
  checkOptionNames(options, optionNames, "createAgentDocs");
  const settings = { ...options };
  const overrides = Object.entries(parseInput(limitOverrides, options.limits ?? {}, "limits"));
  const limits = {
    ...fitLimits(settings.storage),
    ...Object.fromEntries(overrides.filter(([, value]) => value !== undefined)),
  };
  const runtime = new Runtime(settings.storage);

  function createHandle(userId: string, actor: string = userId, access: Access = fullAccess): Handle {
    const handle: Handle = {
      instance: runtime,
      storage: settings.storage,
      userId,
      actor,
      access,
      limits,
      options: settings,
      closing: runtime.closing,
      countCalls: () => runtime.callCount,
      read: (work) => runtime.read(handle, work),
      write(work, choice) {
        const workAndIndex: typeof work = (transaction) => {
          transaction.afterCommit(() =>
            runtime.hold(indexAfterBulkWrite(handle, searchable.sources, transaction.operations)),
          );
          return work(transaction);
        };
        return runtime.write(handle, workAndIndex, choice?.queue);
      },
      writeDirectory: (work) => createHandle(directoryUser).write(work),
      broadcast: (event, scope = noScope) => runtime.broadcast(userId, event, scope),
    };
    return handle;
  }
  const parseUserId = (userId: unknown): string => parseInput(identifier, userId, "userId");

  return {
    workspace(userId, given) {
      const {
        actor,
        scope = [],
        role = "owner",
        under = null,
      } = parseInput(workspaceOptions, given ?? {}, "options");
      const access = { scopes: [...new Set([scope].flat())], role, under };
      return createWorkspace(createHandle(parseUserId(userId), actor, access), runtime);
    },
    async eraseUser(userId, given = {}) {
      runtime.checkOpen();
      const { scope } = parseInput(eraseOptions, given, "options");
      const id = parseUserId(userId);
      if (scope === undefined) return runtime.hold(eraseUser(createHandle(id)));
      return runtime.hold(eraseScope(createHandle(id, id, { ...fullAccess, scopes: [scope] }), scope));
    },
    async openShare(token) {
      runtime.checkOpen();
      return openShare(createHandle, token);
    },
    close: () => runtime.close(),
  };
}
