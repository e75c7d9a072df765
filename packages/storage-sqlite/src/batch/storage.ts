import { checkOptions, type ReadResult, type Storage, storageFormat } from "@agent-docs/core/adapter";
import {
  createFormatsTable,
  inCurrentFormat,
  type Migrator,
  Poller,
  selectFormat,
} from "@agent-docs/core/sql";
import { migration, selectSeqs, selectState } from "../dialect.ts";
import { checkRowSizes, commitStatements, isStale } from "./commits.ts";
import type { BatchDriver, DriverRow, Statement } from "./driver.ts";
import { planRead } from "./reads.ts";

export interface PollingOptions {
  /** Milliseconds between looks for other servers' commits, while a subscriber's workspace is active. 100 by default. */
  pollInterval?: number;
}

/** How SQLite says that its tables are not those of this release's format. The batch has had no effect. */
const otherFormat = /no such (table|column|index)|has no column named|datatype mismatch|in another format/;

const bare = (sql: string): Statement => ({ sql, values: [] });

const migratorFor = (driver: BatchDriver): Migrator => ({
  isOtherFormat: (error) => otherFormat.test(String(error)),
  async readFormat() {
    const [, rows] = await driver.run([createFormatsTable, selectFormat].map(bare), "write");
    return Number(rows?.[0]?.[0]);
  },
  migrateFrom: (format) => driver.run(migration(format).map(bare), "write"),
});

/** The reads and commits of a storage, as one batch each. */
export function batchCalls(driver: BatchDriver): Pick<Storage, "read" | "commit" | "maxRowBytes"> {
  const { maxRowBytes } = driver;
  const migrator = migratorFor(driver);
  return {
    maxRowBytes,
    async read(userId, queries) {
      const plans = queries.map((query) => planRead(userId, query));
      const statements = [
        { sql: selectState, values: [userId] },
        ...plans.flatMap((plan) => plan.statements),
      ];
      return inCurrentFormat(migrator, async (): Promise<ReadResult> => {
        const lists = await driver.run(statements, "read");
        const state = lists.shift()?.[0] as DriverRow;
        if (Number(state[0]) !== storageFormat) throw new Error("the database is in another format");
        return {
          seq: Number(state[1]),
          results: plans.map((plan) => plan.answer(lists.splice(0, plan.statements.length).flat())),
        };
      });
    },
    async commit(userId, expectedSeq, writes) {
      if (maxRowBytes) checkRowSizes(writes.operations, maxRowBytes);
      const statements = commitStatements(userId, expectedSeq, writes);
      try {
        const lists = await inCurrentFormat(migrator, () => driver.run(statements, "write"));
        return Number(lists.at(-1)?.[0]?.[0]);
      } catch (error) {
        if (isStale(error)) return "stale";
        throw error;
      }
    },
  };
}

/** A storage in a database that other servers write to as well. `factory` names the caller in an error. */
export function sharedBatchStorage(driver: BatchDriver, options: PollingOptions, factory: string): Storage {
  checkOptions(options, factory, ["pollInterval"]);
  const calls = batchCalls(driver);
  const poller = new Poller(async (userIds) => {
    const [rows = []] = await driver.run([{ sql: selectSeqs, values: [JSON.stringify(userIds)] }], "read");
    return rows.map((row) => [String(row[0]), Number(row[1])]);
  }, options.pollInterval ?? 100);
  return {
    ...calls,
    commit(userId, expectedSeq, writes) {
      poller.committed(userId);
      return calls.commit(userId, expectedSeq, writes);
    },
    watch: (userId, wake) => poller.watch(userId, wake),
    close: async () => poller.stop(),
  };
}
