import { DatabaseSync } from "node:sqlite";
import { createAgentDocs } from "@agent-docs/core";
import { tables } from "@agent-docs/core/adapter";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { d1Storage } from "@agent-docs/storage-sqlite/d1";
import { durableObjectStorage } from "@agent-docs/storage-sqlite/durable-object";
import { libsqlStorage } from "@agent-docs/storage-sqlite/libsql";
import { createClient } from "@libsql/client";
import { afterEach, expect, it, vi } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";
import { expectFormat1, readFixture } from "../../../test/support/format-1.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

function connect(path = scratch.path()) {
  const client = createClient({ url: `file:${path}` });
  scratch.defer(() => client.close());
  return client;
}

const writing = (...operations) => ({ kind: "content", operations });

it("migrates format 1", async () => {
  const client = connect();
  await client.executeMultiple(readFixture("format-1.sqlite.sql"));
  await expectFormat1(libsqlStorage(client));
});

it("migrates once when first calls race, whether they read or commit", async () => {
  const client = connect();
  const commit = () => libsqlStorage(client).commit("u", null, writing());
  const [one, two] = await Promise.all([commit(), commit(), libsqlStorage(client).read("u", [])]);
  expect([one, two].sort()).toEqual([1, 2]);
});

it("refuses a database from a newer release, and writes nothing", async () => {
  const client = connect();
  const storage = libsqlStorage(client);
  await storage.commit("u", null, writing());
  await client.execute("insert into agent_docs_formats values (99)");
  await expect(storage.read("u", [])).rejects.toThrow(/format 99, from a newer/);
  await expect(storage.commit("u", null, writing())).rejects.toThrow(/format 99, from a newer/);
  expect((await client.execute("select seq from agent_docs_users")).rows[0].seq).toBe(1);
});

it("never sends a commit again after its answer was lost", async () => {
  const client = connect();
  const storage = libsqlStorage(client);
  await storage.read("u", []);
  const batch = client.batch.bind(client);
  vi.spyOn(client, "batch").mockImplementationOnce((...args) =>
    batch(...args).then(() => Promise.reject(new Error("fetch failed"))),
  );
  await expect(storage.commit("u", null, writing())).rejects.toThrow("fetch failed");
  expect((await storage.read("u", [])).seq).toBe(1);
});

it("finds each key of a lookup or a deletion by the whole of its index", async () => {
  const path = scratch.path();
  const client = connect(path);
  const storage = libsqlStorage(client);
  await storage.read("u", []);
  const batch = vi.spyOn(client, "batch");
  const handle = new DatabaseSync(path);
  scratch.defer(() => handle.close());
  const expectProbe = (at, columns) => {
    const plan = handle
      .prepare(`explain query plan ${batch.mock.lastCall[0].at(at).sql}`)
      .all()
      .map((step) => step.detail)
      .join();
    expect(plan.match(/=\?/g), plan).toHaveLength(columns.length + 1);
  };
  for (const [table, { key, indexes }] of Object.entries(tables)) {
    const keys = (columns) => [0, 1].map((value) => columns.map(() => value));
    for (const [index, columns] of [[undefined, key], ...Object.entries(indexes)]) {
      await storage.read("u", [{ table, index, keys: keys(columns) }]);
      expectProbe(-1, columns);
    }
    await storage.commit("u", null, writing({ op: "delete", table, keys: keys(key) }));
    expectProbe(-2, key);
  }
});

it("takes at most five batches for an edit of a 400 KB document on a new instance, and one in a burst", async () => {
  const client = connect();
  const open = () => createAgentDocs({ storage: libsqlStorage(client) }).workspace("u").documents;
  const content = Array.from({ length: 800 }, (_, at) => `Line ${at}. ${"word ".repeat(100)}\n\n`).join("");
  const { id } = await open().create({ title: "A", content });
  const batch = vi.spyOn(client, "batch");
  const batchesFor = async (documents, edit) => {
    batch.mockClear();
    await documents.edit(id, [edit]);
    return batch.mock.calls.length;
  };
  for (const edit of [
    { op: "move", ref: "20", after: "700" },
    { op: "replaceText", find: "Line 500.", content: "Row" },
  ])
    expect(await batchesFor(open(), edit)).toBeLessThanOrEqual(5);
  const documents = open();
  await batchesFor(documents, { op: "update", ref: "300", content: "Once" });
  expect(await batchesFor(documents, { op: "update", ref: "300", content: "Twice" })).toBe(1);
});

it("fetches only the title that a long text matches, though the others start alike", async () => {
  const client = connect();
  const storage = libsqlStorage(client);
  const titles = Array.from({ length: 30 }, (_, day) => `Meeting notes 2024-03-${day + 10}`);
  await createAgentDocs({ storage })
    .workspace("u")
    .documents.createAll(titles.map((title) => ({ title })));
  const batch = vi.spyOn(client, "batch");
  const contains = { column: "title", text: "meeting NOTES 2024-03-17" };
  const { results } = await storage.read("u", [{ table: "documents", prefix: [], contains }]);
  expect(results).toMatchObject([[{ title: titles[7] }]]);
  expect((await batch.mock.results[0].value).at(-1).rows).toHaveLength(1);
});

it("names what is wrong with a client that cannot serve", async () => {
  const client = connect();
  const transaction = await client.transaction();
  scratch.defer(() => transaction.close());
  expect(() => libsqlStorage(transaction)).toThrow(/an open transaction/);
  expect(() => libsqlStorage("libsql://host")).toThrow(/needs a client from @libsql/);
  expect(() => libsqlStorage(client, { poll: 1 })).toThrow(/no option "poll"/);
  expect(() => sqliteStorage(client)).toThrow(/\/libsql/);
  expect(() => d1Storage(undefined)).toThrow(/needs a D1 binding/);
  expect(() => durableObjectStorage({ storage: {} })).toThrow(/ctx.storage/);
});
