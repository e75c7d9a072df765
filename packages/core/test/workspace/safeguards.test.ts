import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { expect, it, onTestFinished, vi } from "vitest";
import { failsWith, opener } from "./harness.ts";

const open = opener((docs, userId) => docs.workspace(userId));

it("refuses a long faulty list by its length or its first fault, in few words", async () => {
  const { documents } = open();
  await failsWith(
    documents.create({ title: "T", tags: Array(1e6).fill(1) }),
    "invalid_input",
    /at most 10000/,
  );
  await failsWith(
    documents.create({ title: "T", tags: Array(9000).fill(1) }),
    "invalid_input",
    /^input.tags.0: [^;]*$/,
  );
  const unknown = Object.fromEntries(Array.from({ length: 10_000 }, (_, index) => [`key${index}`, 1]));
  await failsWith(documents.create({ title: "T", ...unknown }), "invalid_input", /^.{1,400}$/);
});

it("limits a document's nodes, as it is made and as it grows", async () => {
  const { documents } = open({ limits: { nodes: 4 } });
  await failsWith(
    documents.create({ title: "T", content: "- a\n- b\n- c\n- d\n" }),
    "limit_exceeded",
    /nodes/,
  );
  const { id } = await documents.create({ title: "T", content: "a\n\nb\n\nc\n" });
  const append = () => documents.edit(id, [{ op: "insertAfter", ref: "@end", content: "more" }]);
  await append();
  await failsWith(append(), "limit_exceeded", /nodes/);
  await documents.edit(id, [{ op: "replace", ref: 1, content: "new" }]);
});

it("lets a timer fire during an awaited loop of writes", async () => {
  const { documents } = open();
  let hasFired = false;
  setTimeout(() => {
    hasFired = true;
  });
  for (let count = 0; count < 100_000 && !hasFired; count++) await documents.create({ title: "T" });
  expect(hasFired).toBe(true);
});

it("asks for one summary however many calls want it, and gives up on it when closing", async () => {
  const signals: AbortSignal[] = [];
  const { docs, documents } = open({ summarize: (_, { signal }) => new Promise(() => signals.push(signal)) });
  const { id } = await documents.create({ title: "T", content: "Opening words" });
  const summaries = Promise.all(Array.from({ length: 20 }, () => documents.summary(id)));
  await expect.poll(() => signals.length).toBe(1);
  await docs.close();
  expect(new Set(await summaries)).toEqual(new Set(["Opening words"]));
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

it("reports a listener that rejects, and goes on", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const { workspace, documents } = open();
  workspace.subscribe(() => Promise.reject(new Error("bad listener")));
  await documents.create({ title: "T" });
  await expect.poll(() => logged.mock.calls.length).toBe(1);
});

it("finishes an erasure that was called just before close", async () => {
  const storage = inMemoryStorage();
  const docs = createAgentDocs({ storage });
  const { documents, shares } = docs.workspace("ada");
  await shares.create((await documents.create({ title: "T" })).id);
  await Promise.all([docs.eraseUser("ada"), docs.close()]);
  expect((await storage.read("", [{ table: "shareOwners", prefix: [] }])).results).toEqual([[]]);
});

it("does not revive a deleted document's links when it is restored", async () => {
  const { docs, documents, shares } = open();
  const parent = await documents.create({ title: "Parent" });
  const { id } = await documents.create({ title: "Child", parentId: parent.id });
  const { token } = await shares.create(id);
  await documents.delete(parent.id);
  await documents.restore(parent.id);
  await failsWith(docs.openShare(token), "not_found");
  expect(await shares.list(id)).toEqual([]);
});

it("keeps a null in the metadata of a copy", async () => {
  const { documents } = open();
  const document = await documents.create({ title: "T", metadata: { due: null, done: false } });
  expect((await documents.update(document.id, { ...document, title: "U" })).metadata).toEqual(
    document.metadata,
  );
  expect((await documents.update(document.id, { metadata: { due: null } })).metadata).toEqual({
    done: false,
  });
});

it("names an option that it does not know", () => {
  const storage = inMemoryStorage();
  expect(() => createAgentDocs({ storage, Embedder: "x" } as never)).toThrow(/"Embedder".*embedder/);
  expect(() => createAgentDocs({ storage }).workspace("ada", { readOnly: true } as never)).toThrow(
    /readOnly/,
  );
});

it("prunes the versions that had been replaced by a time, and keeps the others whole", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { workspace, documents, history, as } = open();
  for (const day of [1, 2, 3, 4]) {
    vi.setSystemTime(`2026-01-0${day}`);
    const content = `${day === 1 ? "zebra" : "day"} ${day}`;
    await (day === 1
      ? documents.create({ id: "d", title: "T", content })
      : documents.update("d", { content }));
  }
  expect(await history.prune({ before: "2026-01-02T12:00:00Z" })).toEqual({ versions: 1 });
  const exported = await workspace.export();
  expect(JSON.stringify(exported)).not.toContain("zebra");
  await as("bo").import(exported);
  for (const each of [history, as("bo").history]) {
    expect(await each.list("d")).toMatchObject({
      total: 3,
      items: [{ version: 4 }, { version: 3 }, { version: 2 }],
    });
    expect((await each.get("d", 2)).content).toBe("day 2");
    await failsWith(each.get("d", 1), "not_found", /from 2 to 4/);
  }
});
