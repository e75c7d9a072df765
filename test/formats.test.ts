import "fake-indexeddb/auto";
import { DatabaseSync } from "node:sqlite";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, afterEach, expect, it } from "vitest";
import { Scratch } from "./support/databases.ts";
import { expectFormat1, readFixture } from "./support/format-1.ts";
import { dumpDatabase, restoreDatabase } from "./support/indexeddb-dump.ts";

const scratch = new Scratch();
const pglite = new PGlite();
afterEach(() => scratch.close());
afterAll(() => pglite.close());

const sqliteSchema = `
  select t.name, c.name as part, c.type || c."notnull" || c.pk as definition
  from sqlite_schema t, pragma_table_info(t.name) c
  union all select tbl_name, name, sql from sqlite_schema where type <> 'table' order by 1, 2`;
const postgresSchema = `
  select table_name::text, column_name::text, concat(data_type, is_nullable, collation_name) from information_schema.columns
  where table_schema = 'public'
  union all select tablename, indexname, indexdef from pg_indexes where schemaname = 'public'
  union all select proname, '', prosrc from pg_proc where pronamespace = 'public'::regnamespace order by 1, 2`;

/** Each opens a database that holds the fixture, or nothing, and can describe its schema. */
const engines = {
  async sqlite(fixture = "") {
    const database = new DatabaseSync(scratch.path());
    scratch.defer(() => database.close());
    database.exec(fixture);
    return { storage: sqliteStorage(database), schema: () => database.prepare(sqliteSchema).all() };
  },
  async postgres(fixture = "") {
    await pglite.exec(`reset all; drop schema public cascade; create schema public; ${fixture}`);
    return {
      storage: postgresStorage(pglite),
      schema: async () => (await pglite.query(postgresSchema)).rows,
    };
  },
  async indexeddb(fixture) {
    const name = crypto.randomUUID();
    if (fixture) await restoreDatabase(name, 1, fixture);
    const schema = async () =>
      JSON.parse(await dumpDatabase(name)).map(({ name, indexes }) => ({ name, indexes }));
    return { storage: indexedDbStorage(name), schema };
  },
};

it.each(["sqlite.sql", "postgres.sql", "indexeddb.json"])(
  "format-1.%s opens whole, with the schema of a new database",
  async (file) => {
    const open = engines[file.split(".")[0]];
    const fresh = await open();
    await fresh.storage.read("user-1", []);
    const schema = await fresh.schema();
    const migrated = await open(readFixture(`format-1.${file}`));
    await expectFormat1(migrated.storage);
    expect(await migrated.schema()).toEqual(schema);
  },
);
