import type { StoredRow, Table, Value } from "@agent-docs/core/adapter";
import { rowPlace, type StoredKey } from "./keys.ts";

/** The store that maps each user to their sequence number. Every other store is one of core's tables. */
export const sequences = "sequences";

/** A row, and its place in each index that it belongs to. */
export interface StoredRecord {
  /** In the order of the table's columns. With a name for each, reading and writing take half as long again. */
  values: Value[];
  places: Record<string, StoredKey>;
}

export function toRecord(userId: string, table: Table, row: StoredRow): StoredRecord {
  const values = Object.keys(table.columns).map((column) => {
    const value = row[column] ?? null;
    // IndexedDB would store the whole buffer behind a view.
    return typeof value === "object" && value !== null ? new Uint8Array(value) : value;
  });
  const places: StoredRecord["places"] = {};
  for (const [index, columns] of Object.entries(table.indexes)) {
    if (columns.every((column) => row[column] !== null)) places[index] = rowPlace(userId, table, row, index);
  }
  return { values, places };
}

/** Gives the function that makes a row of a record, with `columns` or else all. */
export function recordReader(table: Table, columns?: readonly string[]): (record: StoredRecord) => StoredRow {
  const all = Object.keys(table.columns);
  const picked = (columns ?? all).map((column) => ({ column, at: all.indexOf(column) }));
  // Copying one blank row gives them all one fast shape.
  const blank: StoredRow = Object.fromEntries(picked.map(({ column }) => [column, null]));
  return ({ values }) => {
    const row = { ...blank };
    for (const { column, at } of picked) row[column] = values[at] as Value;
    return row;
  };
}
