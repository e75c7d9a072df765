import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import * as fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { countRoundTrips } from "../../../../test/support/round-trips.ts";
import { slotsPerPage } from "../../src/search/rank/postings.ts";
import { databasePath, inAnHour, passHours } from "../memory/support.ts";
import { failsWith, paragraphs, refsOf } from "../workspace/harness.ts";
import { indexTables, open } from "./support.ts";

const crates = (count) => Array.from({ length: count }, (_, index) => ({ content: `Crate ${index}` }));
const bind = (storage) =>
  Object.fromEntries(["read", "commit", "watch", "close"].map((name) => [name, storage[name].bind(storage)]));

describe("the index", () => {
  it.each([false, true])(
    "follows superseding, deleting and restoring (caught up each time: %s)",
    async (always) => {
      const { memory, documents, snippets, index } = open();
      const find = async (query) => {
        if (always) await index();
        return snippets(query);
      };
      const { id } = await memory.remember({ key: "editor", content: "uses Vim" });
      await index();
      await memory.remember({ key: "editor", content: "uses Helix" });
      expect(await find("vim")).toEqual([]);
      await documents.delete(id);
      expect(await find("helix")).toEqual([]);
      await documents.restore(id);
      expect(await find("helix")).toEqual(["uses Helix"]);
    },
  );

  it("drops a memory when it expires, and takes it back if it is renewed", async () => {
    const { memory, documents, snippets, index, indexRows } = open();
    const { id } = await memory.remember({ content: "Gate code 4411", expiresAt: inAnHour() });
    await index();
    expect(await snippets("gate")).toHaveLength(1);
    passHours(2);
    expect(await snippets("gate")).toEqual([]);
    await index();
    expect(await indexRows("searchPassages")).toEqual([]);
    await documents.update(id, { expiresAt: null });
    expect(await snippets("gate")).toHaveLength(1);
  });

  it("costs a write nothing, a search no commit, and an edit only its own chunk and passage", async () => {
    const { documents, workspace, search, watch, index } = open();
    const { id } = await documents.create({ title: "Big", content: paragraphs(600) });
    await index();
    const ref = (await refsOf(workspace, id))[300];
    const write = await watch(() => documents.edit(id, [{ op: "update", ref, content: "Quince jam" }]));
    expect(indexTables.flatMap(write.put)).toEqual([]);

    const first = await watch(async () => expect(await search("quince")).toHaveLength(1));
    expect(first.commits).toEqual([]);
    expect(new Set(first.read("chunks").map((chunk) => chunk.position)).size).toBe(1);
    const later = await watch(index);
    expect(later.commits.map((commit) => commit.kind)).toEqual(["derived"]);
    // The other is the title, which has the document's time.
    expect(later.put("searchPassages").filter((row) => row.part !== "")).toHaveLength(1);
  });

  it("catches up by itself soon after a search", async () => {
    const storage = inMemoryStorage();
    const docs = createAgentDocs({ storage });
    await docs.workspace("ada").memory.rememberAll(crates(40));
    await docs.workspace("ada").search("crate");
    const count = async () =>
      (await storage.read("ada", [{ table: "searchPassages", prefix: [] }])).results[0].length;
    await vi.waitFor(async () => expect(await count()).toBe(40), 5000);
  });

  it.each([
    ["none is indexed", 0, {}],
    ["half are indexed", 200, {}],
    ["all are indexed", 400, {}],
    ["it replaces an indexed one", 400, { key: "k" }],
  ])(
    "takes three round trips after a memory is written, on a new instance, when %s",
    async (_, indexed, fields) => {
      const storage = countRoundTrips();
      const before = open({ storage });
      await before.memory.remember({ key: "k", content: "Crate of plums" });
      await before.memory.rememberAll(crates(400).slice(0, indexed));
      if (indexed > 0) await before.index();
      await before.memory.rememberAll(crates(400).slice(indexed));
      for (const query of [
        "quinces",
        "crate quinces",
        "which crate has the quinces or other fruit in it now?",
      ]) {
        const { memory, snippets } = open({ storage });
        await memory.remember({ content: "Crate of quinces", ...fields });
        const { trips, log } = await storage.count(async () =>
          expect((await snippets(query))[0]).toBe("Crate of quinces"),
        );
        expect(trips, log).toBeLessThanOrEqual(3);
      }
    },
  );

  it.each([
    ["a new memory", {}, ["Crate of plums", "Crate of quinces"], 3],
    ["one that replaces another", { key: "k" }, ["Crate of quinces"], 5],
    ["one that replaces what is not found", { key: "other" }, ["Crate of plums", "Crate of quinces"], 5],
  ])(
    "starts again only if it must when it catches up under a search, after %s",
    async (_, fields, found, trips) => {
      const inner = inMemoryStorage();
      const rival = open({ storage: inner });
      await rival.memory.remember({ key: "k", content: "Crate of plums" });
      await rival.memory.remember({ key: "other", content: "A ladder" });
      await rival.index();
      await rival.memory.remember({ content: "Crate of quinces", ...fields });
      let reads = 0;
      const read = async (...input) => {
        if (++reads === 3) await rival.index();
        return inner.read(...input);
      };
      const hits = await open({ storage: { ...bind(inner), read } }).search("crate plums", {
        type: "memory",
      });
      expect([hits.map((hit) => hit.snippet), reads]).toEqual([found, trips]);
      expect(hits).toEqual(await rival.search("crate plums", { type: "memory" }));
    },
  );

  it("commits nothing for an exact search after an edit, whose hit is under the new heading", async () => {
    const { documents, search, watch, index } = open();
    const body = `## Jams\n\n${paragraphs(100)}\nQuince jam\n`;
    const { id } = await documents.create({ title: "Big", content: `# Old\n\n${body}` });
    await index();
    await documents.update(id, { content: `# New\n\n${body}` });
    const { commits } = await watch(async () =>
      expect(await search("nce j", { exact: true })).toMatchObject([{ path: ["New", "Jams"] }]),
    );
    expect(commits).toEqual([]);
  });

  it("reads no more, and commits nothing, while another process writes between its reads", async () => {
    const inner = inMemoryStorage();
    const rival = open({ storage: inner });
    await rival.memory.rememberAll(crates(50));
    await rival.index();
    let reads = 0;
    const read = async (...input) => {
      await rival.documents.create({ title: `Note ${reads++}` });
      return inner.read(...input);
    };
    const { search } = open({ storage: { ...bind(inner), read } });
    expect(await search("crate", { type: "memory" })).toHaveLength(10);
    expect(reads).toBe(3);
  });

  it("is shared between connections, and read only where the query points", async () => {
    const path = databasePath();
    const writer = open({ storage: sqliteStorage(path) });
    await writer.rememberAll(["下周三提交预算报告", "Lunch is at noon", "The printer is broken"]);
    await writer.index();
    const reader = open({ storage: sqliteStorage(path) });
    const first = await reader.watch(async () =>
      expect(await reader.snippets("预算")).toEqual(["下周三提交预算报告"]),
    );
    expect([first.commits.length, first.read("chunks").length]).toEqual([0, 1]);
    await writer.rememberAll(["Lunch moved"]);
    await Promise.all([reader.index(), writer.index()]);
    expect(await reader.search("lunch")).toHaveLength(2);
    expect(await reader.indexRows("searchPassages")).toHaveLength(4);
  });

  it("builds itself anew when it is of another version", async () => {
    const { documents, rememberAll, snippets, index, indexRows, storage } = open();
    await rememberAll(["A quince"]);
    await documents.create({ title: "Notes", content: "Quince jam" });
    await index();
    const shelves = (await indexRows("searchShelves")).map((row) => ({ ...row, version: 1 }));
    const junk = (await indexRows("searchPostings")).map((row) => ({ ...row, terms: "junk", page: 9 }));
    const operations = [
      { op: "put", table: "searchShelves", rows: shelves },
      { op: "put", table: "searchPostings", rows: junk },
    ];
    await storage.commit("ada", null, { kind: "derived", operations });
    expect((await snippets("quince")).toSorted()).toEqual(["A quince", "Quince jam"]);
    await index();
    expect(await snippets("quince")).toHaveLength(2);
    expect((await indexRows("searchPostings")).filter((row) => row.page === 9)).toEqual([]);
  });

  it("catches up in several commits, and goes on after one fails", async () => {
    const { documents, search, storage, watch, indexRows } = open();
    await documents.create({ title: "Big", content: `${paragraphs(4600)}\nThe last quince\n` });
    const commit = storage.commit.bind(storage);
    let commits = 0;
    storage.commit = (...input) =>
      ++commits === 2 ? Promise.reject(new Error("disk full")) : commit(...input);
    await failsWith(search("quince"), "storage_failed");
    const rest = await watch(async () => expect(await search("quince")).toHaveLength(1));
    expect(rest.commits.length).toBeGreaterThan(1);
    expect(rest.put("searchPassages").length).toBeLessThan(3600);
    expect(await indexRows("searchPassages")).toHaveLength(4602);
  });

  it("goes on in the middle of one large commit, and across pages", async () => {
    const { memory, snippets, indexRows } = open();
    await memory.rememberAll(crates(slotsPerPage + 600));
    expect(await snippets("crate", { limit: 2 })).toEqual([
      `Crate ${slotsPerPage + 599}`,
      `Crate ${slotsPerPage + 598}`,
    ]);
    expect(await indexRows("searchPassages")).toHaveLength(slotsPerPage + 600);
  });

  it("finds the one item of a very long list, whose items share passages", async () => {
    const { documents, search, index, indexRows } = open();
    const content = Array.from(
      { length: 6000 },
      (_, item) => `- ${item === 4321 ? "quince" : "plum"}\n`,
    ).join("");
    await documents.create({ title: "List", content });
    await index();
    expect(await search("quince")).toMatchObject([{ snippet: "- quince", whole: true }]);
    expect((await indexRows("searchPassages")).length).toBeLessThan(400);
  });

  const traces = async ({ indexRows }) =>
    (await Promise.all(indexTables.filter((table) => table !== "searchShelves").map(indexRows))).flat();

  it("holds nothing of what was purged, deleted for good or erased", async () => {
    const opened = open();
    const { docs, documents, conversations, rememberAll, index } = opened;
    const fill = async () => {
      const ids = await rememberAll(["Ana: my secret?", "Bo: it is safe"], { sessionId: "s" });
      ids.push((await documents.create({ title: "Secret", content: "## Secret\n\nA secret\n" })).id);
      await conversations.append("chat", [{ role: "user", text: "A secret" }]);
      await index();
      expect(await traces(opened)).not.toEqual([]);
      return ids;
    };
    const ids = await fill();
    await documents.delete(ids[0]);
    await documents.update(ids[2], { content: "Changed since it was indexed" });
    for (const id of ids) await documents.purge(id);
    await conversations.delete("chat");
    expect(await traces(opened)).toEqual([]);
    await fill();
    await docs.eraseUser("ada");
    expect(await traces(opened)).toEqual([]);

    const scoped = docs.workspace("ada", { scope: "team" });
    await scoped.memory.remember({ content: "A secret" });
    await scoped.conversations.append("chat", [{ role: "user", text: "A secret" }]);
    await index(scoped);
    await docs.eraseUser("ada", { scope: "team" });
    await index(scoped);
    expect(await traces(opened)).toEqual([]);
  });

  it.each(["derived", "erasure"])(
    "holds nothing of a purge that races it, when the %s commit is overtaken",
    async (kind) => {
      const inner = inMemoryStorage();
      const rival = open({ storage: inner });
      const [id] = await rival.rememberAll(["A secret"]);
      let overtake = kind === "derived" ? () => rival.documents.purge(id) : () => rival.index();
      const commit = async (userId, seq, writes) => {
        const run = writes.kind === kind ? overtake : undefined;
        if (run) overtake = undefined;
        await run?.();
        return inner.commit(userId, seq, writes);
      };
      const own = open({ storage: { ...bind(inner), commit } });
      await (kind === "derived" ? own.index() : own.documents.purge(id));
      expect(overtake).toBeUndefined();
      expect(await traces(own)).toEqual([]);
    },
  );
});

