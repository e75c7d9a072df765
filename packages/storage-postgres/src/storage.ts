import { AgentDocsError, type Storage } from "@agent-docs/core/adapter";
import { Poller } from "@agent-docs/core/sql";
import { inBackground, type PostgresClient, surviveIdleErrors } from "./client.ts";
import { commit } from "./commit.ts";
import { migrate } from "./migrate.ts";
import { read, readSeqs } from "./read.ts";

export interface PostgresOptions {
  /** Milliseconds between looks for other servers' commits, while anyone is subscribed. 100 by default. */
  pollInterval?: number;
}

/**
 * A storage in Postgres, which any number of app servers may share. It migrates on first use, and keeps no
 * state in a session. The pool or PGlite stays the host's: `close` leaves it open.
 */
export function postgresStorage(
  client: PostgresClient,
  { pollInterval = 100 }: PostgresOptions = {},
): Storage {
  if (typeof client?.query !== "function") {
    throw new AgentDocsError(
      "invalid_input",
      "postgresStorage needs a pg Pool or a PGlite, such as postgresStorage(new Pool({ connectionString })).",
    );
  }
  surviveIdleErrors(client);
  let migrated: Promise<void> | undefined;
  let closed = false;

  async function ready(): Promise<void> {
    if (closed) throw new Error("it has been closed");
    migrated ??= migrate(client).catch((error: unknown) => {
      migrated = undefined;
      throw error;
    });
    await migrated;
  }

  const background = inBackground(client);
  const poller = new Poller((userIds) => ready().then(() => readSeqs(background, userIds)), pollInterval);

  return {
    read: (userId, queries) => ready().then(() => read(client, userId, queries)),
    commit: (userId, expectedSeq, writes) => ready().then(() => commit(client, userId, expectedSeq, writes)),
    watch: (userId, wake) => poller.watch(userId, wake),
    async close() {
      closed = true;
      poller.stop();
    },
  };
}
