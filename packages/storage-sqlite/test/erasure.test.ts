import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { createAgentDocs } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import Database from "better-sqlite3";
import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import { seeded } from "../../../bench/src/inputs.ts";
import { Scratch } from "../../../test/support/databases.ts";
import { runScript } from "../../../test/support/scripts.ts";

const [scratch, shared] = [new Scratch(), new Scratch()];
afterEach(() => scratch.close());
afterAll(() => shared.close());

const users = Array.from({ length: 60 }, (_, at) => `user${at}`);
const [erased, kept] = [0, 1].map((half) => users.filter((_, at) => at % 2 === half));
const original = shared.path();

// Rows that grow and shrink move between pages, which leaves stray copies of them.
beforeAll(async () => {
  const storage = sqliteStorage(original);
  const random = seeded(1);
  const write = (user) => {
    const text = `secret-${user}- `.repeat(1 + random() * 30);
    const operations = [
      { op: "put", table: "tags", rows: [{ tag: `${random()} ${text}`, documentId: "" }] },
      {
        op: "put",
        table: "chunks",
        rows: [{ documentId: "other", position: `${Math.floor(random() * 20)}`, blocks: "", text }],
      },
    ];
    return storage.commit(user, null, { kind: "content", operations });
  };
  for (let round = 0; round < 100; round++) await Promise.all(users.map(write));
  await storage.close();
});

function copy() {
  const path = scratch.path();
  copyFileSync(original, path);
  return path;
}

function opened(resource) {
  scratch.defer(() => resource.close());
  return resource;
}

/** The users whose text is in the file or its log. */
function readableIn(path) {
  const bytes = [path, `${path}-wal`]
    .filter(existsSync)
    .map((file) => readFileSync(file, "latin1"))
    .join("");
  return users.filter((user) => bytes.includes(`secret-${user}-`));
}

async function eraseHalf(source, options?) {
  const docs = opened(createAgentDocs({ storage: sqliteStorage(source, options) }));
  for (const user of erased) await docs.eraseUser(user);
  return docs;
}

const valueIn = (handle, sql) => Object.values(handle.prepare(sql).get())[0];
const schemaChanges = (path) => valueIn(opened(new DatabaseSync(path)), "pragma schema_version");

it("leaves stray text without a rewrite, which the next storage to open the file makes up for", async () => {
  const path = copy();
  await (await eraseHalf(path, { vacuumLimit: 0 })).close();
  expect(readableIn(path).length).toBeGreaterThan(kept.length);
  expect(readableIn(path).length).toBeLessThan(users.length);
  const storage = sqliteStorage(path);
  await storage.read("user1", []);
  await storage.close();
  expect(readableIn(path)).toEqual(kept);
});

it("leaves no text once the storage is idle, with one rewrite for 30 erasures as for one", async () => {
  const [many, one] = [copy(), copy()];
  const docs = await eraseHalf(many);
  await expect.poll(() => readableIn(many), { timeout: 20_000, interval: 200 }).toEqual(kept);
  await docs.workspace("user1").documents.create({ title: "Still works" });
  await docs.close();
  const single = createAgentDocs({ storage: sqliteStorage(one) });
  await single.eraseUser("user0");
  await single.close();
  expect(schemaChanges(many)).toBe(schemaChanges(one));
});

it("leaves no text when a script ends without closing", async () => {
  const path = copy();
  await runScript(`
    import { createAgentDocs } from "@agent-docs/core";
    import { sqliteStorage } from "@agent-docs/storage-sqlite";
    const docs = createAgentDocs({ storage: sqliteStorage(${JSON.stringify(path)}) });
    for (const user of ${JSON.stringify(erased)}) await docs.eraseUser(user);`);
  expect(readableIn(path)).toEqual(kept);
});

it("empties the log once a reader that held it has gone, though the next rewrite must wait", async () => {
  const path = copy();
  const reader = opened(new DatabaseSync(path));
  const docs = opened(createAgentDocs({ storage: sqliteStorage(path) }));
  await docs.workspace("user0").documents.create({ title: "secret-user0- in the log" });
  reader.exec("begin; select count(*) from agent_docs_users");
  const before = schemaChanges(path);
  await docs.eraseUser("user0");
  await expect.poll(() => schemaChanges(path), { timeout: 20_000, interval: 200 }).toBeGreaterThan(before);
  await docs.workspace("user1").documents.create({ title: "Waits for the rewrite to end" });
  expect(readableIn(path)).toContain("user0");
  // With the clock stopped, the rest that follows a rewrite never ends.
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  scratch.defer(() => clock.mockRestore());
  reader.exec("commit");
  await expect.poll(() => readableIn(path), { timeout: 20_000, interval: 200 }).not.toContain("user0");
});

it.each([
  ["node:sqlite", DatabaseSync],
  ["better-sqlite3", Database],
])(
  "leaves no text on a host's %s handle, and the host's rows, rowids and triggers as they were",
  async (_, Handle) => {
    const path = copy();
    const handle = opened(new Handle(path));
    handle.exec(`
    create table stars (user_id, id, position, foreign key (user_id, id, position) references agent_docs_chunks on delete cascade);
    insert into stars (rowid, user_id, id, position) values (7, 'user1', 'other', '1');
    create table added (id);
    create trigger note after insert on agent_docs_documents begin insert into added values (new.id); end`);
    await (await eraseHalf(handle)).close();
    expect(readableIn(path)).toEqual(kept);
    await opened(createAgentDocs({ storage: sqliteStorage(handle) }))
      .workspace("u")
      .documents.create({ id: "new", title: "New" });
    const checks = [
      "select rowid from stars",
      "select group_concat(id) from added",
      "pragma foreign_keys",
      "pragma integrity_check",
    ];
    expect(checks.map((sql) => valueIn(handle, sql))).toEqual([7, "new", 1, "ok"]);
  },
);

it("zeroes at once the pages that earlier edits freed", async () => {
  const path = scratch.path();
  const { documents } = opened(createAgentDocs({ storage: sqliteStorage(path) })).workspace("u");
  const { id } = await documents.create({ title: "A", content: "A secret-user0-\n\n".repeat(20_000) });
  await documents.update(id, { content: "Short" });
  await documents.purge(id);
  expect(readableIn(path)).toEqual([]);
});
