// Ranking by pgvector, where the host has installed it. A generated column repeats each vector in pgvector's type,
// so commits know nothing of it. It is added on first use, since the extension may come after the migration.
// Adding it rewrites the table. Without the extension or the right to do that, core ranks the vectors itself.
import { type Range, type StoredRow, type Table, tables } from "@agent-docs/core/adapter";
import { named, sqlTables } from "@agent-docs/core/sql";
import { type Database, qualify } from "./database.ts";
import { errorCondition } from "./errors.ts";
import { joinRows, parseRows, selectRows } from "./read.ts";

const generatedColumn = "pgvector";
const maxDimensions = 16_000;

/** Gives the extension's schema, and whether the table has the column. `halfvec` holds a signed byte exactly. */
const selectSupport = `select json_build_array(extnamespace::regnamespace::text, exists (
    select from pg_attribute where attrelid = to_regclass($1) and attname = '${generatedColumn}'))::text
  from pg_extension where extname = 'vector' and exists (
    select from pg_type where typname = 'halfvec' and typnamespace = extnamespace)`;

function addColumnSql(database: Database, range: Range, extension: string): string {
  const { name, columns } = named(sqlTables, range.table);
  const { vectorColumn = "" }: Table = tables[range.table];
  const [table, convert] = [qualify(database, name), qualify(database, "agent_docs_to_vector")];
  // `storage main` keeps a long vector in its row, where a scan reads it fastest.
  return `do $add$ begin
lock table ${table};
create or replace function ${convert}(bytes bytea) returns ${extension}.halfvec language sql immutable parallel safe as $$
  select array_agg((get_byte(bytes, at) # 128) - 128 order by at)::${extension}.halfvec
  from generate_series(0, length(bytes) - 1) at where length(bytes) <= ${maxDimensions} $$;
alter table ${table} add column if not exists ${generatedColumn} ${extension}.halfvec
  generated always as (${convert}(${named(columns, vectorColumn).name})) stored;
alter table ${table} alter column ${generatedColumn} set storage main;
end $add$`;
}

/** The schema of pgvector once the range's table has its column, or null if there is no extension or no right to add it. */
export async function prepareVectors(database: Database, range: Range): Promise<string | null> {
  const [support] = await database.run(selectSupport, [
    qualify(database, named(sqlTables, range.table).name),
  ]);
  if (!support) return null;
  const [extension, hasColumn] = JSON.parse(support) as [string, boolean];
  try {
    if (!hasColumn) await database.run(addColumnSql(database, range, extension));
    return extension;
  } catch (error) {
    if (errorCondition(error) === "denied") return null;
    throw error;
  }
}

/** An exact scan on the server, so only the rows that it picks travel. */
export async function nearest(
  database: Database,
  extension: string,
  userId: string,
  range: Range,
  vector: Uint8Array,
): Promise<StoredRow[] | undefined> {
  if (vector.length > maxDimensions) return undefined;
  const values = [userId, `[${new Int8Array(vector).join()}]`];
  const distance = `${generatedColumn} operator(${extension}.<=>) (select $2::text::${extension}.halfvec)`;
  const rows = selectRows(database, range, values, distance);
  const [text = ""] = await database.run(`select ${joinRows(rows)}`, values);
  return parseRows(range, text);
}
