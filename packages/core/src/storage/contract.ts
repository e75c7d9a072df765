import type { TableName } from "./tables.ts";

export type Value = string | number | Uint8Array | null;
export type StoredRow = Record<string, Value>;
/** Values for the leading columns of a key or an index. Text compares by code point, never by locale. */
export type Key = readonly (string | number)[];

interface Source {
  table: TableName;
  /** The primary key when left out. */
  index?: string;
  /** The columns that the caller needs; all when left out. A storage may return more. */
  columns?: readonly string[];
}

/** The rows that start with any of `keys`, in any order. The keys are distinct, and of one length above zero. */
export interface Lookup extends Source {
  keys: readonly Key[];
  /** This many rows of each key are enough: one or more. A storage may return more. */
  limit?: number;
}

/** The rows that start with `prefix`, in order. */
export interface Range extends Source {
  prefix: Key;
  /** Inclusive bounds on the column after the prefix. */
  from?: string | number;
  to?: string | number;
  /** Keeps the rows that have these values. Like `contains`, it applies before `offset`, `limit` and `count`. */
  where?: Readonly<Record<string, string | number>>;
  /** Keeps the rows whose column holds `text` in any letter case, as `caseVariants` defines it. */
  contains?: { column: string; text: string };
  reverse?: boolean;
  offset?: number;
  limit?: number;
  /** Gives the one row `{ count }` instead. Never set with `offset` or `limit`. */
  count?: boolean;
}

export type Query = Lookup | Range;

export type Write =
  /** Inserts whole rows, replacing those with the same key. The rows' keys are distinct. */
  | { op: "put"; table: TableName; rows: readonly StoredRow[] }
  /** Sets columns outside the key. Does nothing if there is no such row. */
  | { op: "update"; table: TableName; key: Key; set: StoredRow }
  /** Deletes the rows that start with any of `keys`, which are of one length. `[[]]` is all the user's rows. */
  | { op: "delete"; table: TableName; keys: readonly Key[] };

/** Something that a commit rests on: whether a range has a row. The range sets no `contains`, `limit` or `count`. */
export interface Condition {
  range: Range;
  exists: boolean;
}

export interface Writes {
  /** Checked inside the commit's transaction, before its operations. */
  conditions?: readonly Condition[];
  /** Applied in order. */
  operations: readonly Write[];
  /**
   * `content` must survive power loss once the commit resolves. `derived` can be rebuilt, so it need only be
   * atomic; it leaves the sequence number as it is, and stamps nothing. `erasure` is like `content`, and should
   * leave as little of what it deletes on disk as the engine allows.
   */
  kind: "content" | "derived" | "erasure";
}

export interface ReadResult {
  /** The user's sequence number: 0 at first, and one more with each commit that is not `derived`. */
  seq: number;
  /** One list for each query. Callers never change the rows. */
  results: StoredRow[][];
}

/**
 * Ordered tables, apart for each user. A storage holds no rules, and migrates on first use.
 * It may throw anything: core reports that as `storage_failed`.
 * One that handles rows in JavaScript can use `rowFilter` and `stampRow`; `planMigration` lists the tables to make.
 */
export interface Storage {
  /** The most bytes that a row may hold, if the engine has such a limit. A commit past it is `limit_exceeded`. */
  readonly maxRowBytes?: number;
  /** Answers all the queries from one snapshot. */
  read(userId: string, queries: readonly Query[]): Promise<ReadResult>;
  /**
   * One transaction, which no other commit of the user's overlaps. Gives the user's sequence number after it.
   * Gives "stale", with nothing written, if a condition fails or the number before it is not `expectedSeq`.
   * A null `expectedSeq` accepts any number. Each `thisCommit` in a table's `stamped` columns is stored as the new
   * number. If the outcome is unknown, as after a dropped connection, it throws, and never sends the commit again.
   */
  commit(userId: string, expectedSeq: number | null, writes: Writes): Promise<number | "stale">;
  /**
   * Optional. The `limit` rows of a range whose `vectorColumn` is closest to `vector` by cosine, in any order.
   * The range's vectors are all as long as `vector`. Gives undefined if this database cannot rank vectors.
   */
  nearest?(userId: string, range: Range, vector: Uint8Array): Promise<StoredRow[] | undefined>;
  /**
   * Calls `wake` soon after any other connection, process or tab moves the user's number, until the returned
   * function is called. A needless call is harmless. Watching never keeps a finished script alive.
   */
  watch(userId: string, wake: () => void): () => void;
  /** Releases what the storage opened itself. A handle or pool from the host stays open. */
  close(): Promise<void>;
}
