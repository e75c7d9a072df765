import {
  type Lookup,
  type Query,
  type Range,
  rowFilter,
  type StoredRow,
  tables,
} from "@agent-docs/core/adapter";
import type { IDBPIndex, IDBPObjectStore } from "idb";
import type { Transaction } from "./connection.ts";
import { between, rowPlace, startingWith, storedKey, toKeyRange } from "./keys.ts";
import { recordReader, type StoredRecord } from "./schema.ts";

type Mode = "readonly" | "readwrite";
type Source =
  IDBPObjectStore<unknown, string[], string, Mode> | IDBPIndex<unknown, string[], string, string, Mode>;

/** Rows that a filtered scan holds at a time. */
const scanBatch = 256;

/** Answers one query. It awaits nothing but IndexedDB, which would otherwise end the transaction. */
export async function answer(
  transaction: Transaction<Mode>,
  userId: string,
  query: Query,
): Promise<StoredRow[]> {
  const store = transaction.objectStore<string>(query.table);
  const source = query.index === undefined ? store : store.index(query.index);
  const toRow = recordReader(tables[query.table], query.columns);
  if ("keys" in query) return (await lookUp(source, userId, query)).map(toRow);
  const keys = toKeyRange(userId, query);
  const keeps = rowFilter(query);
  if (keeps) return scan(source, keys, userId, query, keeps);
  if (query.count) return [{ count: keys ? await source.count(keys) : 0 }];
  return (await page(source, keys, query)).map(toRow);
}

async function lookUp(
  source: Source,
  userId: string,
  { table, index, keys, limit }: Lookup,
): Promise<StoredRecord[]> {
  const whole = index === undefined && keys[0]?.length === tables[table].key.length;
  const found: (StoredRecord | StoredRecord[] | undefined)[] = await Promise.all(
    keys.map((key) =>
      whole ? source.get(storedKey(userId, key)) : source.getAll(startingWith(userId, key), limit),
    ),
  );
  return found.flatMap((records) => records ?? []);
}

/** The key that lies `steps` from one end of the range. It walks over keys alone, inside the browser. */
async function keyAt(
  source: Source,
  keys: IDBKeyRange,
  reverse: boolean,
  steps: number,
): Promise<IDBValidKey | undefined> {
  const cursor = await source.openKeyCursor(keys, reverse ? "prev" : "next");
  return (steps > 0 ? await cursor?.advance(Math.min(steps, 2 ** 32 - 1)) : cursor)?.key;
}

/** The part of the range that comes after `key`, in the direction of reading. */
function past(keys: IDBKeyRange, key: IDBValidKey, reverse: boolean): IDBKeyRange | null {
  return reverse
    ? between(keys.lower, key, keys.lowerOpen, true)
    : between(key, keys.upper, true, keys.upperOpen);
}

/** Narrows the range to the page, then fetches it in one request: a cursor would take one for each row. */
async function page(
  source: Source,
  range: IDBKeyRange | null,
  { reverse = false, offset = 0, limit }: Pick<Range, "reverse" | "offset" | "limit">,
): Promise<StoredRecord[]> {
  let keys = limit === 0 ? null : range;
  if (keys && offset > 0) {
    const skipped = await keyAt(source, keys, reverse, offset - 1);
    keys = skipped === undefined ? null : past(keys, skipped, reverse);
  }
  if (keys && reverse && limit !== undefined) {
    const last = await keyAt(source, keys, true, limit - 1);
    if (last !== undefined) keys = between(last, keys.upper, false, keys.upperOpen);
  }
  if (!keys) return [];
  const records: StoredRecord[] = await source.getAll(keys, limit && Math.min(limit, 2 ** 32 - 1));
  return reverse ? records.reverse() : records;
}

/** IndexedDB cannot filter, so this reads the range a batch at a time, and stops once it has enough rows. */
async function scan(
  source: Source,
  range: IDBKeyRange | null,
  userId: string,
  { table, index, columns, count, reverse = false, offset = 0, limit = Number.POSITIVE_INFINITY }: Range,
  keeps: (row: StoredRow) => boolean,
): Promise<StoredRow[]> {
  const [toWholeRow, toRow] = [recordReader(tables[table]), recordReader(tables[table], columns)];
  // Reading backwards walks each batch twice, which pays only if the scan may stop early.
  const backwards = reverse && Number.isFinite(limit);
  const kept: StoredRow[] = [];
  for (let keys = range; keys && kept.length < offset + limit; ) {
    const records = await page(source, keys, { reverse: backwards, limit: scanBatch });
    for (const record of records) if (keeps(toWholeRow(record))) kept.push(count ? {} : toRow(record));
    const last = records[scanBatch - 1];
    keys = last ? past(keys, rowPlace(userId, tables[table], toWholeRow(last), index), backwards) : null;
  }
  if (count) return [{ count: kept.length }];
  return (reverse && !backwards ? kept.reverse() : kept).slice(offset, offset + limit);
}
