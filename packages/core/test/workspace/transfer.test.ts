import { inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it, onTestFinished } from "vitest";
import { failsWith, opener } from "./harness.ts";

const open = opener((docs, userId) => docs.workspace(userId));

async function collect(records) {
  const all = [];
  for await (const record of records) all.push(JSON.parse(JSON.stringify(record)));
  return all;
}

describe("whatever is stored can be restored", () => {
  it("a time past the year 9999, or before the year 0", async () => {
    const { workspace, memory, documents, shares, as } = open();
    const far = "9999-12-31T23:59:59-05:00";
    const { id } = await memory.remember({
      content: "fact",
      expiresAt: far,
      at: "0000-01-01T00:00:00+05:00",
    });
    await shares.create((await documents.create({ title: "T" })).id, { expiresAt: far });
    await as("bo").import(await workspace.export());
    expect(await as("bo").documents.get(id)).toEqual(await documents.get(id));
  });

  it("a document of format 1 with more nodes than a new one may have", async () => {
    const { workspace, documents, as } = open();
    await documents.create({ id: "d", title: "T" });
    const data = await workspace.export();
    const nodeIds = Array.from({ length: 250_002 }, (_, index) => index + 1);
    const content = "- a\n".repeat(nodeIds.length - 1);
    Object.assign(data.documents[0], { content, nodeIds, nextId: nodeIds.length + 1 });
    await as("bo").import({ ...data, format: 1 });
    expect((await as("bo").documents.get("d")).content === content).toBe(true);
    await failsWith(open({ limits: { nodes: 10 } }).workspace.import(data), "limit_exceeded", /nodes/);
  }, 30_000);

  it("text that now splits into other nodes, whose old refs then name nothing", async () => {
    const { workspace, documents, proposals, as } = open();
    await documents.create({ id: "d", title: "T", content: "a\n\nb\n\nc\n" });
    const { id } = await proposals.create("d", [{ op: "insertAfter", ref: 2, content: "x" }]);
    const data = await workspace.export();
    data.documents[0].nodeIds.pop();
    await as("bo").import(data);
    expect((await as("bo").documents.nodes("d")).map((node) => [node.id, node.markdown])).toEqual([
      [4, "a"],
      [5, "b"],
      [6, "c"],
    ]);
    expect((await as("bo").proposals.get(id)).changes[0].stale).toBe(true);
  });

  it("scopes, sources, half-decided proposals and a long history that was pruned", async () => {
    const { docs, workspace, documents, history, proposals, as } = open();
    const source = { messageId: "m1", quote: "I like tea" };
    const kim = docs.workspace("ada", { scope: "kim" });
    await kim.memory.remember({ key: "drink", content: "Likes tea", sessionId: "chat", source });
    await documents.create({ id: "d", title: "T" });
    const contentAt = (version) => `${String(version % 10).repeat(30_000)}\n\nend ${version}\n`;
    for (let version = 2; version <= 20; version++) {
      await documents.update("d", { content: contentAt(version) });
      if (version === 5) await history.prune({ before: "2999-01-01" });
    }
    const { id } = await proposals.create(
      "d",
      ["x", "y"].map((content) => ({ op: "insertAfter", ref: "@end", content })),
      { summary: "Two" },
    );
    await proposals.accept(id, { only: ["c2"], rest: "pending", amend: { c2: "z" } });

    const records = await collect(workspace.exportRecords());
    expect(records.filter(({ type }) => type === "history").length).toBeGreaterThan(1);
    const bo = as("bo");
    await bo.importRecords(records);
    expect(await bo.export()).toEqual(await workspace.export());
    expect(await bo.history.list("d")).toEqual(await history.list("d"));
    for (let version = 5; version <= 20; version++)
      expect((await bo.history.get("d", version)).content).toBe(contentAt(version));
    expect((await bo.memory.list()).total).toBe(0);
    expect(await docs.workspace("bo", { scope: "kim" }).memory.list()).toEqual(await kim.memory.list());
    await bo.proposals.accept(id);
    expect((await bo.documents.get("d")).content).toBe(`${contentAt(20)}\nx\n\nz\n`);
    await failsWith(docs.workspace("cy", { scope: "lee" }).importRecords(records), "forbidden");
  });
});

