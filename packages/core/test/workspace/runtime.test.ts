import { AgentDocsError, createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { type TableName, tables } from "@agent-docs/core/adapter";
import { expect, it, vi } from "vitest";
import { failsWith } from "./harness.ts";

it("refuses a missing user id or storage, and a limit that it does not know", () => {
  const storage = inMemoryStorage();
  for (const userId of ["", undefined, 7])
    expect(() => createAgentDocs({ storage }).workspace(userId as never)).toThrow(/userId/);
  expect(() => createAgentDocs({} as never)).toThrow(/needs a storage/);
  expect(() => createAgentDocs({ storage, limits: { size: 1 } as never })).toThrow(AgentDocsError);
});

it("reports whatever a storage throws as storage_failed, and goes on", async () => {
  const storage = inMemoryStorage();
  vi.spyOn(storage, "commit").mockRejectedValueOnce(new Error("disk on fire"));
  const { documents } = createAgentDocs({ storage }).workspace("u");
  await failsWith(documents.create({ title: "A" }), "storage_failed", /disk on fire/);
  await documents.create({ title: "B" });
  expect((await documents.list()).items).toMatchObject([{ title: "B" }]);
});

it("hides races between instances from callers", async () => {
  const storage = inMemoryStorage();
  const writers = [1, 2, 3, 4].map(() => createAgentDocs({ storage }).workspace("u").documents);
  await writers[0].create({ id: "d", title: "T" });
  const edits = Array.from({ length: 80 }, (_, index) =>
    writers[index % 4].edit("d", [{ op: "insertAfter", ref: "@end", content: `P${index}` }]),
  );
  await Promise.all(edits);
  expect(new Set((await writers[0].nodes("d")).map((node) => node.markdown)).size).toBe(80);
});

it("a listener hears the write that follows `subscribe`, and cannot fail it", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("u");
  const heard = vi.fn();
  workspace.subscribe(() => {
    throw new Error("bad listener");
  });
  workspace.subscribe(heard);
  await workspace.documents.create({ title: "T" });
  expect(heard).toHaveBeenCalledOnce();
  expect(logged).toHaveBeenCalledOnce();
  logged.mockRestore();
});

it("lets queued writes land before it closes, and refuses later calls", async () => {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const { documents } = docs.workspace("u");
  const queued = documents.create({ title: "T" });
  await docs.close();
  expect((await queued).version).toBe(1);
  await failsWith(documents.list(), "storage_failed", /closed/);
});

it.each(["purge", "eraseUser"])("%s leaves none of the text in any table", async (how) => {
  const storage = inMemoryStorage();
  const docs = createAgentDocs({ storage });
  const { documents, proposals, shares, search } = docs.workspace("u");
  await documents.create({ id: "parent", title: "Parent" });
  await documents.create({
    id: "d",
    parentId: "parent",
    title: "zebra",
    content: "zebra\n",
    tags: ["zebra"],
  });
  for (const size of [40_000, 40_001, 1])
    await documents.update("d", { content: `${size} ${"zebra ".repeat(size)}` });
  await proposals.create("d", [{ op: "insertAfter", ref: "@end", content: "zebra" }]);
  await proposals.create("parent", { delete: true });
  const { token } = await shares.create("d");
  await search("zebra");
  const dump = async () => {
    const queries = Object.keys(tables).map((table) => ({ table: table as TableName, prefix: [] }));
    return JSON.stringify([await storage.read("u", queries), await storage.read("", queries)]);
  };
  expect(await dump()).toContain("zebra");

  await (how === "purge" ? documents.purge("d") : docs.eraseUser("u"));
  expect(await dump()).not.toMatch(new RegExp(`zebra|${token}`));
});

it("a writer in a loop does not shut out a slower one that writes elsewhere", async () => {
  const storage = inMemoryStorage();
  const turns = async (count: number) => {
    for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
  };
  const connect = (delayOf: (queries: number) => number) =>
    createAgentDocs({
      storage: {
        ...storage,
        async read(userId, queries) {
          const result = await storage.read(userId, queries);
          await turns(delayOf(queries.length));
          return result;
        },
      },
    }).workspace("u").documents;
  const [quick, slow] = [connect(() => 1), connect((queries) => queries * 10)];

  let landed = false;
  const slowWrite = slow.create({ title: "Slow" }).then(() => {
    landed = true;
  });
  for (let count = 0; count < 50_000 && !landed; count++) await quick.create({ title: "Quick" });
  expect(landed).toBe(true);
  await slowWrite;
});

it("makes the next edit of a burst with no read", async () => {
  const storage = inMemoryStorage();
  const { documents } = createAgentDocs({ storage }).workspace("u");
  await documents.create({ id: "d", title: "T", content: "one\n" });
  await documents.edit("d", [{ op: "update", ref: 1, content: "two" }]);
  const read = vi.spyOn(storage, "read");
  await documents.edit("d", [{ op: "update", ref: 1, content: "three" }]);
  expect(read).not.toHaveBeenCalled();
  expect((await documents.get("d")).content).toBe("three\n");
});

it("never answers from a document that another instance has changed since", async () => {
  const storage = inMemoryStorage();
  const [mine, theirs] = [1, 2].map(() => createAgentDocs({ storage }).workspace("u").documents);
  await mine.create({ id: "d", title: "T", content: "one\n" });
  const set = (documents, content) => documents.edit("d", [{ op: "update", ref: 1, content }]);
  const overtaken = async () => {
    await set(mine, "mine");
    await set(theirs, "theirs");
  };

  await overtaken();
  expect((await set(mine, "mine")).changes).toMatchObject([{ before: "theirs" }]);
  await overtaken();
  await mine.edit("d", [{ op: "replaceText", find: "theirs", content: "ours" }]);
  await overtaken();
  await failsWith(mine.edit("d", [{ op: "replaceText", find: "mine", content: "ours" }]), "no_match");
  await set(mine, "mine");
  await mine.delete("d");
  await failsWith(set(mine, "again"), "not_found");
});