describe("an index kept up through any changes", () => {
  const words = ["amber", "birch", "cedar", "预算", "报告", "c++", "it", "why?", "Ana:"];
  const text = fc
    .array(fc.constantFrom(...words), { minLength: 1, maxLength: 4 })
    .map((list) => list.join(" "));
  // Long blocks make the documents span chunks.
  const block = fc
    .tuple(fc.constantFrom("", "## ", "- ", "- one\n  - ", "padding ".padStart(280, ",").repeat(20)), text)
    .map((parts) => parts.join(""));
  const step = fc.record({
    op: fc.constantFrom(
      "remember",
      "remember",
      "create",
      "update",
      "insertAfter",
      "remove",
      "rewrite",
      "rename",
      "delete",
      "restore",
      "purge",
    ),
    text,
    blocks: fc.array(block, { minLength: 1, maxLength: 8 }),
    pick: fc.nat(60),
    searches: fc.boolean(),
  });

  async function perform({ workspace, documents, memory }, { op, text, blocks, pick }) {
    const content = blocks.join("\n\n");
    if (op === "create") return documents.create({ title: text, content });
    if (op === "remember") {
      const key = [undefined, undefined, "k"][pick % 3];
      return memory.remember({
        content: text,
        key,
        sessionId: `s${pick % 2}`,
        at: `2024-05-0${1 + (pick % 5)}`,
      });
    }
    const { items } = await documents.list({ deleted: op === "restore" });
    const id = items[pick % items.length]?.id;
    if (!id) return;
    if (op === "rewrite") return documents.update(id, { content });
    if (op === "rename") return documents.update(id, { title: text });
    if (op === "delete" || op === "purge") return documents[op](id);
    if (op === "restore") return documents.restore(id).catch((error) => expect(error.code).toBe("conflict"));
    const refs = await refsOf(workspace, id);
    const ref = refs[pick % refs.length];
    if (ref) return documents.edit(id, [op === "remove" ? { op: "delete", ref } : { op, ref, content }]);
  }

  const answers = ({ search }) =>
    Promise.all(
      [...words, words.join(" "), "amber 2 May 2024"].map((query) => search(query, { limit: 200 })),
    );
  const unordered = (lists) => lists.map((hits) => hits.map((hit) => JSON.stringify(hit)).sort());

  it("answers the same before it catches up, after, and built afresh on another storage", () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
        const kept = open();
        for (const each of steps) {
          await perform(kept, each);
          if (each.searches) await kept.index();
        }
        const before = await answers(kept);
        await kept.index();
        expect(await answers(kept)).toEqual(before);

        const rebuilt = open({ storage: sqliteStorage(":memory:") });
        await rebuilt.import(await kept.export());
        await rebuilt.index();
        expect(unordered(await answers(rebuilt))).toEqual(unordered(before));
        const bytes = async ({ indexRows }) =>
          (await indexRows("searchPostings")).reduce((sum, row) => sum + row.postings.length, 0);
        expect(await bytes(kept)).toBe(await bytes(rebuilt));
      }),
      { seed: 4, numRuns: 12 },
    ));
});
