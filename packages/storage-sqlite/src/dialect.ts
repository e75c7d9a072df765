// The SQL that every SQLite storage shares, whether it has a connection of its own or sends batches.
import { caseVariants, storageFormat } from "@agent-docs/core/adapter";
import {
  columnList,
  createFormatsTable,
  formatsTable,
  migrationStatements,
  named,
  onConflictReplace,
  type SchemaDialect,
  type SelectDialect,
  type SqlTable,
  selectFormat,
  startsWith,
  usersTable,
} from "@agent-docs/core/sql";

const schemaDialect: SchemaDialect = {
  types: { text: "text", integer: "integer", bytes: "blob" },
  tableOptions: (clustered) => (clustered ? " strict, without rowid" : " strict"),
  indexGuards: [],
  joinText: "group_concat(text, '')",
  replaceView: (name, select) => [`drop view if exists ${name}`, `create view ${name} as\n${select}`],
};

/** Has a row from an erasure until the tables have been rewritten. See local/scrubber.ts. */
export const scrubTable = "agent_docs_scrub_due";

/** For one transaction. It fails at its second statement if another connection has migrated meanwhile. */
export const migration = (format: number): string[] => [
  createFormatsTable,
  `insert into ${formatsTable} values (${storageFormat})`,
  ...migrationStatements(format, schemaDialect),
  `create table ${scrubTable} (due integer primary key)`,
];

export const selectDialect: SelectDialect = {
  user: "?",
  placeholder: () => "?",
  project: columnList,
  matches: (column) => `(${column} glob ? or ${column} glob nullif(?, ''))`,
  indexGuards: [],
  source: (table, index) => (index ? `${table} indexed by ${index}` : table),
};

/** Takes a user's id, and gives their sequence number. */
export const selectSeq = `coalesce((select seq from ${usersTable} where user_id = ?), 0)`;
/** Takes a user's id, and gives the database's format and the user's sequence number. */
export const selectState = `select (${selectFormat}) as format, ${selectSeq} as seq`;
/** Takes a JSON array of user ids. */
export const selectSeqs = `select user_id, seq from ${usersTable} where user_id in (select value from json_each(?))`;

function globClass(variants: readonly string[]): string {
  const characters = variants.join("");
  return variants.length > 1 || /[*?[]/.test(characters) ? `[${characters}]` : characters;
}

/**
 * GLOB rather than LIKE, which knows the letter cases of ASCII only. GLOB skips ahead quickly only to a
 * literal, so the first letter's other case gets a second pattern, which is empty if there is none.
 */
export function globPatterns(text: string): string[] {
  const [first = [], ...rest] = caseVariants(text);
  const startingWith = (variants: string[]): string => `*${[variants, ...rest].map(globClass).join("")}*`;
  return [startingWith(first.slice(0, 1)), first.length > 1 ? startingWith(first.slice(1)) : ""];
}

const keyCondition = (table: SqlTable, length: number): string =>
  startsWith("?", table.key.slice(0, length), () => "?");

/** Each of `rows` is the SQL for a user's id and then every column's value. */
export function putSql(table: SqlTable, rows: readonly string[]): string {
  const columns = columnList([...table.columns.values()]);
  return `insert into ${table.name} (user_id, ${columns}) values (${rows.join("), (")}) ${onConflictReplace(table)}`;
}

/** `set` pairs each field with the SQL for its value. The user's id and the key follow those values. */
export function updateSql(table: SqlTable, set: readonly (readonly [string, string])[]): string {
  const assignments = set.map(([field, value]) => `${named(table.columns, field).name} = ${value}`);
  return `update ${table.name} set ${assignments.join(", ")} where ${keyCondition(table, table.key.length)}`;
}

/** Takes a user's id and the first `length` values of a key. */
export const deleteSql = (table: SqlTable, length: number): string =>
  `delete from ${table.name} where ${keyCondition(table, length)}`;
