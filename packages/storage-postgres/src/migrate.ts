import { storageFormat } from "@agent-docs/core/adapter";
import {
  createFormatsTable,
  formatsTable,
  migrationStatements,
  newerFormat,
  type SchemaDialect,
} from "@agent-docs/core/sql";
import { createCommitFunction } from "./commit-function.ts";
import { type Database, qualify } from "./database.ts";
import { errorCondition, OtherFormat } from "./errors.ts";
import { settleGrants } from "./grants.ts";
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
 * has migrated meanwhile. Every commit reads the formats table first, so locking that holds off the old release's.
 */
export function migrationSql(format: number, schema: string | null): string {
  const enterSchema = `if to_regnamespace('${schema}') is null then create schema ${schema}; end if;
perform set_config('search_path', '${schema}', true);`;
  return `do $migrate$ begin
perform pg_advisory_xact_lock(hashtext('${formatsTable}'));
${schema ? enterSchema : ""}
${createFormatsTable};
lock table ${formatsTable};
insert into ${formatsTable} values (${storageFormat}) on conflict do nothing;
if not found then return; end if;
drop function if exists agent_docs_commit;
${[...migrationStatements(format, dialect), createCommitFunction(), settleGrants()].join(";\n")};
end $migrate$`;
}

async function readFormat(database: Database): Promise<number> {
  const table = qualify(database, formatsTable);
  const [exists] = await database.run("select to_regclass($1)::text", [table]);
  return exists ? Number(await database.run(`select coalesce(max(format), 0)::text from ${table}`)) : 0;
}

async function migrate(database: Database): Promise<void> {
  const format = await readFormat(database);
  if (format > storageFormat) throw newerFormat(format);
  if (format === storageFormat) return;
  await database.run(migrationSql(format, database.schema)).catch(async (error: unknown) => {
    // Under strict isolation, or in a schema that is new, the server that migrated first makes this one fail.
    if ((await readFormat(database)) !== storageFormat) throw error;
  });
}

/**
 * Makes a call, and migrates only if it meets another format, so a new instance costs no round trip. Calls share
 * no promise, which on Cloudflare Workers would never settle once the request that made it had ended.
 */
export async function inCurrentFormat<Result>(
  database: Database,
  call: () => Promise<Result>,
): Promise<Result> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof OtherFormat) && errorCondition(error) !== "missingObject") throw error;
    await migrate(database);
    return call();
  }
}
