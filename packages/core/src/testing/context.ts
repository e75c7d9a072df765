import type { Query, Storage, StoredRow, Write } from "../storage/contract.ts";
import type { Table } from "../storage/table.ts";
import { type TableName, tables } from "../storage/tables.ts";

interface Context {
  storage: Storage;
  /** A user that nothing has used yet. */
  user: string;
  /** Opens another connection to the same database, which is closed after the case. */
  connect(): Promise<Storage>;
}

/** Cases by the behaviour that each checks. */
export type Cases = Record<string, (context: Context) => Promise<void>>;

export const tableNames = Object.keys(tables) as TableName[];

const blanks = { text: "", integer: 0, bytes: new Uint8Array() };

/** A whole row: `values`, and null or a blank in every other column. */
export function rowOf(name: TableName, values: StoredRow): StoredRow {
  const table: Table = tables[name];
  const blank = Object.entries(table.columns).map(([column, type]) => [
    column,
    type.endsWith("?") ? null : blanks[type as keyof typeof blanks],
  ]);
  return { ...Object.fromEntries(blank), ...values };
}

export const put = (table: TableName, ...rows: StoredRow[]): Write => ({
  op: "put",
  table,
  rows: rows.map((values) => rowOf(table, values)),
});

type Target = Pick<Context, "storage" | "user">;

export async function write({ storage, user }: Target, ...operations: Write[]): Promise<void> {
  const { seq } = await storage.read(user, []);
  const outcome = await storage.commit(user, seq, { operations, kind: "content" });
  if (outcome !== "committed") throw new Error(`A commit with no rival was ${outcome}`);
}

export async function rows({ storage, user }: Target, query: Query): Promise<StoredRow[]> {
  return (await storage.read(user, [query])).results.flat();
}

export async function column(target: Target, name: string, query: Query): Promise<unknown[]> {
  return (await rows(target, query)).map((row) => row[name]);
}