describe("a stream", () => {
  /** Enough text for the import to store some of it before its commit. */
  async function large() {
    const storage = inMemoryStorage();
    const opened = open({ storage });
    // Otherwise closing would wait for all of this to be indexed.
    onTestFinished(
      async () => void (await Promise.allSettled(["ada", "bo"].map((id) => opened.docs.eraseUser(id)))),
    );
    for (const id of "abcde")
      await opened.documents.create({ id, title: id, content: `${id.repeat(2_200_000)}\n` });
    const count = async (table) =>
      (await storage.read("bo", [{ table, prefix: [], count: true }])).results[0][0].count;
    const leftovers = async () =>
      (await count("chunks")) + (await count("versions")) + (await count("staged"));
    return {
      ...opened,
      bo: opened.as("bo"),
      records: await collect(opened.workspace.exportRecords()),
      count,
      leftovers,
    };
  }

  async function* interrupted(records, interrupt) {
    yield* records.slice(0, -1);
    await interrupt();
    yield records.at(-1);
  }

  it("shows nothing until its end, and then all", async () => {
    const { workspace, bo, records, count } = await large();
    await bo.importRecords(
      interrupted(records, async () => {
        expect(await count("staged")).toBeGreaterThan(0);
        expect((await bo.documents.list({ keyword: "aaa" })).total).toBe(0);
        expect((await bo.export()).documents).toEqual([]);
      }),
    );
    expect(await bo.export()).toEqual(await workspace.export());
    expect(await count("staged")).toBe(0);
  });

  it("leaves nothing if it is cut, has a gap or fails", async () => {
    const { bo, records, leftovers } = await large();
    await failsWith(bo.importRecords(records.slice(0, -1)), "invalid_input", /cut short/);
    await failsWith(bo.importRecords(records.toSpliced(1, 1)), "invalid_input", /missing/);
    await failsWith(bo.importRecords(records.slice(1)), "invalid_input", /not an export/);
    await failsWith(bo.importRecords(null), "invalid_input");
    await expect(
      bo.importRecords(interrupted(records, () => Promise.reject(new Error("offline")))),
    ).rejects.toThrow("offline");
    expect(await leftovers()).toBe(0);
  });

  it("gives way to a document that takes an id, to an erasure and to another import", async () => {
    const { docs, bo, records, leftovers } = await large();
    const create = () => bo.documents.create({ id: "a", title: "Mine", content: "mine\n" });
    await failsWith(bo.importRecords(interrupted(records, create)), "conflict");
    expect((await bo.documents.get("a")).content).toBe("mine\n");
    await bo.documents.purge("a");
    await failsWith(
      bo.importRecords(interrupted(records, () => create().then(() => bo.documents.purge("a")))),
      "conflict",
    );
    await failsWith(bo.importRecords(interrupted(records, () => docs.eraseUser("bo"))), "conflict");
    expect(await leftovers()).toBe(0);
    await failsWith(bo.importRecords(interrupted(records, () => bo.importRecords(records))), "conflict");
    expect((await bo.documents.get("a")).content).toHaveLength(2_200_001);
  });

  it("can be imported though the workspace changed while it was read", async () => {
    const { workspace, documents, bo } = await large();
    const records = [];
    for await (const record of workspace.exportRecords()) {
      if (records.push(record) !== 2) continue;
      await documents.create({ id: "new", title: "New" });
      await documents.move("e", { parentId: "new" });
      await documents.update("e", { content: "changed\n" });
      await documents.purge("d");
    }
    expect(await bo.importRecords(records)).toEqual({ documents: 4 });
    expect(await bo.documents.get("e")).toMatchObject({ content: "changed\n", parentId: null });
  });
});
