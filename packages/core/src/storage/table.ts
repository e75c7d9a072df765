/** `integer` holds any safe integer. A `?` allows null. JSON is stored as text, byte for byte. */
export type ColumnType = "text" | "text?" | "integer" | "integer?" | "bytes" | "bytes?";

/** A table, without the user column that leads its key and each of its indexes. */
export interface Table {
  readonly columns: Readonly<Record<string, ColumnType>>;
  /** The primary key: text and integer columns that are never null. */
  readonly key: readonly string[];
  /** An index orders by its columns, then by the key. It leaves out rows with a null in one of its columns. */
  readonly indexes: Readonly<Record<string, readonly string[]>>;
  /** Rows are small and read in runs, so a storage should keep them in key order. */
  readonly clustered?: boolean;
  /** Integer columns, in the key or not, in which `thisCommit` is stored as the commit's sequence number. */
  readonly stamped?: readonly string[];
  /** Its rows can be rebuilt or done without, so a migration empties it. */
  readonly derived?: boolean;
  /** A bytes column that holds a vector, as one signed byte for each dimension. `Storage.nearest` ranks by it. */
  readonly vectorColumn?: string;
}

/** Stands for the commit's sequence number in a stamped column of a `put` row or of an `update`'s `set`. */
export const thisCommit = -1;

interface ColumnValues {
  text: string;
  "text?": string | null;
  integer: number;
  "integer?": number | null;
  bytes: Uint8Array;
  "bytes?": Uint8Array | null;
}

export type RowOf<T extends Table> = {
  -readonly [Column in keyof T["columns"]]: ColumnValues[T["columns"][Column]];
};
