import { pace } from "../common/pace.ts";
import { Queue } from "../common/queue.ts";
import type { Key, Query, Range, Storage, StoredRow, Write, Writes } from "./contract.ts";
import { OrderedRows } from "./ordered-rows.ts";
import { rowFilter, stampRow } from "./rows.ts";
import { type Table, thisCommit } from "./table.ts";
import { type TableName, tables } from "./tables.ts";

function readRange(rows: OrderedRows, range: Range): StoredRow[] {
  const { prefix, from, to, offset = 0, limit = Number.POSITIVE_INFINITY } = range;
  const bound = (value: string | number | undefined): Key =>
    value === undefined ? prefix : [...prefix, value];
  const keeps = rowFilter(range);
  if (range.count && !keeps) return [{ count: rows.count(bound(from), bound(to)) }];
  const found: StoredRow[] = [];
  for (const row of rows.between(bound(from), bound(to), range.reverse)) {
    if (found.length >= offset + limit) break;
    if (!keeps || keeps(row)) found.push(row);
  }
  return range.count ? [{ count: found.length }] : found.slice(offset);
}

class MemoryTable {
  readonly #primary: OrderedRows;
  readonly #indexes = new Map<string | undefined, OrderedRows>();

  constructor({ key, indexes }: Table) {
    this.#primary = new OrderedRows(key);
    this.#indexes.set(undefined, this.#primary);
    for (const [name, columns] of Object.entries(indexes)) {
      this.#indexes.set(name, new OrderedRows([...new Set([...columns, ...key])]));
    }
  }

  read(query: Query): StoredRow[] {
    const rows = this.#indexes.get(query.index);
    if (!rows) throw new Error(`The table ${query.table} has no index ${query.index}`);
    return "keys" in query
      ? query.keys.flatMap((prefix) => readRange(rows, { table: query.table, prefix, limit: query.limit }))
      : readRange(rows, query);
  }

  /** Yields after each row. */
  *write(write: Write, stamp: number): Generator<void> {
    const { table } = write;
    const stamped = (values: StoredRow): StoredRow => stampRow(tables[table], values, stamp);
    if (write.op === "put") for (const row of write.rows) yield this.#put(stamped(row));
    else if (write.op === "update")
      for (const row of this.read({ table, keys: [write.key] }))
        yield this.#put({ ...row, ...stamped(write.set) });
    else
      for (const key of write.keys)
        for (const row of this.read({ table, keys: [key] })) yield this.#remove(row);
  }

  #put(row: StoredRow): void {
    const old = this.#primary.findSameKey(row);
    if (old) this.#remove(old);
    for (const rows of this.#indexes.values()) rows.add(row);
  }

  #remove(row: StoredRow): void {
    for (const rows of this.#indexes.values()) rows.remove(row);
  }
}

class UserData {
  seq = 0;
  readonly watchers = new Set<() => void>();
  readonly #tables: Partial<Record<TableName, MemoryTable>> = {};

  table(name: TableName): MemoryTable {
    this.#tables[name] ??= new MemoryTable(tables[name]);
    return this.#tables[name];
  }
}

/** A commit looks at the clock once in this many rows. */
const rowsPerPace = 256;

async function commit(
  data: UserData,
  expectedSeq: number | null,
  { operations, kind, conditions = [] }: Writes,
): Promise<number | "stale"> {
  if (expectedSeq !== null && data.seq !== expectedSeq) return "stale";
  for (const { range, exists } of conditions) {
    if (data.table(range.table).read({ ...range, limit: 1 }).length > 0 !== exists) return "stale";
  }
  const stamp = kind === "derived" ? thisCommit : ++data.seq;
  let written = 0;
  for (const write of operations) {
    for (const _ of data.table(write.table).write(write, stamp))
      if (++written % rowsPerPace === 0) await pace();
  }
  if (kind !== "derived") for (const wake of data.watchers) queueMicrotask(wake);
  return data.seq;
}

/** A storage that lasts as long as the object does. It suits tests and prototypes. */
export function inMemoryStorage(): Storage {
  const users = new Map<string, UserData>();
  const userData = (userId: string): UserData => {
    const data = users.get(userId) ?? new UserData();
    users.set(userId, data);
    return data;
  };
  // A big commit lets the event loop go on, so its user's other calls wait behind it.
  const calls = new Queue();

  return {
    read: (userId, queries) =>
      calls.run(() => {
        const data = users.get(userId) ?? new UserData();
        return { seq: data.seq, results: queries.map((query) => data.table(query.table).read(query)) };
      }, userId),
    commit: (userId, expectedSeq, writes) =>
      calls.run(() => commit(userData(userId), expectedSeq, writes), userId),
    watch(userId, wake) {
      const { watchers } = userData(userId);
      const watcher = (): void => {
        if (watchers.has(watcher)) wake();
      };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    async close() {},
  };
}
