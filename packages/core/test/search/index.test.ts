import { sqliteStorage } from "@agent-docs/storage-sqlite";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { slotsPerPage } from "../../src/search/index/postings.ts";
import { databasePath, inAnHour, passTwoHours } from "../memory/support.ts";
import { failsWith, paragraphs, refsOf } from "../workspace/harness.ts";
import { indexTables, open } from "./support.ts";

describe("the index", () => {
  it("follows superseding, deleting and restoring", async () => {
    const { memory, documents, snippets } = open();
    const { id } = await memory.remember({ key: "editor", content: "uses Vim" });
    expect(await snippets("vim")).toEqual(["uses Vim"]);
    await memory.remember({ key: "editor", content: "uses Helix" });
    expect(await snippets("vim")).toEqual([]);
    await documents.delete(id);
    expect(await snippets("helix")).toEqual([]);
    await documents.restore(id);
    expect(await snippets("helix")).toEqual(["uses Helix"]);
  });

  it("drops a memory when it expires, and takes it back if it is renewed", async () => {
    const { memory, documents, snippets } = open();
    const { id } = await memory.remember({ content: "Gate code 4411", expiresAt: inAnHour() });
    expect(await snippets("gate")).toHaveLength(1);
    passTwoHours();
    expect(await snippets("gate")).toEqual([]);
    await documents.update(id, { expiresAt: null });
    expect(await snippets("gate")).toHaveLength(1);
  });

  it("costs a write nothing, and an edit only its own chunk and passage", async () => {
    const { documents, workspace, search, watch } = open();
    const { id } = await documents.create({ title: "Big", content: paragraphs(600) });
    await search("paragraph");
    const ref = (await refsOf(workspace, id))[300];
    const write = await watch(() => documents.edit(id, [{ op: "update", ref, content: "Quince jam" }]));
    expect(indexTables.flatMap(write.put)).toEqual([]);

    const first = await watch(async () => expect(await search("quince")).toHaveLength(1));
    expect(first.commits.map((commit) => commit.kind)).toEqual(["derived"]);
    expect(first.put("searchPassages")).toHaveLength(1);
    expect(new Set(first.read("chunks").map((chunk) => chunk.position)).size).toBe(1);
    expect((await watch(() => search("quince"))).commits).toEqual([]);
  });

  it("is shared between connections, and read only where the query points", async () => {
    const path = databasePath();
    const writer = open({ storage: sqliteStorage(path) });
    await writer.rememberAll(["下周三提交预算报告", "Lunch is at noon", "The printer is broken"]);
    await writer.search("lunch");
    const reader = open({ storage: sqliteStorage(path) });
    const first = await reader.watch(async () =>
      expect(await reader.snippets("预算")).toEqual(["下周三提交预算报告"]),
    );
    expect([first.commits.length, first.read("chunks").length]).toEqual([0, 1]);
    await writer.rememberAll(["Lunch moved"]);
    const both = await Promise.all([reader.search("lunch"), writer.search("lunch"), reader.search("lunch")]);
    expect(both.map((hits) => hits.length)).toEqual([2, 2, 2]);
  });

  it("catches up in several commits, and goes on after one fails", async () => {
    const { documents, search, storage, watch, indexRows } = open();
    await documents.create({ title: "Big", content: `${paragraphs(7000)}\nThe last quince\n` });
    const commit = storage.commit.bind(storage);
    let commits = 0;
    storage.commit = (...input) =>
      ++commits === 2 ? Promise.reject(new Error("disk full")) : commit(...input);
    await failsWith(search("quince"), "storage_failed");
    const rest = await watch(async () => expect(await search("quince")).toHaveLength(1));
    expect(rest.commits.length).toBeGreaterThan(1);
    expect(rest.put("searchPassages").length).toBeLessThan(5000);
    expect(await indexRows("searchPassages")).toHaveLength(7002);
  });

  it("follows a session across two pages", async () => {
    const { documents, rememberAll, snippets } = open();
    await rememberAll(Array.from({ length: slotsPerPage - 1 }, (_, index) => `Crate ${index}`));
    const turns = ["Ana: Which harbour?", "Bo: Hang on", "Bo: Porto"];
    const ids = await rememberAll(turns, { sessionId: "s" });
    expect(await snippets("harbour")).toEqual(turns);
    await documents.purge(ids[1]);
    expect(await snippets("harbour")).toEqual([turns[0], turns[2]]);
    expect(await snippets("crate", { limit: 2 })).toEqual([
      `Crate ${slotsPerPage - 2}`,
      `Crate ${slotsPerPage - 3}`,
    ]);
  });

  it("takes smaller batches while another connection keeps writing", async () => {
    const { documents, search, storage } = open();
    await documents.create({ title: "Big", content: `${paragraphs(600)}\nThe last quince\n` });
    const commit = storage.commit.bind(storage);
    // The rival comes first whenever a batch is long.
    storage.commit = async (userId, seq, writes) => {
      const isLong = writes.operations.some(
        ({ table, rows }) => table === "searchPassages" && rows?.length > 200,
      );
      if (isLong) await commit(userId, seq, { kind: "content", operations: [] });
      return commit(userId, seq, writes);
    };
    expect(await search("quince")).toHaveLength(1);
  });

  it("holds nothing of what was purged or erased", async () => {
    const { docs, documents, rememberAll, search, indexRows } = open();
    const fill = async () => {
      const ids = await rememberAll(["Ana: my secret?", "Bo: it is safe"], { sessionId: "s" });
      ids.push((await documents.create({ title: "Secret", content: "## Secret\n\nA secret\n" })).id);
      expect(await search("secret")).not.toEqual([]);
      return ids;
    };
    const left = async () =>
      (await Promise.all(indexTables.filter((table) => table !== "searchState").map(indexRows))).flat();
    const ids = await fill();
    await documents.delete(ids[0]);
    await documents.update(ids[2], { content: "Changed since it was indexed" });
    for (const id of ids) await documents.purge(id);
    expect(await left()).toEqual([]);
    await fill();
    await docs.eraseUser("ada");
    expect(await left()).toEqual([]);
    await fill();
  });
});

describe("an index kept up through any changes", () => {
  const words = ["amber", "birch", "cedar", "预算", "报告", "c++", "it", "why?", "Ana:"];
  const text = fc
    .array(fc.constantFrom(...words), { minLength: 1, maxLength: 4 })
    .map((list) => list.join(" "));
  // Long blocks make the documents span chunks.
  const block = fc
    .tuple(fc.constantFrom("", "## ", "- ", "- one\n  - ", `${"padding ".repeat(700)}`), text)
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

  it("answers as one built afresh, on another storage", () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
        const kept = open();
        for (const each of steps) {
          await perform(kept, each);
          if (each.searches) await kept.search("amber");
        }
        const rebuilt = open({ storage: sqliteStorage(":memory:") });
        await rebuilt.import(await kept.export());
        expect(await answers(kept)).toEqual(await answers(rebuilt));

        const bytes = async ({ indexRows }, table) =>
          (await indexRows(table)).reduce((sum, row) => sum + row.entries.length, 0);
        for (const table of ["searchPostings", "searchSessions"])
          expect(await bytes(kept, table)).toBe(await bytes(rebuilt, table));
      }),
      { seed: 4, numRuns: 25 },
    ));
});
