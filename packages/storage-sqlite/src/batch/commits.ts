// A commit as one batch. A batch cannot branch, so each check is a statement that breaks a constraint if the
// check fails, and that undoes the batch.
import {
  AgentDocsError,
  type StoredRow,
  storageFormat,
  thisCommit,
  type Value,
  type Write,
  type Writes,
} from "@agent-docs/core/adapter";
import {
  columnList,
  formatsTable,
  named,
  type SqlColumn,
  selectFormat,
  sqlTables,
  usersTable,
} from "@agent-docs/core/sql";
import { deleteSql, putSql, selectSeq, updateSql } from "../dialect.ts";
import { inGroups, maxValues, type Statement, utf8Length } from "./driver.ts";
import { packKeys, selectKeys } from "./keys.ts";
import { rangeStatement } from "./reads.ts";

/** Fails with "datatype mismatch" unless the database is in this release's format. */
const checkFormat = `insert into ${formatsTable} select 'other' where (${selectFormat}) <> ${storageFormat}`;
const advanceSeq = `insert into ${usersTable} values (?, ?) on conflict do update set seq = seq + excluded.seq`;
const staleIf = (condition: string): string =>
  `update ${usersTable} set seq = null where user_id = ? and ${condition}`;

export const isStale = (error: unknown): boolean =>
  String(error).includes(`NOT NULL constraint failed: ${usersTable}.seq`);

/** Throws `limit_exceeded` if one of the rows is too big for the database. */
export function checkRowSizes(operations: readonly Write[], allowed: number): void {
  const size = (row: StoredRow, textSize: (text: string) => number): number =>
    Object.values(row).reduce<number>(
      (sum, value) =>
        sum + (typeof value === "string" ? textSize(value) : value instanceof Uint8Array ? value.length : 8),
      0,
    );
  for (const write of operations) {
    for (const row of write.op === "put" ? write.rows : write.op === "update" ? [write.set] : []) {
      // No UTF-16 unit takes more than three bytes, which settles nearly every row without encoding it.
      if (size(row, (text) => text.length * 3) <= allowed) continue;
      const actual = size(row, utf8Length);
      if (actual <= allowed) continue;
      throw new AgentDocsError(
        "limit_exceeded",
        `This database holds at most ${allowed} bytes in a row, and this write needs ${actual} in one of its ${write.table}. Nothing was written. Split the document or the change.`,
        { limit: "rowBytes", allowed, actual },
      );
    }
  }
}

function writeStatements(userId: string, write: Write, stamps: boolean): Statement[] {
  const table = named(sqlTables, write.table);
  /** Adds a column's value to a statement's, and gives its SQL. */
  const bind = (values: Value[], column: SqlColumn, row: StoredRow): string => {
    const value = row[column.field] ?? null;
    const stamped = stamps && column.stamped && value === thisCommit;
    values.push(stamped ? userId : value);
    return stamped ? selectSeq : "?";
  };
  if (write.op === "put") {
    const columns = [...table.columns.values()];
    return inGroups(write.rows, Math.floor(maxValues / (columns.length + 1))).map((rows) => {
      const values: Value[] = [];
      const tuples = rows.map((row) => {
        values.push(userId);
        return `?, ${columns.map((column) => bind(values, column, row)).join(", ")}`;
      });
      return { sql: putSql(table, tuples), values };
    });
  }
  if (write.op === "update") {
    const values: Value[] = [];
    const set = Object.keys(write.set).map(
      (field) => [field, bind(values, named(table.columns, field), write.set)] as const,
    );
    return set.length > 0 ? [{ sql: updateSql(table, set), values: [...values, userId, ...write.key] }] : [];
  }
  const [first = []] = write.keys;
  if (write.keys.length === 1 || first.length === 0)
    return write.keys.map((key) => ({ sql: deleteSql(table, key.length), values: [userId, ...key] }));
  const sql = `${deleteSql(table, 0)} and (${columnList(table.key.slice(0, first.length))}) in (${selectKeys(first.length)})`;
  return packKeys(write.keys).map((keys) => ({ sql, values: [userId, keys] }));
}

/** The last statement gives the user's sequence number. */
export function commitStatements(
  userId: string,
  expectedSeq: number | null,
  { kind, conditions = [], operations }: Writes,
): Statement[] {
  const rise = kind !== "derived" ? 1 : 0;
  return [
    { sql: checkFormat, values: [] },
    { sql: advanceSeq, values: [userId, rise] },
    ...(expectedSeq === null ? [] : [{ sql: staleIf("seq <> ?"), values: [userId, expectedSeq + rise] }]),
    ...conditions.map(({ range, exists }) => {
      const { sql, values } = rangeStatement(userId, range);
      return { sql: staleIf(`${exists ? "not " : ""}exists (${sql})`), values: [userId, ...values] };
    }),
    ...operations.flatMap((write) => writeStatements(userId, write, rise === 1)),
    { sql: `select ${selectSeq} as seq`, values: [userId] },
  ];
}
