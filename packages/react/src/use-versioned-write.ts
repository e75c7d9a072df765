import { AgentDocsError, Queue, type WriteOptions } from "@agent-docs/core";
import { useMemo } from "react";
import { useWorkspace } from "./provider.ts";

type VersionedWrite = <Written extends { version: number }>(
  options: WriteOptions | undefined,
  write: (id: string, options: WriteOptions) => Promise<Written>,
) => Promise<Written>;

/**
 * Runs writes in turn, each with a `baseVersion`: the version on show, or what the hook's own writes have made
 * of it. So two quick saves do not conflict with each other, and anyone else's change does.
 */
export function useVersionedWrite(id: string | null | undefined, shown: number | undefined): VersionedWrite {
  const workspace = useWorkspace();
  // Every version from `from` to `to` was written by this hook.
  const own = useMemo(() => ({ workspace, id, from: 0, to: 0, queue: new Queue() }), [workspace, id]);

  return (options, write) => {
    const run = async (): ReturnType<typeof write> => {
      const seen = options?.baseVersion ?? shown;
      if (id == null || seen === undefined)
        throw new AgentDocsError(
          "invalid_input",
          "The document has not loaded. Wait for it, or pass baseVersion.",
        );
      const baseVersion = seen >= own.from && seen <= own.to ? own.to : seen;
      const written = await write(id, { ...options, baseVersion });
      if (baseVersion !== own.to) own.from = baseVersion;
      own.to = written.version;
      return written;
    };
    return own.queue.run(run);
  };
}
