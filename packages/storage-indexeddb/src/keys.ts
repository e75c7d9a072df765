import type { Key, Range, StoredRow, Table } from "@agent-docs/core/adapter";

/** A key as IndexedDB holds it: the user, then the columns. */
export type StoredKey = (string | number)[];

/** Sorts after every string and number, so it closes a prefix. */
const afterAll: never[] = [];

/** IndexedDB compares UTF-16 units. Marking the characters from U+FFFF up makes that the order of code points. */
function ordered(part: string | number): string | number {
  if (typeof part === "number") return part;
  return part.replace(/[\uffff-\u{10ffff}]/gu, (high) => `\uffff${high === "\uffff" ? "\0" : high}`);
}

export function storedKey(userId: string, key: Key): StoredKey {
  return [userId, ...key.map(ordered)];
}

/** Where a row lies in an index, or in the table itself. No two rows share a place. */
export function rowPlace(userId: string, table: Table, row: StoredRow, index?: string): StoredKey {
  const columns =
    index === undefined ? table.key : [...new Set([...(table.indexes[index] ?? []), ...table.key])];
  return storedKey(
    userId,
    columns.map((column) => row[column] as string | number),
  );
}

/** The keys between two others. `null` is no keys at all, which an `IDBKeyRange` cannot express. */
export function between(
  lower: IDBValidKey,
  upper: IDBValidKey,
  lowerOpen: boolean,
  upperOpen: boolean,
): IDBKeyRange | null {
  const order = indexedDB.cmp(lower, upper);
  if (order > 0 || (order === 0 && (lowerOpen || upperOpen))) return null;
  return IDBKeyRange.bound(lower, upper, lowerOpen, upperOpen);
}

export function startingWith(userId: string, prefix: Key): IDBKeyRange {
  const lower = storedKey(userId, prefix);
  return IDBKeyRange.bound(lower, [...lower, afterAll]);
}

export function toKeyRange(userId: string, { prefix, from, to }: Range): IDBKeyRange | null {
  const lower = storedKey(userId, from === undefined ? prefix : [...prefix, from]);
  const upper = storedKey(userId, to === undefined ? prefix : [...prefix, to]);
  return between(lower, [...upper, afterAll], false, false);
}
