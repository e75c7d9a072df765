import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs } from "@agent-docs/core";
import { tables } from "@agent-docs/core/adapter";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import Database from "better-sqlite3";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";
import { runScript } from "../../../test/support/scripts.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

function opened(resource) {
  scratch.defer(() => resource.close());
  return resource;
}

function open(source, options) {
  const docs = opened(createAgentDocs({ storage: sqliteStorage(source, options) }));
  return { docs, ...docs.workspace("u") };
}

const valueIn = (handle, sql) => Object.values(handle.prepare(sql).get())[0];
const failure = (message) => ({ code: "storage_failed", message: expect.stringMatching(message) });

describe.each([
  ["node:sqlite", (path) => opened(new DatabaseSync(path))],
  ["better-sqlite3", (path) => opened(new Database(path))],
])("a host's %s handle", (_, connect) => {
  it("keeps the host's tables and user_version, and stays open", async () => {
    const handle = connect(scratch.path());
    handle.exec("create table documents (id); insert into documents values (7); pragma user_version = 42");
    const { docs, documents } = open(handle);
    await documents.create({ title: "A" });
    await docs.eraseUser("u");
    await docs.close();
    expect([valueIn(handle, "select id from documents"), valueIn(handle, "pragma user_version")]).toEqual([
      7, 42,
    ]);
    expect(
      valueIn(handle, "select group_concat(name) from sqlite_schema where name not like '%agent_docs_%'"),
    ).toBe("documents");
  });

  it("is in WAL mode and syncs fully, also after an index write", async () => {
    const handle = connect(scratch.path());
    await opened(sqliteStorage(handle)).commit("u", 0, { kind: "derived", operations: [] });
    expect([valueIn(handle, "pragma journal_mode"), valueIn(handle, "pragma synchronous")]).toEqual([
      "wal",
      2,
    ]);
  });

  it("refuses to write inside the host's transaction, and leaves that open", async () => {
    const handle = connect(scratch.path());
    const { documents } = open(handle);
    await documents.create({ title: "A" });
    handle.exec("begin; create table mine (id)");
    await expect(documents.create({ title: "B" })).rejects.toMatchObject(failure(/within a transaction/));
    expect((await documents.list()).total).toBe(1);
    handle.exec("commit; select * from mine");
    await documents.create({ title: "B" });
  });

  it("waits for another connection's lock with the event loop free, up to the timeout", async () => {
    const path = scratch.path();
    const [holder, handle] = [connect(path), connect(path)];
    handle.exec("pragma busy_timeout = 0");
    holder.exec("begin exclusive");
    await expect(open(handle, { busyTimeout: 20 }).documents.list()).rejects.toMatchObject(failure(/locked/));
    const { documents } = open(handle);
    for (const title of ["while migrating", "while committing"]) {
      const creating = documents.create({ title });
      await sleep(30);
      holder.exec("commit");
      await creating;
      holder.exec("begin immediate");
    }
    expect((await documents.list()).total).toBe(2);
  });

  it("writes nothing of a commit that fails halfway", async () => {
    const handle = connect(scratch.path());
    const { documents } = open(handle);
    const { id } = await documents.create({ title: "A", content: "Old\n" });
    handle.exec(
      "create trigger refuse before insert on agent_docs_versions begin select raise(fail, 'no'); end",
    );
    await expect(documents.update(id, { content: "New\n" })).rejects.toMatchObject(failure(/no/));
    expect(await documents.get(id)).toMatchObject({ version: 1, content: "Old\n" });
  });

  it("shows each document's whole text in a view", async () => {
    const handle = connect(scratch.path());
    const { documents } = open(handle);
    const { id } = await documents.create({
      title: "A",
      content: `\uFEFF\n${"段落 text\r\n\r\n".repeat(3000)}`,
    });
    await documents.edit(id, [{ op: "insertAfter", ref: "5", content: "Inserted\n\n".repeat(3000) }]);
    await documents.create({ title: "Empty" });
    const texts = handle
      .prepare("select content from agent_docs_texts where user_id = 'u' order by title")
      .all();
    expect(texts.map((row) => row.content)).toEqual([(await documents.get(id)).content, ""]);
  });
});

