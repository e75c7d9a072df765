import {
  caseVariants,
  pace,
  type Query,
  type ReadResult,
  type StoredRow,
  storageFormat,
  type Value,
} from "@agent-docs/core/adapter";
import {
  formatsTable,
  type Placeholder,
  rangeValues,
  resultColumns,
  rowMaker,
  type SelectDialect,
  select,
  usersTable,
} from "@agent-docs/core/sql";
import { type Database, qualify } from "./database.ts";
import { OtherFormat } from "./errors.ts";
import { bytesFromJson, columnToJson, indexGuards, typeNames } from "./values.ts";

/** A statement's values so far. The first is the user's id. */
type Values = (string | number)[];

/** Spells out each letter's cases, since ILIKE would follow the database's locale. */
function regexPattern(text: string): string {
  const literal = (character: string): string => character.replace(/[\\^$.|?*+()[\]{}]/, "\\$&");
  return caseVariants(text)
    .map((variants) => `(?:${variants.map(literal).join("|")})`)
    .join("");
}

const dialect = (database: Database, placeholder: Placeholder): SelectDialect => ({
  user: "$1",
  placeholder,
  project: (columns) => `json_build_array(${columns.map(columnToJson).join(", ")})`,
  matches: (column) => `${column} ~ ${placeholder("text")}`,
  indexGuards,
  source: (table) => qualify(database, table),
});

/** The statement that gives each of a query's rows as a JSON array. It adds its values to `values`. `orderBy` is as in `select`. */
export function selectRows(database: Database, query: Query, values: Values, orderBy?: string): string {
  let taken = 0;
  if ("prefix" in query || query.keys.length === 1) {
    const own =
      "prefix" in query ? rangeValues(query, (text) => [regexPattern(text)]) : (query.keys[0] ?? []);
    return select(
      query,
      dialect(database, (type) => `$${values.push(own[taken++] ?? "")}::${typeNames[type]}`),
      orderBy,
    );
  }
  if (query.keys.length === 0) return "select null::json where false";
  const rows = select(
    query,
    dialect(database, (type) => `(wanted->>${taken++})::${typeNames[type]}`),
  );
  // `offset 0` keeps it to one index probe for each key, whatever the statistics say. Hiding the keys in an array
  // makes the planner expect few, so it does not spend longer compiling a small read than running it.
  return `select found.* from unnest(array(select jsonb_array_elements($${values.push(JSON.stringify(query.keys))}::text::jsonb))) wanted, lateral (${rows} offset 0) found`;
}

/** JSON has no bare line feed, so a list of rows can be cut at any of these. */
const rowSeparator = ",\n";
const sliceLength = 200_000;

/** The SQL for all of a statement's rows in one text. */
export const joinRows = (statement: string): string => `array_to_string(array(${statement}), ',' || chr(10))`;

/** Parses the text from `joinRows` a slice at a time, so that a big read leaves the event loop free. */
export async function parseRows(query: Query, text: string): Promise<StoredRow[]> {
  const columns = resultColumns(query);
  const byteColumns = columns.flatMap(({ type }, at) => (type === "bytes" ? [at] : []));
  const toRow = rowMaker(columns);
  const rows: StoredRow[] = [];
  for (let start = 0; start < text.length; ) {
    const separator = text.indexOf(rowSeparator, start + sliceLength);
    const end = separator < 0 ? text.length : separator;
    for (const row of JSON.parse(`[${text.slice(start, end)}]`) as Value[][]) {
      for (const at of byteColumns) if (typeof row[at] === "string") row[at] = bytesFromJson(row[at]);
      rows.push(toRow(row));
    }
    start = end + rowSeparator.length;
    await pace();
  }
  return rows;
}

/** One statement, and so one round trip and one snapshot. */
export async function read(
  database: Database,
  userId: string,
  queries: readonly Query[],
): Promise<ReadResult> {
  const values: Values = [userId];
  const parts = [
    `(select max(format) from ${qualify(database, formatsTable)})::text`,
    `coalesce((select seq from ${qualify(database, usersTable)} where user_id = $1), 0)::text`,
    ...queries.map((query) => joinRows(selectRows(database, query, values))),
  ];
  const [format, seq, ...texts] = await database.run(`select unnest(array[${parts.join(", ")}])`, values);
  if (Number(format) !== storageFormat) throw new OtherFormat();
  const results: StoredRow[][] = [];
  for (const [at, query] of queries.entries()) results.push(await parseRows(query, texts[at] ?? ""));
  return { seq: Number(seq), results };
}

export async function readSeqs(database: Database, userIds: string[]): Promise<[string, number][]> {
  const sql = `select json_build_array(user_id, seq)::text from ${qualify(database, usersTable)}
    where user_id = any(array(select jsonb_array_elements_text($1::text::jsonb)))`;
  return (await database.run(sql, [JSON.stringify(userIds)])).map((row) => JSON.parse(row));
}
