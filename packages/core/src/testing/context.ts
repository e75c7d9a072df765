import type { Query, Storage, StoredRow, Write } from "../storage/contract.ts";
import { blankRow } from "../storage/migration.ts";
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

/** A whole row: `values`, and null or a blank in every other column. */
export const wholeRow = (name: TableName, values: StoredRow): StoredRow => ({
  ...blankRow(tables[name]),
  ...values,
});

export const put = (table: TableName, ...rows: StoredRow[]): Write => ({
  op: "put",
  table,
  rows: rows.map((values) => wholeRow(table, values)),
});

export type StorageUser = Pick<Context, "storage" | "user">;

export async function write({ storage, user }: StorageUser, ...operations: Write[]): Promise<void> {
  const outcome = await storage.commit(user, null, { operations, kind: "content" });
  if (outcome === "stale") throw new Error("A commit that rests on nothing was stale");
}

export async function rows({ storage, user }: StorageUser, query: Query): Promise<StoredRow[]> {
  return (await storage.read(user, [query])).results.flat();
}

export async function column(target: StorageUser, name: string, query: Query): Promise<unknown[]> {
  return (await rows(target, query)).map((row) => row[name]);
}
