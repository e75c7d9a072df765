// `@agent-docs/storage-sqlite/libsql`
import { AgentDocsError, type Storage, type Value } from "@agent-docs/core/adapter";
import type { BatchDriver } from "./batch/driver.ts";
import { type PollingOptions, sharedBatchStorage } from "./batch/storage.ts";
import { defaultBusyTimeout, retryWhileBusy } from "./busy.ts";

export type { PollingOptions };

/** The part of an `@libsql/client` Client that the storage uses. */
export interface LibsqlClient {
  readonly protocol: string;
  execute(sql: string): Promise<unknown>;
  batch(
    statements: { sql: string; args: Value[] }[],
    mode: "read" | "write",
  ): Promise<{ rows: ArrayLike<unknown>[] }[]>;
}

/**
 * On a file, the client never resets a statement that found the database locked, and that connection then cannot
 * commit. So SQLite itself waits for the lock. This runs before each batch, since the client pools its connections.
 */
const waitForLocks = "pragma busy_timeout = 5000";

/**
 * A storage in Turso or any libSQL database. It migrates on first use. The client stays the host's: `close` leaves it
 * open. On a `file:` URL it sets the client's `busy_timeout`, and waits for locks on the calling thread.
 */
export function libsqlStorage(client: LibsqlClient, options: PollingOptions = {}): Storage {
  if (typeof client?.batch !== "function" || !("execute" in client)) {
    throw new AgentDocsError(
      "invalid_input",
      "libsqlStorage needs a client from @libsql/client, as in libsqlStorage(createClient({ url })).",
    );
  }
  if ("rollback" in client) {
    throw new AgentDocsError(
      "invalid_input",
      "libsqlStorage was given an open transaction, whose rollback could undo its writes. Pass the client.",
    );
  }
  const driver: BatchDriver = {
    run(statements, mode) {
      const batch = statements.map(({ sql, values }) => ({ sql, args: values }));
      return retryWhileBusy(defaultBusyTimeout, async () => {
        if (client.protocol === "file") await client.execute(waitForLocks);
        return (await client.batch(batch, mode)).map(({ rows }) => rows);
      });
    },
  };
  return sharedBatchStorage(driver, options, "libsqlStorage");
}
