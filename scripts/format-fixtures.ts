// Pins the current format in test/fixtures: its tables, a small database for each storage, and both forms of export.
// Run it once for each format: node --conditions=@agent-docs/source scripts/format-fixtures.ts
import "fake-indexeddb/auto";
import { existsSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { createAgentDocs, type Storage } from "@agent-docs/core";
import { storageFormat, tables } from "@agent-docs/core/adapter";
import { sqlTables, usersTable } from "@agent-docs/core/sql";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { PGlite } from "@electric-sql/pglite";
import { migrationSql as postgresMigration } from "../packages/storage-postgres/src/migrate.ts";
import { migration as sqliteMigration } from "../packages/storage-sqlite/src/dialect.ts";
import { dumpDatabase } from "../test/support/indexeddb-dump.ts";
import { recordSampleCommits } from "./format-fixtures-workspace.ts";

interface Database {
  storage: Storage;
  schema: string;
  rows(sql: string): Promise<object[]>;
  bytes(hex: string): string;
}

const commits = await recordSampleCommits();

async function populate(storage: Storage): Promise<void> {
  for (const [userId, { kind, operations }] of commits)
    await storage.commit(userId, null, { kind, operations });
}

async function writeFixture(name: string, { storage, schema, rows, bytes }: Database): Promise<void> {
  await populate(storage);
  const literal = (value: unknown): string => {
    if (value instanceof Uint8Array) return bytes(Buffer.from(value).toString("hex"));
    return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
  };
  const inserts = [];
  for (const table of [usersTable, ...[...sqlTables.values()].map((each) => each.name)]) {
    for (const row of await rows(`select * from ${table}`))
      inserts.push(`insert into ${table} values (${Object.values(row).map(literal).join(", ")})`);
  }
  save(`${name}.sql`, `${[schema, ...inserts].join(";\n")};\n`);
}

/** A released format's fixture never changes, so an existing file is left as it is. */
function save(name: string, text: string): void {
  const file = new URL(`../test/fixtures/format-${storageFormat}.${name}`, import.meta.url);
  if (existsSync(file)) console.log(`Kept the fixture ${name}.`);
  else writeFileSync(file, text);
}

const sqlite = new DatabaseSync(":memory:");
await writeFixture("sqlite", {
  storage: sqliteStorage(sqlite),
  schema: sqliteMigration(0).join(";\n"),
  rows: async (sql) => sqlite.prepare(sql).all(),
  bytes: (hex) => `x'${hex}'`,
});

const workspace = createAgentDocs({ storage: sqliteStorage(sqlite) }).workspace("user-1");
save("export.json", `${JSON.stringify(await workspace.export())}\n`);
let lines = "";
for await (const record of workspace.exportRecords()) lines += `${JSON.stringify(record)}\n`;
save("export.ndjson", lines);
save("tables.json", `${JSON.stringify(tables)}\n`);

const postgres = await PGlite.create();
await writeFixture("postgres", {
  storage: postgresStorage(postgres),
  schema: postgresMigration(0, null),
  rows: async (sql) => (await postgres.query<object>(sql)).rows,
  bytes: (hex) => `'\\x${hex}'`,
});
await postgres.close();

await populate(indexedDbStorage("fixture"));
save("indexeddb.json", await dumpDatabase("fixture"));
