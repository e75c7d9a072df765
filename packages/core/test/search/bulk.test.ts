import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { MockEmbeddingModelV3 } from "ai/test";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";

const crates = (count) => Array.from({ length: count }, (_, index) => ({ content: `Crate ${index}` }));
/** It has a title and one passage, and a little more than `size` bytes. */
const picture = (size) => ({
  title: "Picture",
  content: `![Quince](data:image/png;base64,${"A".repeat(size)})`,
});

/** Its storage can be read after it has closed. */
function open(options = {}) {
  const storage = Object.assign(inMemoryStorage(), { close: async () => {} });
  const docs = createAgentDocs({ storage, ...options });
  onTestFinished(() => docs.close());
  const rows = async (table) => (await storage.read("ada", [{ table, prefix: [] }])).results[0];
  const indexed = async () => (await rows("searchPassages")).length;
  return { docs, ...docs.workspace("ada"), rows, indexed };
}

/** Lets time pass, and then lets the work that it started go on with the clock stopped. */
async function pass(milliseconds) {
  await vi.advanceTimersByTimeAsync(milliseconds);
  for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
}

describe("indexing with no search", () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
  afterEach(() => void vi.useRealTimers());

  it("starts a second after an import, in each of its scopes, and calls no embedder", async () => {
    const source = open();
    await source.docs.workspace("ada", { scope: "team" }).memory.rememberAll(crates(499));
    await source.documents.create({ title: "Notes", content: "Quince jam" });
    const embedder = new MockEmbeddingModelV3();
    const target = open({ embedder });
    await target.import(await source.export());
    await pass(1000);
    expect([await target.indexed(), embedder.doEmbedCalls]).toEqual([501, []]);
  });

  it("starts when small writes add up to 500 rows", async () => {
    const { memory, conversations, indexed } = open();
    await memory.rememberAll(crates(498));
    await conversations.append("chat", [{ role: "user", text: "One" }]);
    expect(vi.getTimerCount()).toBe(0);
    await conversations.append("chat", [{ role: "user", text: "Two" }]);
    await pass(1000);
    expect(await indexed()).toBe(500);
    await memory.remember({ content: "The count starts again" });
    expect(vi.getTimerCount()).toBe(0);
  });

  it.each([1, 3])("starts for %i documents that are large in all, and not for edits", async (count) => {
    const { documents, indexed } = open();
    for (let made = 0; made < count; made++)
      await documents.create({ ...picture(270_000 / count), id: `d${made}` });
    await pass(1000);
    expect(await indexed()).toBe(2 * count);
    for (const title of ["A", "B", "C"]) await documents.update("d0", { title });
    expect(vi.getTimerCount()).toBe(0);
  });

  it("waits while the user goes on writing, for 30 seconds at most", async () => {
    const { documents, indexed } = open();
    const { id } = await documents.create(picture(270_000));
    for (let step = 0; step < 60; step++) {
      expect(await indexed()).toBe(0);
      await documents.update(id, { title: `Picture ${step}` });
      await pass(500);
    }
    expect(await indexed()).toBe(2);
  });

  it("does not wait for another user's writes", async () => {
    const { docs, documents, indexed } = open();
    for (const each of [documents, docs.workspace("bo").documents]) {
      await each.createAll([picture(140_000), picture(140_000)]);
      await pass(500);
    }
    expect(await indexed()).toBe(4);
  });

  it.each([
    ["rests between batches beside", true],
    ["does not rest without", false],
  ])("%s another user's calls", async (_, isBusy) => {
    const storage = inMemoryStorage();
    const { docs, memory } = open({ storage });
    const { commit } = storage;
    let batches = 0;
    storage.commit = async (userId, seq, writes) => {
      if (writes.kind === "derived" && ++batches && isBusy) await docs.workspace("bo").documents.list();
      return commit.call(storage, userId, seq, writes);
    };
    await memory.rememberAll(crates(600));
    await pass(1000);
    expect(batches).toBe(isBusy ? 1 : 2);
    await pass(2000);
    expect(batches).toBe(2);
  });

  it("is done before the instance closes, and leaves no timer", async () => {
    const { docs, memory, indexed } = open();
    await memory.rememberAll(crates(500));
    await docs.close();
    expect([await indexed(), vi.getTimerCount()]).toEqual([500, 0]);
  });

  it("leaves no row if the user is erased first", async () => {
    const { docs, memory, rows } = open();
    await memory.rememberAll(crates(500));
    await docs.eraseUser("ada");
    await docs.close();
    for (const table of ["searchShelves", "searchPassages", "searchPostings"])
      expect(await rows(table)).toEqual([]);
  });
});
