import { checkOptions, type Storage } from "@agent-docs/core/adapter";
import { inCurrentFormat, Poller } from "@agent-docs/core/sql";
import {
  checkClient,
  inBackground,
  type PostgresClient,
  sqlRunner,
  surviveIdleErrors,
  takesBytes,
} from "./client.ts";
import { commit } from "./commit.ts";
import { type Database, quoteSchema } from "./database.ts";
import { migratorFor } from "./migrate.ts";
import { read, readSeqs } from "./read.ts";
import { nearest, prepareVectors } from "./vectors.ts";

export interface PostgresOptions {
  /** The schema for the tables, which is made if it is missing. By default, the first of the `search_path`. */
  schema?: string;
  /** Milliseconds between looks for other servers' commits, while a subscriber's workspace is active. 100 by default. */
  pollInterval?: number;
}

/**
 * A storage in Postgres, which any number of app servers may share. It migrates on first use, and keeps no
 * state in a session. The client stays the host's: `close` leaves it open.
 */
export function postgresStorage(client: PostgresClient, options: PostgresOptions = {}): Storage {
  checkClient(client);
  checkOptions(options, "postgresStorage", ["pollInterval"], ["schema"]);
  const database: Database = {
    run: sqlRunner(client),
    takesBytes: takesBytes(client),
    schema: quoteSchema(options.schema),
  };
  const migrator = migratorFor(database);
  const background: Database = { ...database, run: sqlRunner(inBackground(client)) };
  const poller = new Poller((userIds) => readSeqs(background, userIds), options.pollInterval ?? 100);
  surviveIdleErrors(client);
  /** pgvector's schema, or null without it. Unknown until it is first needed. */
  let vectorSchema: string | null | undefined;

  return {
    read: (userId, queries) => inCurrentFormat(migrator, () => read(database, userId, queries)),
    commit(userId, expectedSeq, writes) {
      poller.committed(userId);
      return inCurrentFormat(migrator, () => commit(database, userId, expectedSeq, writes));
    },
    nearest: (userId, range, vector) =>
      inCurrentFormat(migrator, async () => {
        if (vectorSchema === undefined) vectorSchema = await prepareVectors(database, range);
        return vectorSchema === null ? undefined : nearest(database, vectorSchema, userId, range, vector);
      }),
    watch: (userId, wake) => poller.watch(userId, wake),
    close: async () => poller.stop(),
  };
}
