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
  /**
   * Milliseconds between looks for other servers' commits, while someone is subscribed. 100 by default. One query
   * serves all users. After 55 seconds with no news it runs once in five seconds, until there is news, a new
   * subscriber, or a watched user's write on this server.
   */
  pollInterval?: number;
}

/**
 * A storage in Postgres, which any number of app servers may share. It migrates on first use, and keeps no
 * state in a session. The client stays the host's: `close` leaves it open.
 *
 * Each read and each commit is one statement. The first call on a new database fails for want of the tables, which
 * the server logs, and is sent again after the migration. Text columns are `COLLATE "C"`, whatever the locale.
 *
 * The migration takes all rights on the tables from `PUBLIC`, `anon`, `authenticated`, and any role that cannot log
 * in and is named in the schema's default privileges. Other roles and later grants stand. From Postgres 15 on, the
 * view `agent_docs_texts` obeys its reader's row-level security; before that, grant it only to roles that may read all.
 *
 * It listens for the pool's `error` event, so a lost idle connection does not end the process. To bound a call to a
 * silent server, set the pool's `connectionTimeoutMillis` and `query_timeout`. A `pg` Pool takes a big commit with
 * the shortest stall of the event loop. PGlite is as durable as the file system that it is given.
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
