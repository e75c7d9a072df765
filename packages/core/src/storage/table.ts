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
}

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
