import { thisCommit, type Value, type Write, type Writes } from "@agent-docs/core/adapter";
import { named, type SqlColumn, sqlTables, usersTable } from "@agent-docs/core/sql";
import { deleteSql, putSql, scrubTable, updateSql } from "../dialect.ts";
import {
  prepareTransact,
  prepareWrite,
  type SqliteHandle,
  type Transact,
  type WriteStatement,
} from "./handle.ts";
import type { Reader } from "./reader.ts";

/** The arguments of `Storage.commit`. */
export interface Commit {
  userId: string;
  expectedSeq: number | null;
  writes: Writes;
}

/** A transaction takes in no further commit after this long, so that the event loop gets its turn. */
const groupMs = 20;

const storedValue = (column: SqlColumn, value: Value | undefined, stamp: number): Value | undefined =>
  value === thisCommit && column.stamped ? stamp : value;

/** The writes of one connection, each compiled once. */
export class Writer {
  readonly #handle: SqliteHandle;
  readonly #reader: Reader;
  readonly #statements = new Map<string, WriteStatement>();
  readonly #transact: Transact;
  readonly #setSeq: WriteStatement;

  constructor(handle: SqliteHandle, reader: Reader) {
    this.#handle = handle;
    this.#reader = reader;
    this.#transact = prepareTransact(handle);
    this.#setSeq = prepareWrite(
      handle,
      `insert into ${usersTable} values (?, ?) on conflict do update set seq = excluded.seq`,
    );
  }

  /**
   * Makes the first of `commits`, and as many more as there is time for, in one transaction and so with one sync.
   * Gives the outcome of each that it made. If it throws, it has made none.
   */
  commit(commits: readonly Commit[]): (number | "stale")[] {
    const writeGroup = (): (number | "stale")[] => {
      const deadline = performance.now() + groupMs;
      const outcomes: (number | "stale")[] = [];
      for (const commit of commits) {
        outcomes.push(this.#write(commit));
        if (performance.now() > deadline) break;
      }
      return outcomes;
    };
    if (commits.some(({ writes }) => writes.kind !== "derived")) return this.#transact(writeGroup);
    this.#handle.exec("pragma synchronous = normal");
    try {
      return this.#transact(writeGroup);
    } finally {
      this.#handle.exec("pragma synchronous = full");
    }
  }

  /** It checks all before it writes anything, so a stale commit leaves nothing to undo. */
  #write({ userId, expectedSeq, writes: { kind, conditions = [], operations } }: Commit): number | "stale" {
    const before = this.#reader.seq(userId);
    if (expectedSeq !== null && before !== expectedSeq) return "stale";
    for (const condition of conditions) if (!this.#reader.holds(userId, condition)) return "stale";
    const moves = kind !== "derived";
    for (const operation of operations) this.#apply(userId, operation, moves ? before + 1 : thisCommit);
    if (!moves) return before;
    if (kind === "erasure") this.#handle.exec(`insert or ignore into ${scrubTable} values (1)`);
    this.#setSeq.run(userId, before + 1);
    return before + 1;
  }

  #apply(userId: string, write: Write, stamp: number): void {
    const table = named(sqlTables, write.table);
    if (write.op === "put") {
      const statement = this.#statement(write.table, () =>
        putSql(table, [`?${", ?".repeat(table.columns.size)}`]),
      );
      for (const row of write.rows) {
        const values: unknown[] = [userId];
        for (const column of table.columns.values())
          values.push(storedValue(column, row[column.field], stamp));
        statement.run(...values);
      }
    } else if (write.op === "update") {
      const fields = Object.keys(write.set);
      if (fields.length === 0) return;
      const statement = this.#statement(`${write.table} set ${fields.join()}`, () =>
        updateSql(
          table,
          fields.map((field) => [field, "?"]),
        ),
      );
      const values = fields.map((field) => storedValue(named(table.columns, field), write.set[field], stamp));
      statement.run(...values, userId, ...write.key);
    } else {
      const length = write.keys[0]?.length ?? 0;
      const statement = this.#statement(`${write.table} delete ${length}`, () => deleteSql(table, length));
      for (const key of write.keys) statement.run(userId, ...key);
    }
  }

  #statement(shape: string, sql: () => string): WriteStatement {
    let statement = this.#statements.get(shape);
    if (!statement) {
      statement = prepareWrite(this.#handle, sql());
      this.#statements.set(shape, statement);
    }
    return statement;
  }
}
