import { storageFormat, type Write, type Writes } from "@agent-docs/core/adapter";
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
  readonly #format: Statement;
  readonly #addUser: Statement;
  readonly #advanceUser: Statement;

  constructor(handle: SqliteHandle) {
    this.#handle = handle;
    this.#begin = prepareWrite(handle, "begin immediate");
    this.#commit = prepareWrite(handle, "commit");
    this.#format = prepareRead(handle, selectFormat);
    this.#addUser = prepareWrite(handle, `insert into ${usersTable} values (?, 1) on conflict do nothing`);
    this.#advanceUser = prepareWrite(
      handle,
      `update ${usersTable} set seq = seq + 1 where user_id = ? and seq = ?`,
    );
  }

  commit(userId: string, expectedSeq: number, { kind, operations }: Writes): "committed" | "stale" {
    if (kind !== "derived") return this.#transact(userId, expectedSeq, operations);
    this.#handle.exec("pragma synchronous = normal");
    try {
      return this.#transact(userId, expectedSeq, operations);
    } finally {
      this.#handle.exec("pragma synchronous = full");
    }
  }

  #transact(userId: string, expectedSeq: number, operations: readonly Write[]): "committed" | "stale" {
    // Outside the `try`: if the host has a transaction open, this fails, and that one must not be rolled back.
    this.#begin.run();
    try {
      const format = Number(this.#format.get()?.[0]);
      if (format > storageFormat) throw newerFormat(format);
      const { changes } =
        expectedSeq === 0 ? this.#addUser.run(userId) : this.#advanceUser.run(userId, expectedSeq);
      if (changes) for (const operation of operations) this.#apply(userId, operation);
      this.#commit.run();
      return changes ? "committed" : "stale";
    } catch (error) {
      rollBack(this.#handle);
      throw error;
    }
  }

  #apply(userId: string, write: Write): void {
    const table = named(sqlTables, write.table);
    if (write.op === "put") {
      const statement = this.#statement(write.table, () => putSql(table));
      const fields = [...table.columns.keys()];
      for (const row of write.rows) statement.run(userId, ...fields.map((field) => row[field]));
    } else if (write.op === "update") {
      const fields = Object.keys(write.set);
      if (fields.length === 0) return;
      const statement = this.#statement(`${write.table} set ${fields.join()}`, () =>
        updateSql(table, fields),
      );
      statement.run(...Object.values(write.set), userId, ...write.key);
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
