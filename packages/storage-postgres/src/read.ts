import {
  caseVariants,
  type Query,
  type ReadResult,
  type StoredRow,
  type Value,
} from "@agent-docs/core/adapter";
import {
  type Placeholder,
  rangeValues,
  resultColumns,
  rowMaker,
  select,
  usersTable,
} from "@agent-docs/core/sql";
import { type PostgresClient, queryJson } from "./client.ts";
import { bytesFromJson, columnToJson, indexGuards, typeNames } from "./values.ts";

/** Spells out each letter's cases, since ILIKE would follow the database's locale. */
export function regexPattern(text: string): string {
  const literal = (character: string): string => character.replace(/[\\^$.|?*+()[\]{}]/, "\\$&");
  return caseVariants(text)
    .map((variants) => `(?:${variants.map(literal).join("|")})`)
    .join("");
}

function selectRows(query: Query, placeholder: Placeholder): string {
  return select(query, {
    user: "$1",
    placeholder,
    project: (columns) => `json_build_array(${columns.map(columnToJson).join(", ")})`,
    matches: (column) => `${column} ~ ${placeholder("text")}`,
    indexGuards,
    source: (table) => table,
  });
}

/** The subquery that gives a query's rows. It adds its values to `values`. */
function subquery(query: Query, values: unknown[]): string {
  let taken = 0;
  if ("prefix" in query || query.keys.length === 1) {
    const own =
      "prefix" in query ? rangeValues(query, (text) => [regexPattern(text)]) : (query.keys[0] ?? []);
    return selectRows(query, (type) => `$${values.push(own[taken++])}::${typeNames[type]}`);
  }
  if (query.keys.length === 0) return "select null::json where false";
  const arrays: string[] = [];
  const rows = selectRows(query, (type) => {
    const at = taken++;
    arrays.push(`unnest($${values.push(query.keys.map((key) => key[at]))}::${typeNames[type]}[]) as k${at}`);
    return `wanted.k${at}`;
  });
  // `offset 0` keeps it to one index probe for each key, whatever the statistics say.
  return `select found.* from (select ${arrays.join(", ")}) wanted, lateral (${rows} offset 0) found`;
}

function toRows(query: Query, rows: Value[][]): StoredRow[] {
  const columns = resultColumns(query);
  for (const [at, { type }] of columns.entries()) {
    if (type !== "bytes") continue;
    for (const row of rows) if (typeof row[at] === "string") row[at] = bytesFromJson(row[at]);
  }
  return rows.map(rowMaker(columns));
}

/** One statement, and so one round trip and one snapshot. */
export async function read(
  client: PostgresClient,
  userId: string,
  queries: readonly Query[],
): Promise<ReadResult> {
  const values: unknown[] = [userId];
  const parts = [
    `to_json(coalesce((select seq from ${usersTable} where user_id = $1), 0))`,
    ...queries.map((query) => `to_json(array(${subquery(query, values)}))`),
  ];
  const sql = `select to_json(array[${parts.join(", ")}])::text as json`;
  const [seq, ...lists] = await queryJson<[number, ...Value[][][]]>(client, sql, values);
  return { seq, results: queries.map((query, at) => toRows(query, lists[at] ?? [])) };
}

export function readSeqs(client: PostgresClient, userIds: string[]): Promise<[string, number][]> {
  const rows = `select json_build_array(user_id, seq) from ${usersTable} where user_id = any($1::text[])`;
  return queryJson(client, `select to_json(array(${rows}))::text as json`, [userIds]);
}
