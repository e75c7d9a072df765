import { inMemoryStorage } from "@agent-docs/core";
import { MockEmbeddingModelV3 } from "ai/test";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { refsOf } from "../workspace/harness.ts";
import { open } from "./support.ts";

const topics = [/sofa|settee/i, /comet|meteor/i, /invoice|bill/i];

/** A scripted model, in which the words of one topic mean the same. */
function mockEmbedder(modelId = "first", before = async (_values: string[]) => {}) {
  const calls: string[][] = [];
  const embedder = new MockEmbeddingModelV3({
    modelId,
    maxEmbeddingsPerCall: 100,
    doEmbed: async ({ values }) => {
      calls.push(values);
      await before(values);
      return {
        embeddings: values.map((value) => topics.map((topic) => Number(topic.test(value)))),
        warnings: [],
      };
    },
  });
  return { embedder, calls };
}

describe("an embedder", () => {
  it("adds what words miss, and ranks first what both find", async () => {
    const { rememberAll, snippets } = open(mockEmbedder());
    await rememberAll(["A green settee", "A red settee", "A green door", "A comet"]);
    const found = await snippets("green sofa");
    expect(found[0]).toBe("A green settee");
    expect(found.toSorted()).toEqual(["A green door", "A green settee", "A red settee"]);
  });

  it("gets only changed passages, in batches, once, and never during a write", async () => {
    const { embedder, calls } = mockEmbedder();
    const { documents, workspace, search, snippets } = open({ embedder });
    const { id } = await documents.create({ title: "Notes", content: "## Sky\n\nA comet\n\nA settee\n" });
    expect(calls).toEqual([]);
    await Promise.all([search("q"), search("r")]);
    expect(calls.map((values) => values.length).toSorted()).toEqual([1, 1, 4]);

    const [heading, , last] = await refsOf(workspace, id);
    await documents.edit(id, [
      { op: "update", ref: heading, content: "## Night" },
      { op: "update", ref: last, content: "An invoice" },
    ]);
    calls.length = 0;
    expect(await snippets("bill")).toEqual(["An invoice"]);
    expect(calls.flat().toSorted()).toEqual(["## Night", "An invoice", "bill"]);
    expect(await snippets("sofa")).toEqual([]);
    expect(await snippets("meteor")).toEqual(["A comet"]);
  });

  it("fails no search, reports the failure, and fills the vector in later", async () => {
    let isDown = true;
    const { embedder } = mockEmbedder("first", async () => {
      if (isDown) throw new Error("no quota");
    });
    const onEmbedderError = vi.fn();
    const { rememberAll, snippets } = open({ embedder, onEmbedderError });
    await rememberAll(["A settee"]);
    expect(await snippets("settee")).toEqual(["A settee"]);
    expect(onEmbedderError).toHaveBeenCalledWith(new Error("no quota"));
    isDown = false;
    expect(await snippets("sofa")).toEqual(["A settee"]);
  });

  it("is not waited for without end", async () => {
    const after = AbortSignal.timeout.bind(AbortSignal);
    const timeout = vi.spyOn(AbortSignal, "timeout").mockImplementation(() => after(20));
    onTestFinished(() => timeout.mockRestore());
    const { rememberAll, snippets } = open(mockEmbedder("first", () => new Promise(() => {})));
    await rememberAll(["A settee"]);
    expect(await snippets("settee")).toEqual(["A settee"]);
  });

  it("embeds the rest of a batch that holds a text which it refuses", async () => {
    const { embedder } = mockEmbedder("first", async (values) => {
      if (values.includes("Refused")) throw new Error("bad input");
    });
    const { rememberAll, snippets } = open({ embedder });
    await rememberAll(["A settee", "Refused", "A comet"]);
    expect((await snippets("sofa meteor")).toSorted()).toEqual(["A comet", "A settee"]);
  });

  it("runs outside the transaction, and its vector is dropped if the text changes meanwhile", async () => {
    const { embedder } = mockEmbedder("first", async (values) => {
      if (!values.some((value) => value.includes("settee"))) return;
      await memory.remember({ key: "k", content: "A comet" });
    });
    const { memory, search, snippets } = open({ embedder });
    await memory.remember({ key: "k", content: "A settee" });
    await search("q");
    expect(await snippets("sofa")).toEqual([]);
    expect(await snippets("meteor")).toEqual(["A comet"]);
  });

  it("embeds anew under another model, and leaves no vector after a purge", async () => {
    const storage = inMemoryStorage();
    const first = open({ storage, ...mockEmbedder("first") });
    const [id] = await first.rememberAll(["A settee"]);
    await first.search("sofa");
    const { embedder, calls } = mockEmbedder("second");
    const second = open({ storage, embedder });
    expect(await second.snippets("sofa")).toEqual(["A settee"]);
    expect(calls).toEqual([["sofa"], ["A settee"]]);
    expect(await second.indexRows("searchVectors")).toHaveLength(1);
    await second.documents.purge(id);
    expect(await second.indexRows("searchVectors")).toEqual([]);
  });
});
