// The one gate of every Workspace call. It checks the role. What a handle may see is decided where rows are read:
// by `findVisible` for a document's id, and by `visibleScopes` and `subtree` for whatever ranks, lists or counts.
import type { Permissions } from "../api/access.ts";
import type { Workspace } from "../api/workspace.ts";
import { hideImportFolders } from "../documents/imported-from.ts";
import { hasRole, requireRole } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Runtime } from "../kernel/runtime.ts";

/**
 * The least role for each kind of call. `orScope` also lets any role through that has a scope, since the call may
 * concern a memory in it. The transaction then refuses a change to anything else.
 */
const requirements = {
  read: { least: "reader", orScope: false },
  write: { least: "editor", orScope: false },
  manage: { least: "owner", orScope: false },
  ownOrPropose: { least: "suggester", orScope: true },
  ownOrWrite: { least: "editor", orScope: true },
  /** For a call that writes only to the handle's scope. */
  remember: { least: "editor", orScope: true },
} as const;

type Need = keyof typeof requirements;

type Calls = Omit<Workspace, "subscribe" | "hints">;

/** A need for each call. One too few does not compile. */
type Needs<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: never[]) => unknown ? Need : Needs<Api[Name]>;
};

const needs: Needs<Calls> = {
  documents: {
    get: "read",
    info: "read",
    summary: "read",
    list: "read",
    nodes: "read",
    read: "read",
    findNodes: "read",
    outline: "read",
    blocks: "read",
    blocksSince: "read",
    tree: "read",
    findByTitle: "read",
    links: "read",
    linkEdits: "read",
    create: "ownOrWrite",
    createAll: "ownOrWrite",
    update: "ownOrWrite",
    edit: "ownOrWrite",
    delete: "ownOrWrite",
    restore: "ownOrWrite",
    move: "write",
    purge: "manage",
  },
  history: { list: "read", get: "read", diff: "read", revert: "ownOrWrite", prune: "manage" },
  proposals: {
    list: "read",
    get: "read",
    create: "ownOrPropose",
    withdraw: "ownOrPropose",
    read: "read",
    apply: "ownOrWrite",
    preview: "ownOrPropose",
    accept: "ownOrWrite",
    reject: "ownOrWrite",
    prune: "manage",
  },
  memory: {
    context: "read",
    inspect: "read",
    compare: "read",
    unlearned: "remember",
    saveLearned: "remember",
    turn: "read",
    review: "read",
    list: "read",
    remember: "remember",
    rememberAll: "remember",
  },
  conversations: {
    list: "read",
    get: "read",
    record: "remember",
    append: "remember",
    delete: "remember",
  },
  // A share's token opens the document to anyone, so even a list of them is the owner's.
  shares: { create: "manage", list: "manage", revoke: "manage" },
  files: { list: "read", record: "write" },
  activity: { list: "read" },
  search: "read",
  searchPage: "read",
  permissions: "read",
  export: "manage",
  import: "manage",
  exportRecords: "manage",
  importRecords: "manage",
};

export function describePermissions(handle: Handle): Permissions {
  const write = hasRole(handle, "editor");
  return {
    ...handle.access,
    scopes: [...handle.access.scopes],
    userId: handle.userId,
    actor: handle.actor,
    propose: hasRole(handle, "suggester"),
    write,
    remember: write || handle.access.scopes.length > 0,
    manage: hasRole(handle, "owner"),
  };
}

function checkNeed(handle: Handle, need: Need, name: string): void {
  const { least, orScope } = requirements[need];
  if (orScope && handle.access.scopes.length > 0) return;
  requireRole(handle, least, `call ${name}`, need === "remember" ? "a scope, or the role editor" : undefined);
}

type Call = (...args: unknown[]) => Promise<unknown>;

/** The same calls, each behind its check. Closing the instance waits for those that write. */
export function guardCalls(calls: Calls, handle: Handle, runtime: Runtime): Calls {
  const show = (result: unknown): unknown =>
    handle.access.under === null ? result : hideImportFolders(result);
  const guard = (target: unknown, need: unknown, name: string): unknown => {
    if (typeof target !== "function") {
      const group: Record<string, unknown> = {};
      for (const [key, value] of Object.entries(target as object))
        group[key] = guard(value, (need as Record<string, unknown>)[key], name ? `${name}.${key}` : key);
      return group;
    }
    const check = (): void => {
      runtime.checkOpen();
      checkNeed(handle, need as Need, name);
    };
    if (name === "exportRecords") {
      return async function* () {
        check();
        for await (const record of (target as () => AsyncIterable<unknown>)()) yield show(record);
      };
    }
    return async (...args: unknown[]) => {
      check();
      const call = (target as Call)(...args);
      return show(await (need === "read" ? call : runtime.hold(Promise.resolve(call))));
    };
  };
  return guard(calls, needs, "") as Calls;
}
