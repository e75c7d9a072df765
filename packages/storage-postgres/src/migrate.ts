import { storageFormat } from "@agent-docs/core/adapter";
import {
  createFormatsTable,
  formatsTable,
  migrationStatements,
  newerFormat,
  type SchemaDialect,
  selectFormat,
} from "@agent-docs/core/sql";
import { lostRace, type PostgresClient, queryJson } from "./client.ts";
import { createCommitFunction } from "./commit.ts";
import { indexGuards, typeNames } from "./values.ts";

const dialect: SchemaDialect = {
  types: { ...typeNames, text: 'text collate "C"' },
  noBytes: "''::bytea",
  tableOptions: () => "",
  indexGuards,
  joinText: "string_agg(text, '' order by position)",
  replaceView: (name, select) => [`create or replace view ${name} as\n${select}`],
};

/**
 * One statement, so that its locks and its transaction hold behind a pooler. It does nothing if another server
 * has migrated meanwhile. Every commit reads the formats table first, so locking that holds the old release's.
 */
export function migrationSql(format: number): string {
  return `do $migrate$ begin
perform pg_advisory_xact_lock(hashtext('${formatsTable}'));
${createFormatsTable};
lock table ${formatsTable};
insert into ${formatsTable} values (${storageFormat}) on conflict do nothing;
if not found then return; end if;
drop function if exists agent_docs_commit;
${[...migrationStatements(format, dialect), createCommitFunction()].join(";\n")};
end $migrate$`;
}

async function readFormat(client: PostgresClient): Promise<number> {
  const exists = await queryJson(client, `select (to_regclass('${formatsTable}') is not null)::text as json`);
  return exists ? queryJson(client, `select (${selectFormat})::text as json`) : 0;
}

/** Brings the database to the current format. If it is there already, this needs no right but to read. */
export async function migrate(client: PostgresClient): Promise<void> {
  const format = await readFormat(client);
  if (format > storageFormat) throw newerFormat(format);
  if (format === storageFormat) return;
  try {
    await client.query(migrationSql(format));
  } catch (error) {
    if (!lostRace(error)) throw error;
    await migrate(client);
  }
}