it("answers every lookup and range from its index, with no sort", async () => {
  const handle = opened(new DatabaseSync(":memory:"));
  const prepare = vi.fn((sql) => handle.prepare(sql));
  const storage = sqliteStorage({ prepare, exec: (sql) => handle.exec(sql) });
  await storage.read("u", []);
  for (const [table, { key, indexes }] of Object.entries(tables)) {
    for (const [index, columns] of [[undefined, key], ...Object.entries(indexes)]) {
      for (const query of [
        { keys: [columns.map(() => 0)] },
        { prefix: columns.slice(1).map(() => 0), from: 0, reverse: true, limit: 1 },
      ]) {
        await storage.read("u", [{ table, index, ...query }]);
        const plan = handle
          .prepare(`explain query plan ${prepare.mock.lastCall[0]}`)
          .all()
          .map((step) => step.detail);
        expect(plan.join().match(/[=>]\?/g), plan.join()).toHaveLength(columns.length + 1);
        expect(plan.join()).not.toContain("TEMP B-TREE");
      }
    }
  }
});

describe("commits that wait together", () => {
  const tagging = (tag) => ({
    kind: "content",
    operations: [{ op: "put", table: "tags", rows: [{ tag, documentId: "" }] }],
  });

  it("share a transaction, in which one that is stale or fails leaves the others whole", async () => {
    const handle = opened(new DatabaseSync(scratch.path()));
    let transactions = 0;
    const prepare = (sql) =>
      sql === "commit" ? { run: () => handle.exec(sql) ?? transactions++ } : handle.prepare(sql);
    const storage = opened(sqliteStorage({ prepare, exec: (sql) => handle.exec(sql) }));
    await storage.read("a", []);
    transactions = 0;
    vi.useFakeTimers({ toFake: ["performance"] });
    scratch.defer(() => vi.useRealTimers());
    const arrivals = [
      ["a", 0],
      ["b", 0],
      ["a", 0],
      ["a", 1],
    ].map(async ([user, seq]) => {
      await setImmediate();
      return storage.commit(user, seq, tagging(`${user}${seq}`));
    });
    expect([await Promise.all(arrivals), transactions]).toEqual([[1, 1, "stale", 2], 1]);
    const settled = await Promise.allSettled(
      ["c", null, "d"].map((tag) => storage.commit("c", null, tagging(tag))),
    );
    expect(settled.map(({ value, reason }) => value ?? reason.message)).toEqual([
      1,
      expect.stringMatching(/NOT NULL/),
      2,
    ]);
    expect(valueIn(handle, "select group_concat(tag) from agent_docs_tags")).toBe("a0,a1,b0,c,d");
  });

  it("land before the storage closes", async () => {
    const storage = sqliteStorage(scratch.path());
    expect(await Promise.all([storage.commit("u", 0, tagging("a")), storage.close()])).toEqual([
      1,
      undefined,
    ]);
  });
});

it("wakes an idle subscriber as soon as another connection writes", async () => {
  const path = scratch.path();
  const [listener, writer] = [opened(sqliteStorage(path)), opened(sqliteStorage(path))];
  await writer.read("u", []);
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
  scratch.defer(() => vi.useRealTimers());
  const wake = vi.fn();
  listener.watch("u", wake);
  await vi.advanceTimersByTimeAsync(61_000);
  wake.mockClear();
  await writer.commit("u", null, { kind: "content", operations: [] });
  await sleep(200);
  await vi.advanceTimersByTimeAsync(50);
  expect(wake).toHaveBeenCalledOnce();
});

