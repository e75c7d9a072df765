import type { ColumnType, Table } from "../table.ts";
import { type TableName, tables } from "../tables.ts";

export type SqlType = "text" | "integer" | "bytes";

export interface SqlColumn {
  /** As core knows it. */
  readonly field: string;
  /** As SQL knows it: snake case, quoted. */
  readonly name: string;
  readonly type: SqlType;
  readonly nullable: boolean;
  readonly stamped: boolean;
}

export interface SqlIndex {
  readonly name: string;
  /** The index's own columns, then the rest of the key. */
  readonly order: readonly SqlColumn[];
  /** Conditions that the rows in the index meet. */
  readonly conditions: readonly string[];
}

export interface SqlTable {
  readonly name: string;
  readonly columns: ReadonlyMap<string, SqlColumn>;
  readonly key: readonly SqlColumn[];
  /** The columns outside the key. */
  readonly rest: readonly SqlColumn[];
  readonly indexes: ReadonlyMap<string, SqlIndex>;
  readonly clustered: boolean;
}

/** Each user's sequence number. */
export const usersTable = "agent_docs_users";
/** One row for each migration that has run. */
export const formatsTable = "agent_docs_formats";
/** Each document and memory with its whole text, for the host to read. */
export const textsView = "agent_docs_texts";

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Every name that reaches SQL comes through here, so none is ever a caller's own text. */
export function named<Item>(items: ReadonlyMap<string, Item>, name: string): Item {
  const item = items.get(name);
  if (item === undefined) throw new Error(`"${name}" is not one of ${[...items.keys()].join(", ")}`);
  return item;
}

export const columnList = (columns: readonly SqlColumn[]): string =>
  columns.map((column) => column.name).join(", ");

function describeColumn(field: string, type: ColumnType, stamped: boolean): SqlColumn {
  const nullable = type.endsWith("?");
  return { field, name: `"${snakeCase(field)}"`, type: type.replace("?", "") as SqlType, nullable, stamped };
}

export const sqlTableName = (name: string): string => `agent_docs_${snakeCase(name)}`;

export function describeTable(tableName: string, table: Table): SqlTable {
  const name = sqlTableName(tableName);
  const columns = new Map(
    Object.entries(table.columns).map(([field, type]) => [
      field,
      describeColumn(field, type, table.stamped?.includes(field) ?? false),
    ]),
  );
  const pick = (fields: readonly string[]): SqlColumn[] =>
    [...new Set(fields)].map((field) => named(columns, field));
  const describeIndex = (index: string, fields: readonly string[]): SqlIndex => ({
    name: `${name}_by_${snakeCase(index)}`,
    order: pick([...fields, ...table.key]),
    conditions: pick(fields)
      .filter((column) => column.nullable)
      .map((column) => `${column.name} is not null`),
  });
  return {
    name,
    columns,
    key: pick(table.key),
    rest: [...columns.values()].filter((column) => !table.key.includes(column.field)),
    indexes: new Map(
      Object.entries(table.indexes).map(([index, fields]) => [index, describeIndex(index, fields)]),
    ),
    clustered: table.clustered ?? false,
  };
}

export const sqlTables: ReadonlyMap<string, SqlTable> = new Map(
  (Object.keys(tables) as TableName[]).map((name) => [name, describeTable(name, tables[name])]),
);
