// Writes a small database in the current storage format to test/fixtures, for each storage that keeps one.
// Run it once for each format: node --conditions=@agent-docs/source scripts/format-fixtures.ts
import "fake-indexeddb/auto";
import { existsSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { createAgentDocs, type Storage } from "@agent-docs/core";
import { storageFormat } from "@agent-docs/core/adapter";
import { sqlTables, usersTable } from "@agent-docs/core/sql";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { PGlite } from "@electric-sql/pglite";
import { migrationSql as postgresMigration } from "../packages/storage-postgres/src/migrate.ts";
import { migration as sqliteMigration } from "../packages/storage-sqlite/src/dialect.ts";
import { dumpDatabase } from "../test/support/indexeddb-dump.ts";

interface Database {
  storage: Storage;
  schema: string;
  rows(sql: string): Promise<object[]>;
  bytes(hex: string): string;
}

async function populate(storage: Storage): Promise<void> {
  const { documents, proposals, memory, shares, search } = createAgentDocs({ storage }).workspace("user-1");
  const content = "# Plan\n\nShip on _Monday_.\n\n- salt\n- 预算报告\n";
  await documents.create({ id: "plan", title: "Plan", content, tags: ["work"], metadata: { owner: "ops" } });
  await documents.edit("plan", [{ op: "replaceText", find: "Monday", content: "Friday" }]);
  await documents.create({ id: "notes", title: "Notes", parentId: "plan" });
  await documents.create({ id: "old", title: "Old", content: "Deleted.\n" });
  await documents.delete("old");
  await proposals.create("plan", [{ op: "replaceText", find: "salt", content: "flour" }]);
  await memory.remember({ key: "editor", content: "Uses Vim", sessionId: "chat-1" });
  await memory.remember({ key: "editor", content: "Uses Helix", sessionId: "chat-1" });
  await memory.turn({ messages: ["Hello"], sessionId: "chat-1" });
  await shares.create("plan");
  await search("Friday");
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
