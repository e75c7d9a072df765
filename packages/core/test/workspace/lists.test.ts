import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { afterAll, beforeAll, expect, it, vi } from "vitest";

const storage = inMemoryStorage();
let rowsRead = 0;
const docs = createAgentDocs({
  storage: {
    ...storage,
    async read(userId, queries) {
      const answer = await storage.read(userId, queries);
      for (const [at, rows] of answer.results.entries())
        rowsRead += queries[at].count ? rows[0].count : rows.length;
      return answer;
    },
  },
});
const { documents, memory, history, activity } = docs.workspace("u", { scope: "mine" });
const inside = docs.workspace("u", { scope: "mine", under: "big" });
const note = (id, parentId, tags = ["all"]) => ({ id, parentId, title: id, tags });
const notes = (name, count, parentId, tags?) =>
  Array.from({ length: count }, (_, index) => note(`${name}${index}`, parentId, tags));

beforeAll(async () => {
  await documents.createAll([note("big"), note("small"), ...notes("s", 5, "small")]);
  // A larger commit would start indexing in the background, whose reads would be counted.
  for (const name of ["a", "b", "e"]) await documents.createAll(notes(name, 350, "big"));
});
afterAll(() => docs.close());

const readTallies = async () => (await storage.read("u", [{ table: "tallies", prefix: [] }])).results[0];
/** Tallies are saved in the background. */
const settle = () => expect.poll(readTallies, { interval: 1, timeout: 20_000 }).toHaveLength(lists.length);
const lists = [
  (paging) => documents.list(paging),
  (paging) => documents.list({ tag: "all", ...paging }),
  (paging) => inside.documents.list(paging),
  (paging) => inside.documents.list({ tag: "all", ...paging }),
  (paging) => activity.list(paging),
  (paging) => inside.activity.list(paging),
];

it("reads about a page of a long list, or of a small subtree's, after each kind of write", async () => {
  const small = docs.workspace("u", { under: "small" });
  const all = [...lists, () => small.documents.list(), () => small.activity.list()];
  for (const list of all) await list({});
  await settle();
  await documents.create(note("new", "big"));
  await documents.update("a0", { tags: ["other"] });
  await documents.update("a1", { content: "Text" });
  for (const list of all) {
    rowsRead = 0;
    await list({});
    expect(rowsRead, String(list)).toBeLessThan(100);
  }
});

it("gives the same pages and totals from tallies as from counting", async () => {
  const writes = [
    async () => {
      await documents.update("a0", { tags: ["all"] });
      await documents.update("a2", { tags: ["ALL"] });
      for (const id of ["a2", "a3"]) await documents.delete(id);
      await memory.remember({ content: "Mine", tags: ["all"] });
      await docs.workspace("u", { scope: "theirs" }).memory.remember({ content: "Theirs", tags: ["all"] });
    },
    async () => {
      await documents.createAll([note("c", "big"), note("d", "c"), ...notes("outside", 60, "small", [])]);
      await documents.update("d", { tags: [] });
    },
    () => history.prune({ before: "2999-01-01", documentId: "d" }),
    () => documents.restore("a3"),
    () => documents.move("c", { parentId: "small" }),
    () => documents.purge("a1"),
    () => documents.create(note("a1", "big")),
  ];
  const readLists = () => Promise.all(lists.map((list) => list({ page: 2, pageSize: 3 })));
  for (const write of writes) {
    await write();
    const tallied = await readLists();
    await settle();
    const rows = await readTallies();
    const commit = (operation) => storage.commit("u", null, { kind: "derived", operations: [operation] });
    await commit({ op: "delete", table: "tallies", keys: [[]] });
    expect(tallied, String(write)).toEqual(await readLists());
    await settle();
    await commit({ op: "put", table: "tallies", rows });
  }
});

it("finds a keyword in titles and bodies, however the list is narrowed", async () => {
  await documents.update("a5", { content: "A Needle" });
  await documents.update("s0", { title: "needles" });
  await memory.remember({ title: "Sewing", content: "Has a NEEDLE", tags: ["all"] });
  const titles = async (workspace, input) =>
    (await workspace.documents.list({ keyword: "needle", ...input })).items.map(({ title }) => title).join();
  expect(await titles({ documents }, {})).toBe("Sewing,needles,a5");
  expect(await titles({ documents }, { tag: "all", type: "document" })).toBe("needles,a5");
  expect(await titles({ documents }, { type: "memory" })).toBe("Sewing");
  expect(await titles(inside, {})).toBe("Sewing,a5");
  expect(await titles(docs.workspace("u", { under: "small" }), {})).toBe("needles");
  await documents.update("s1", { content: `${"Too long to fetch. ".repeat(30_000)}needle` });
  expect(await titles(docs.workspace("u", { under: "small" }), {})).toBe("s1,needles");
});

it("pages through a tag's memories once each when one commit changed them all", async () => {
  const { memory } = docs.workspace("rewritten");
  const write = (content) =>
    memory.rememberAll(
      Array.from({ length: 1000 }, (_, key) => ({ key: `k${key}`, content, tags: ["all"] })),
    );
  await write("Old");
  await write("New");
  await memory.list({ tag: "all" });
  await expect
    .poll(async () => (await storage.read("rewritten", [{ table: "tallies", prefix: [] }])).results[0])
    .toHaveLength(1);
  const pages = await Promise.all(
    [1, 2, 3, 4, 5].map((page) => memory.list({ tag: "all", page, pageSize: 200 })),
  );
  expect(new Set(pages.flatMap(({ items }) => items.map(({ id }) => id))).size).toBe(1000);
});

it("saves no tally that was counted before an erasure", async () => {
  const commit = async (...input) => {
    await docs.eraseUser("erased");
    return storage.commit(...input);
  };
  const slow = createAgentDocs({ storage: { ...storage, commit, close: async () => {} } });
  await docs.workspace("erased").documents.createAll(notes("n", 1000, null));
  expect((await slow.workspace("erased").documents.list()).total).toBe(1000);
  await slow.close();
  expect((await storage.read("erased", [{ table: "tallies", prefix: [] }])).results).toEqual([[]]);
});

it("saves one tally for a burst of calls, and another if that save hangs", async () => {
  let saves = 0;
  const counted = Promise.withResolvers();
  const commit = async (...input) => {
    saves++;
    await counted.promise;
    return storage.commit(...input);
  };
  const slow = createAgentDocs({ storage: { ...storage, commit, close: async () => {} } });
  await docs.workspace("burst").documents.createAll(notes("n", 1000, null));
  for (let call = 0; call < 5; call++) await slow.workspace("burst").documents.list();
  vi.setSystemTime(Date.now() + 60_000);
  await slow.workspace("burst").documents.list();
  vi.useRealTimers();
  counted.resolve();
  await slow.close();
  expect(saves).toBe(2);
});
