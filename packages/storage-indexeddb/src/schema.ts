import type { StoredRow, Table } from "@agent-docs/core/adapter";
import { rowPlace, type StoredKey } from "./keys.ts";

/** The store that maps each user to their sequence number. Every other store is one of core's tables. */
export const sequences = "sequences";

/** A row, and its place in each index that it belongs to. */
export interface StoredRecord {
  row: StoredRow;
  places: Record<string, StoredKey>;
}

export function toRecord(userId: string, table: Table, source: StoredRow): StoredRecord {
  const row: StoredRow = {};
  for (const column in table.columns) {
    const value = source[column] ?? null;
    // IndexedDB would store the whole buffer behind a view.
    row[column] = typeof value === "object" && value !== null ? new Uint8Array(value) : value;
  }
  const places: StoredRecord["places"] = {};
  for (const [index, columns] of Object.entries(table.indexes)) {
    if (columns.every((column) => row[column] !== null)) places[index] = rowPlace(userId, table, row, index);
  }
  return { row, places };
}
