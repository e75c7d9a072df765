import "fake-indexeddb/auto";
import { DatabaseSync } from "node:sqlite";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { storageFormat, tables } from "@agent-docs/core/adapter";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { afterEach, describe, expect, it } from "vitest";
import { Scratch } from "./support/databases.ts";
import { emptyPostgres } from "./support/empty-postgres.ts";
import { expectFormat1, readFixture } from "./support/format-1.ts";
import { expectFormat2 } from "./support/format-2.ts";
import { dumpDatabase, restoreDatabase } from "./support/indexeddb-dump.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

const sqliteSchema = `
  select t.name, c.name as part, c.type || c."notnull" || c.pk as definition
  from sqlite_schema t, pragma_table_info(t.name) c
  union all select tbl_name, name, sql from sqlite_schema where type <> 'table' order by 1, 2`;
const postgresSchema = `
  select table_name::text, column_name::text, concat(data_type, is_nullable, collation_name) from information_schema.columns
  where table_schema = current_schema()
  union all select tablename, indexname, replace(indexdef, schemaname, '') from pg_indexes where schemaname = current_schema()
  union all select proname, '', prosrc from pg_proc where pronamespace = current_schema()::regnamespace order by 1, 2`;

/** Each opens a database that holds the fixture, or nothing, and can describe its schema. */
const engines = {
  async sqlite(fixture) {
    const database = new DatabaseSync(":memory:");
    scratch.defer(() => database.close());
    database.exec(fixture);
    return { storage: sqliteStorage(database), schema: () => database.prepare(sqliteSchema).all() };
  },
  async postgres(fixture) {
    const client = await emptyPostgres(scratch);
    await (client.exec ?? client.query).call(client, fixture);
    return {
      storage: postgresStorage(client),
      schema: async () => (await client.query(postgresSchema)).rows,
    };
  },
  async indexeddb(fixture, format) {
    const name = crypto.randomUUID();
    if (fixture) await restoreDatabase(name, format, fixture);
    const schema = async () =>
      JSON.parse(await dumpDatabase(name)).map(({ name, indexes }) => ({ name, indexes }));
    return { storage: indexedDbStorage(name), schema };
  },
};

describe.each(["sqlite.sql", "postgres.sql", "indexeddb.json"])("%s", (file) => {
  it.each([
    [1, expectFormat1],
    [2, expectFormat2],
  ])("opens whole from format %i, with the schema of a new database", async (format, expectWhole) => {
    const open = engines[file.split(".")[0]];
    const fresh = await open("");
    await fresh.storage.read("user-1", []);
    const schema = await fresh.schema();
    const stored = await open(readFixture(`format-${format}.${file}`), format);
    await expectWhole(stored.storage);
    expect(await stored.schema()).toEqual(schema);
  });
});

it.each([
  ["json", (workspace, text) => workspace.import(JSON.parse(text))],
  [
    "ndjson",
    (workspace, text) =>
      workspace.importRecords(
        text
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      ),
  ],
])("an export of format 2 in %s imports whole", async (extension, load) => {
  const storage = inMemoryStorage();
  await load(createAgentDocs({ storage }).workspace("user-1"), readFixture(`format-2.export.${extension}`));
  await expectFormat2(storage);
});

// A change here needs a new format, a migration and new fixtures. IndexedDB also depends on the columns' order.
it("has the tables that are pinned for its format", () => {
  const pinned = JSON.parse(readFixture(`format-${storageFormat}.tables.json`));
  expect(tables).toEqual(pinned);
  for (const [name, { columns }] of Object.entries(tables))
    expect(Object.keys(columns), name).toEqual(Object.keys(pinned[name].columns));
});
