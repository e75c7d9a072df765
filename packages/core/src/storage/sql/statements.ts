import type { Query, Range, StoredRow, Value } from "../contract.ts";
import { columnList, named, type SqlColumn, type SqlTable, type SqlType, sqlTables } from "./names.ts";

/** Gives the SQL for the statement's next value. */
export type Placeholder = (type: SqlType) => string;

export interface SelectDialect {
  /** The SQL for the user's id. */
  user: string;
  placeholder: Placeholder;
  /** The select list. */
  project(columns: readonly SqlColumn[]): string;
  /** The condition that a column matches the patterns of a `contains`. */
  matches(column: string): string;
  /** As in the schema. */
  indexGuards: readonly string[];
  /** What follows `from`, to read a table by one of its indexes or else by its primary key. */
  source(table: string, index: string | undefined): string;
}

const countColumn: SqlColumn = {
  field: "count",
  name: "count(*)",
  type: "integer",
  nullable: false,
  stamped: false,
};

/** The columns of a query's rows, in the order in which `select` gives them. */
export function resultColumns(query: Query): readonly SqlColumn[] {
  if ("prefix" in query && query.count) return [countColumn];
  const table = named(sqlTables, query.table);
  if (!query.columns) return [...table.columns.values()];
  return query.columns.length > 0 ? query.columns.map((field) => named(table.columns, field)) : table.key;
}

/** Turns arrays of values into rows. Copying one blank row gives them all one fast shape. */
export function rowMaker(columns: readonly SqlColumn[]): (values: readonly Value[]) => StoredRow {
  const fields = columns.map((column) => column.field);
  const blank: StoredRow = Object.fromEntries(fields.map((field) => [field, null]));
  return (values) => {
    const row = { ...blank };
    for (let at = 0; at < fields.length; at++) {
      const value = values[at] as Value;
      if (value !== null) row[fields[at] as string] = value;
    }
    return row;
  };
}

/** The condition that a row is the user's, and has the next values in `columns`. */
export function startsWith(user: string, columns: readonly SqlColumn[], placeholder: Placeholder): string {
  const equalities = columns.map(({ name, type }) => `${name} = ${placeholder(type)}`);
  return [`user_id = ${user}`, ...equalities].join(" and ");
}

/** What follows an insert to make it replace the row with the same key. */
export function onConflictReplace({ key, rest }: SqlTable): string {
  const assignments = rest.map(({ name }) => `${name} = excluded.${name}`).join(", ");
  const action = rest.length > 0 ? `update set ${assignments}` : "nothing";
  return `on conflict (user_id, ${columnList(key)}) do ${action}`;
}

export const isPaged = (range: Range): boolean => range.limit !== undefined || range.offset !== undefined;

/** A comparison of a column with a value. `contains` is as in a range. */
export type RowTest = [column: SqlColumn, operator: "=" | ">=" | "<=" | "contains", value: string | number];

/** The index or primary key that a query reads, as the columns that order it. */
export function sortOrder(query: Query): readonly SqlColumn[] {
  const table = named(sqlTables, query.table);
  return query.index === undefined ? table.key : named(table.indexes, query.index).order;
}

/** What a row must pass to be in a range, given that it is the user's and is in the range's index. */
export function rowTests(range: Range): RowTest[] {
  const { prefix, from, to, where, contains } = range;
  const { columns } = named(sqlTables, range.table);
  const order = sortOrder(range);
  const tests = prefix.map((value, at): RowTest => [order[at] as SqlColumn, "=", value]);
  const next = order[prefix.length];
  if (next && from !== undefined) tests.push([next, ">=", from]);
  if (next && to !== undefined) tests.push([next, "<=", to]);
  for (const field in where) tests.push([named(columns, field), "=", where[field] as string | number]);
  if (contains) tests.push([named(columns, contains.column), "contains", contains.text]);
  return tests;
}

/** A range's values, in the order of its placeholders. `patterns` gives those of a `contains`. */
export function rangeValues(range: Range, patterns: (text: string) => string[]): (string | number)[] {
  const values: (string | number)[] = [];
  for (const [, operator, value] of rowTests(range)) {
    if (operator === "contains") values.push(...patterns(String(value)));
    else values.push(value);
  }
  if (isPaged(range)) values.push(range.limit ?? Number.MAX_SAFE_INTEGER, range.offset ?? 0);
  return values;
}

/** The statement for a range, or for one key of a lookup. `orderBy` is SQL to order a range by, instead of its index. */
export function select(query: Query, dialect: SelectDialect, orderBy?: string): string {
  const { placeholder } = dialect;
  const table = named(sqlTables, query.table);
  const index = query.index === undefined ? undefined : named(table.indexes, query.index);
  const range: Range = "keys" in query ? { ...query, prefix: query.keys[0] ?? [] } : query;
  const conditions = [
    ...(index ? [...index.conditions, ...dialect.indexGuards] : []),
    `user_id = ${dialect.user}`,
    ...rowTests(range).map(([{ name, type }, operator]) =>
      operator === "contains" ? dialect.matches(name) : `${name} ${operator} ${placeholder(type)}`,
    ),
  ];
  const clauses = [
    `select ${dialect.project(resultColumns(query))} from ${dialect.source(table.name, index?.name)}`,
    `where ${conditions.join(" and ")}`,
  ];
  if ("keys" in query) return clauses.join(" ") + (query.limit ? ` limit ${Number(query.limit)}` : "");

  const free = sortOrder(query).slice(query.prefix.length);
  if (orderBy) clauses.push(`order by ${orderBy}`);
  else if (free.length > 0 && !query.count)
    clauses.push(`order by ${free.map(({ name }) => (query.reverse ? `${name} desc` : name)).join(", ")}`);
  // Subqueries hide the numbers from the planner. SQLite would compile the statement anew for each, and
  // Postgres, if it expected few rows, would sort the whole range instead of walking the index.
  if (isPaged(query))
    clauses.push(`limit (select ${placeholder("integer")}) offset (select ${placeholder("integer")})`);
  return clauses.join(" ");
}
