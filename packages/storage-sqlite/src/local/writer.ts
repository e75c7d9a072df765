import {
  stampRow,
  storageFormat,
  tables,
  thisCommit,
  type Write,
  type Writes,
} from "@agent-docs/core/adapter";
import {
  columnList,
  named,
  newerFormat,
  onConflictReplace,
  type SqlTable,
  selectFormat,
  sqlTables,
  startsWith,
  usersTable,
} from "@agent-docs/core/sql";
import { prepareRead, prepareWrite, rollBack, type SqliteHandle, type Statement } from "./handle.ts";
import type { Reader } from "./reader.ts";

const keyCondition = (table: SqlTable, length: number): string =>
  startsWith("?", table.key.slice(0, length), () => "?");

function putSql(table: SqlTable): string {
  const columns = [...table.columns.values()];
  const values = `?${", ?".repeat(columns.length)}`;
  return `insert into ${table.name} (user_id, ${columnList(columns)}) values (${values}) ${onConflictReplace(table)}`;
}

function updateSql(table: SqlTable, fields: readonly string[]): string {
  const assignments = fields.map((field) => `${named(table.columns, field).name} = ?`);
  return `update ${table.name} set ${assignments.join(", ")} where ${keyCondition(table, table.key.length)}`;
}

/** The writes of one connection, each compiled once. */
export class Writer {
  readonly #handle: SqliteHandle;
  readonly #statements = new Map<string, Statement>();
  readonly #begin: Statement;
  readonly #commit: Statement;
  readonly #state: Statement;
  readonly #setSeq: Statement;
  readonly #reader: Reader;

  constructor(handle: SqliteHandle, reader: Reader) {
    this.#handle = handle;
    this.#reader = reader;
    this.#begin = prepareWrite(handle, "begin immediate");
    this.#commit = prepareWrite(handle, "commit");
    this.#state = prepareRead(
      handle,
      `select (${selectFormat}), coalesce((select seq from ${usersTable} where user_id = ?), 0)`,
    );
    this.#setSeq = prepareWrite(
      handle,
      `insert into ${usersTable} values (?, ?) on conflict do update set seq = excluded.seq`,
    );
  }

  commit(userId: string, expectedSeq: number | null, writes: Writes): number | "stale" {
    if (writes.kind !== "derived") return this.#transact(userId, expectedSeq, writes);
    this.#handle.exec("pragma synchronous = normal");
    try {
      return this.#transact(userId, expectedSeq, writes);
    } finally {
      this.#handle.exec("pragma synchronous = full");
    }
  }

  #transact(userId: string, expectedSeq: number | null, writes: Writes): number | "stale" {
    // Outside the `try`: if the host has a transaction open, this fails, and that one must not be rolled back.
    this.#begin.run();
    try {
      const outcome = this.#write(userId, expectedSeq, writes);
      this.#commit.run();
      return outcome;
    } catch (error) {
      rollBack(this.#handle);
      throw error;
    }
  }

  #write(
    userId: string,
    expectedSeq: number | null,
    { kind, conditions = [], operations }: Writes,
  ): number | "stale" {
    const [format, seq] = this.#state.get(userId) as [number, number];
    if (format > storageFormat) throw newerFormat(format);
    if (expectedSeq !== null && seq !== expectedSeq) return "stale";
    if (!conditions.every((condition) => this.#reader.holds(userId, condition))) return "stale";
    const moves = kind !== "derived" || expectedSeq !== null;
    for (const operation of operations) this.#apply(userId, operation, moves ? seq + 1 : thisCommit);
    if (!moves) return seq;
    this.#setSeq.run(userId, seq + 1);
    return seq + 1;
  }

  #apply(userId: string, write: Write, stamp: number): void {
    const table = named(sqlTables, write.table);
    if (write.op === "put") {
      const statement = this.#statement(write.table, () => putSql(table));
      const fields = [...table.columns.keys()];
      for (const values of write.rows) {
        const row = stampRow(tables[write.table], values, stamp);
        statement.run(userId, ...fields.map((field) => row[field]));
      }
    } else if (write.op === "update") {
      const fields = Object.keys(write.set);
      if (fields.length === 0) return;
      const statement = this.#statement(`${write.table} set ${fields.join()}`, () =>
        updateSql(table, fields),
      );
      statement.run(...Object.values(stampRow(tables[write.table], write.set, stamp)), userId, ...write.key);
    } else {
      const length = write.keys[0]?.length ?? 0;
      const statement = this.#statement(
        `${write.table} delete ${length}`,
        () => `delete from ${table.name} where ${keyCondition(table, length)}`,
      );
      for (const key of write.keys) statement.run(userId, ...key);
    }
  }

  #statement(shape: string, sql: () => string): Statement {
    let statement = this.#statements.get(shape);
    if (!statement) {
      statement = prepareWrite(this.#handle, sql());
      this.#statements.set(shape, statement);
    }
    return statement;
  }
}