describe("a database from a newer release", () => {
  it("is refused, and not a byte of it changes", async () => {
    const path = scratch.path();
    opened(new DatabaseSync(path)).exec(
      "create table agent_docs_formats (format); insert into agent_docs_formats values (99)",
    );
    const before = readFileSync(path);
    const { documents } = open(path);
    await expect(documents.list()).rejects.toMatchObject(failure(/format 99, from a newer release/));
    await expect(documents.create({ title: "A" })).rejects.toMatchObject(failure(/format 99/));
    expect(readFileSync(path).equals(before)).toBe(true);
    expect(existsSync(`${path}-wal`)).toBe(false);
  });

  it("takes no more writes from a process that was already running", async () => {
    const path = scratch.path();
    const { documents } = open(path);
    await documents.create({ title: "A" });
    opened(new DatabaseSync(path)).exec("insert into agent_docs_formats values (99)");
    await expect(documents.create({ title: "B" })).rejects.toMatchObject(failure(/format 99/));
  });
});

describe("what cannot be opened", () => {
  it.each([undefined, null, "", {}])("refuses %j at once", (source) => {
    expect(() => sqliteStorage(source)).toThrow(/needs a file's path/);
  });

  it.each([{ pollInterval: Number.NaN }, { busyTimeout: -1 }, { vacuumLimit: "1 GB" }])(
    "refuses the options %o at once",
    (options) => expect(() => sqliteStorage("agent.db", options)).toThrow(/must be a number, 0 or more/),
  );

  it("says what to do on a Node without node:sqlite, where a handle still works", async () => {
    const builtin = vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
    scratch.defer(() => builtin.mockRestore());
    expect(() => sqliteStorage("agent.db")).toThrow(
      /Use Node 22.22.3 or 24.15 and later, or pass a handle from better-sqlite3/,
    );
    expect(await open(opened(new Database(":memory:"))).documents.tree()).toEqual([]);
  });

  it("names a missing folder, a file that is no database, and UTF-16", async () => {
    await expect(open(scratch.path("no/agent.db")).documents.list()).rejects.toMatchObject(
      failure(/no.agent.db; its folder/),
    );
    const notes = scratch.path("notes.md");
    writeFileSync(notes, "# Notes\n");
    await expect(open(notes).documents.list()).rejects.toMatchObject(failure(/not a database/));
    expect(readFileSync(notes, "utf8")).toBe("# Notes\n");
    const wide = opened(new DatabaseSync(":memory:"));
    wide.exec("pragma encoding = 'UTF-16le'; create table mine (id)");
    await expect(open(wide).documents.list()).rejects.toMatchObject(failure(/UTF-16/));
  });
});

describe("a SQLite that can corrupt a file", () => {
  function claiming(version, path) {
    const handle = opened(new DatabaseSync(path));
    handle.function("sqlite_version", () => version);
    return handle;
  }

  it.each(["3.43.2", "3.44.5", "3.49.9", "3.50.4", "3.51.2"])(
    "is refused, with nothing written: %s",
    async (version) => {
      const path = scratch.path();
      await expect(open(claiming(version, path)).documents.list()).rejects.toMatchObject(
        failure(`SQLite ${version} .* needs 3.51.3`),
      );
      expect(readFileSync(path)).toHaveLength(0);
    },
  );

  it.each([["3.44.6"], ["3.50.7"], ["3.51.3"], ["3.53.0"], ["3.50.4", ":memory:"]])(
    "is told from one that cannot: %s",
    async (version, path = scratch.path()) => {
      expect((await open(claiming(version, path)).documents.list()).items).toEqual([]);
    },
  );
});

it("hears another process, whose own subscription does not keep it alive", async () => {
  const path = scratch.path();
  const events = [];
  const { subscribe } = open(path);
  await new Promise((onReady) => subscribe((event) => events.push(event.type), { onReady }));
  await runScript(`
    import { createAgentDocs } from "@agent-docs/core";
    import { sqliteStorage } from "@agent-docs/storage-sqlite";
    const workspace = createAgentDocs({ storage: sqliteStorage(${JSON.stringify(path)}) }).workspace("u");
    workspace.subscribe(() => {});
    await workspace.documents.create({ title: "A" });`);
  await expect.poll(() => events, { timeout: 10_000 }).toEqual(["document.created"]);
});
