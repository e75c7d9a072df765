import { AgentDocsError, type Workspace } from "@agent-docs/core";

/** What an editor asks of a workspace. */
export type Remote = Pick<Workspace, "documents" | "proposals" | "permissions">;

/** Whether the failure is of the line or the storage, and so says nothing of the call, which may even have landed. */
export const isPassing = (error: unknown): boolean =>
  !(error instanceof AgentDocsError) || error.code === "storage_failed";

const firstTimeout = 10_000;
const maxTimeout = 120_000;

/**
 * The workspace, with a time limit on each call. The limit doubles whenever it is passed, so that a large document
 * gets through a slow line in the end. A call that was given up may still land.
 */
export function withTimeouts(workspace: Workspace): Remote {
  let timeout = firstTimeout;
  function limit<Result>(call: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        timeout = Math.min(timeout * 2, maxTimeout);
        reject(new AgentDocsError("storage_failed", "The server is not answering."));
      }, timeout);
      call.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }
  const limitAll = <Group extends object>(group: Group): Group =>
    new Proxy({} as Group, {
      get:
        (_group, name) =>
        (...input: unknown[]) =>
          limit(Reflect.apply(Reflect.get(group, name) as () => Promise<unknown>, group, input)),
    });
  return {
    documents: limitAll(workspace.documents),
    proposals: limitAll(workspace.proposals),
    permissions: () => limit(workspace.permissions()),
  };
}
