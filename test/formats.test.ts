import "fake-indexeddb/auto";
import { readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { createAgentDocs } from "@agent-docs/core";
import { storageFormat } from "@agent-docs/core/adapter";
import { createFormatsTable } from "@agent-docs/core/sql";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { PGlite } from "@electric-sql/pglite";
import { afterEach, describe, expect, it } from "vitest";
import { migrations as postgresMigrations } from "../packages/storage-postgres/src/migrate.ts";
import { migrations as sqliteMigrations } from "../packages/storage-sqlite/src/migrate.ts";
import { Scratch } from "./support/databases.ts";
import { dumpDatabase, restoreDatabase } from "./support/indexeddb-dump.ts";
import { expectIndexAgrees } from "./support/soundness.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

async function restore(database, sql) {
  scratch.defer(() => database.close());
  await database.exec(sql);
  return database;
}

const readFixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

/** The fixture's documents, history, index, memories, shares and proposals are all there, and can be changed. */
async function expectFormat1(storage) {
  const docs = createAgentDocs({ storage });
  const workspace = docs.workspace("user-1");
  const { documents, history, proposals, memory, shares, search } = workspace;
  const content = "# Plan\n\nShip on _Friday_.\n\n- salt\n- 预算报告\n";
  expect(await documents.get("plan")).toMatchObject({
    content,
    version: 2,
    tags: ["work"],
    metadata: { owner: "ops" },
  });
  expect((await history.get("plan", 1)).content).toBe(content.replace("Friday", "Monday"));
  expect(await documents.tree()).toMatchObject([{ id: "plan", children: [{ id: "notes" }] }]);
  expect(await search("预算")).toMatchObject([{ documentId: "plan" }]);
  expect((await memory.context()).text).toContain("Uses Helix");
  expect((await memory.turn({ messages: ["Hello", "Again"], sessionId: "chat-1" })).frozenAt).toBe(0);
  expect(await docs.openShare((await shares.list("plan"))[0].token)).toEqual({ title: "Plan", content });

  await documents.restore("old");
  await proposals.accept((await proposals.list({ status: "pending" })).items[0].id);
  expect((await documents.get("plan")).content).toBe(content.replace("salt", "flour"));
  await expectIndexAgrees(workspace, ["friday", "salt", "flour", "helix", "deleted", "预算"]);
}

describe.each([
  [
    "sqlite",
    sqliteMigrations,
    async (sql) => sqliteStorage(await restore(new DatabaseSync(scratch.path()), sql)),
  ],
  ["postgres", postgresMigrations(), async (sql) => postgresStorage(await restore(new PGlite(), sql))],
])("the storage formats of %s", (name, migrations, open) => {
  const fixture = (format) => readFixture(`format-${format}.${name}.sql`);

  it("are frozen: a change to the tables needs a new format and a new migration", () => {
    expect(migrations).toHaveLength(storageFormat);
    for (let format = 1; format <= storageFormat; format++) {
      const [schema] = fixture(format).split(";\ninsert into agent_docs_formats");
      expect([createFormatsTable, ...migrations.slice(0, format).flat()].join(";\n")).toBe(schema);
    }
  });

  it("format 1 opens", async () => expectFormat1(await open(fixture(1))));
});

describe("the storage formats of IndexedDB", () => {
  const fixture = (format) => readFixture(`format-${format}.indexeddb.json`);

  it("are frozen: a change to the stores needs a new format and an upgrade", async () => {
    const storesIn = (dump) => JSON.parse(dump).map(({ name, indexes }) => ({ name, indexes }));
    await indexedDbStorage("new").read("user-1", []);
    expect(storesIn(await dumpDatabase("new"))).toEqual(storesIn(fixture(storageFormat)));
  });

  it("format 1 opens", async () => {
    await restoreDatabase("format-1", 1, fixture(1));
    await expectFormat1(indexedDbStorage("format-1"));
  });
});
