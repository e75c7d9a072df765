import { storageFormat } from "@agent-docs/core/adapter";
import {
  createFormatsTable,
  formatsTable,
  type Migrator,
  migrationStatements,
  type SchemaDialect,
} from "@agent-docs/core/sql";
import { createCommitFunction } from "./commit-function.ts";
import { type Database, qualify } from "./database.ts";
import { errorCondition, OtherFormat } from "./errors.ts";
import { settleGrants } from "./grants.ts";
import { indexGuards, typeNames } from "./values.ts";

const dialect: SchemaDialect = {
  types: { ...typeNames, text: 'text collate "C"' },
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
set local client_min_messages = warning;
${schema ? enterSchema : ""}
${createFormatsTable};
lock table ${formatsTable};
insert into ${formatsTable} values (${storageFormat}) on conflict do nothing;
if not found then return; end if;
drop function if exists agent_docs_commit;
${[...migrationStatements(format, dialect), createCommitFunction(), settleGrants()].join(";\n")};
end $migrate$`;
}

export const migratorFor = (database: Database): Migrator => ({
  isOtherFormat: (error) => error instanceof OtherFormat || errorCondition(error) === "missingObject",
  async readFormat() {
    const table = qualify(database, formatsTable);
    const [exists] = await database.run("select to_regclass($1)::text", [table]);
    return exists ? Number(await database.run(`select coalesce(max(format), 0)::text from ${table}`)) : 0;
  },
  migrateFrom: (format) => database.run(migrationSql(format, database.schema)),
});
