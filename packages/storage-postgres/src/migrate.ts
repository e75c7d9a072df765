import { storageFormat } from "@agent-docs/core/adapter";
import {
  createFormatsTable,
  createSchema,
  formatsTable,
  newerFormat,
  selectFormat,
} from "@agent-docs/core/sql";
import { lostRace, type PostgresClient, queryJson } from "./client.ts";
import { createCommitFunction } from "./commit.ts";
import { typeNames } from "./values.ts";

/**
 * Postgres takes no index hints, and with few statistics it may answer a lookup by primary key with a walk
 * through another index that also starts with the user. It can use these only where a query repeats the guard.
 */
export const indexGuards: readonly string[] = ["octet_length(user_id) >= 0"];

/** The statements that lead to each format, from format 1 on. */
export const migrations = (): string[][] => [
  [
    ...createSchema({
      types: { ...typeNames, text: 'text collate "C"' },
      tableOptions: () => "",
      indexGuards,
      joinText: "string_agg(text, '' order by position)",
    }),
    createCommitFunction(),
  ],
];

/** One statement, so that its lock and its transaction hold behind a pooler. */
function migrationSql(): string {
  const steps = migrations().map(
    (statements, index) => `insert into ${formatsTable} values (${index + 1}) on conflict do nothing;
if found then\n${statements.join(";\n")};\nend if;`,
  );
  return `do $migrate$ begin
perform pg_advisory_xact_lock(hashtext('${formatsTable}'));
${createFormatsTable};
${steps.join("\n")}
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
    await client.query(migrationSql());
  } catch (error) {
    if (!lostRace(error)) throw error;
    await migrate(client);
  }
}
