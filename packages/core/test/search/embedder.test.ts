import { inMemoryStorage } from "@agent-docs/core";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { MockEmbeddingModelV3 } from "ai/test";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { passHours } from "../memory/support.ts";
import { refsOf } from "../workspace/harness.ts";
import { open } from "./support.ts";

const topics = [/sofa|settee/i, /comet|meteor/i, /invoice|bill/i];

const notes = (count) => Array.from({ length: count }, (_, index) => ({ content: `Note ${index}` }));
const failure = (statusCode, responseHeaders = {}) =>
  Object.assign(new Error("failed"), { statusCode, responseHeaders });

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
    expect([await second.indexRows("searchVectors"), await second.indexRows("searchSketches")]).toEqual([
      [],
      [],
    ]);
  });

  it("fails no search when the host's listener throws or rejects", async () => {
    const { embedder } = mockEmbedder("first", () => Promise.reject(new Error("down")));
    for (const onEmbedderError of [() => JSON.parse(""), () => Promise.reject(new Error("listener"))]) {
      const { rememberAll, snippets } = open({ embedder, onEmbedderError });
      await rememberAll(["A settee"]);
      expect(await snippets("settee")).toEqual(["A settee"]);
    }
  });

  it("tries a refused text shorter, records one that it never takes, and embeds the rest", async () => {
    const { embedder, calls } = mockEmbedder("first", async (values) => {
      if (values.some((value) => value.length > 512 || value.includes("Never"))) throw failure(400);
    });
    const onEmbedderError = vi.fn();
    const { memory, search, indexRows, snippets } = open({ embedder, onEmbedderError });
    const long = `A settee ${"很长的句子。".repeat(200)}`;
    await memory.rememberAll([
      ...notes(150),
      { content: long },
      { content: "Never" },
      ...notes(300).slice(150),
    ]);
    await search("q");
    await vi.waitFor(async () => expect(await indexRows("searchVectors")).toHaveLength(301));
    calls.length = 0;
    expect(await snippets("sofa")).toEqual([expect.stringContaining("A settee")]);
    expect(calls).toEqual([["sofa"]]);
    expect(onEmbedderError).toHaveBeenCalledTimes(1);
  });

  it.each([
    ["answers 500", failure(500)],
    ["cannot be reached", Object.assign(new Error("no connection"), { isRetryable: true })],
  ])("still embeds a passage for which it once %s", async (_, error) => {
    let failures = 1;
    const { embedder } = mockEmbedder("first", async (values) => {
      if (values.includes("A settee") && failures-- > 0) throw error;
    });
    const { rememberAll, search, snippets } = open({ embedder });
    await rememberAll(["A settee"]);
    await search("q");
    passHours(1);
    expect(await snippets("sofa")).toEqual(["A settee"]);
  });

  it("reads only the sketches and vectors that have changed, whichever process changed them", async () => {
    const storage = inMemoryStorage();
    const [reader, writer] = [open({ storage, ...mockEmbedder() }), open({ storage, ...mockEmbedder() })];
    await writer.memory.rememberAll([{ key: "k", content: "A comet" }, ...notes(300)]);
    await writer.search("q");
    await vi.waitFor(async () => expect(await writer.indexRows("searchVectors")).toHaveLength(301));
    const pagesRead = async (found) => {
      const { read } = await reader.watch(async () => expect(await reader.snippets("sofa")).toEqual(found));
      expect(read("searchVectors").length > 0).toBe(read("searchSketches").length > 0);
      return read("searchSketches").length;
    };
    expect([await pagesRead([]), await pagesRead([])]).toEqual([2, 0]);
    await writer.memory.remember({ key: "k", content: "A settee" });
    await writer.search("q");
    expect(await pagesRead(["A settee"])).toBe(1);
  });

  it("learns how many texts a call may have", async () => {
    const { embedder, calls } = mockEmbedder("first", async (values) => {
      if (values.length > 10) throw failure(400);
    });
    const { memory, search, indexRows } = open({ embedder });
    await memory.rememberAll(notes(400));
    await search("q");
    await vi.waitFor(async () => expect(await indexRows("searchVectors")).toHaveLength(400));
    expect(calls.filter((values) => values.length > 10)).toHaveLength(4);
  });

  it("is left alone for as long as a 429 asks", async () => {
    let isLimited = true;
    const { embedder, calls } = mockEmbedder("first", async (values) => {
      if (isLimited && values.length > 1) throw failure(429, { "retry-after": "3600" });
    });
    const { memory, search, indexRows } = open({ embedder });
    await memory.rememberAll(notes(20));
    for (let round = 0; round < 5; round++) expect(await search("note")).toHaveLength(10);
    expect(calls).toHaveLength(2);
    isLimited = false;
    passHours(2);
    await search("note");
    expect(await indexRows("searchVectors")).toHaveLength(20);
  });

  it("keeps no turn waiting when it hangs on passages", async () => {
    const { embedder, calls } = mockEmbedder("first", (values) =>
      values.length > 1 ? new Promise(() => {}) : Promise.resolve(),
    );
    const { memory } = open({ embedder });
    await memory.rememberAll([...notes(300), { content: "Owns a settee" }, ...notes(400).slice(300)]);
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    // With the clock stopped, any wait would be for good.
    for (let turn = 0; turn < 3; turn++)
      expect((await memory.context({ query: "settee", budget: 300 })).text).toContain("settee");
    vi.useRealTimers();
    await vi.waitFor(() => expect(calls.filter((values) => values.length > 1)).toHaveLength(1));
  });

  it("tells Google which texts are queries, and offers Cohere the same", async () => {
    const bodies = [];
    const fetch = async (_url, { body }) => {
      const { requests, ...single } = JSON.parse(body);
      bodies.push(...(requests ?? [single]));
      const embedding = { values: [1, 0] };
      return Response.json(requests ? { embeddings: requests.map(() => embedding) } : { embedding });
    };
    const { embedder: cohere } = mockEmbedder();
    for (const embedder of [
      createGoogleGenerativeAI({ apiKey: "test", fetch }).embedding("gemini-embedding-001"),
      cohere,
    ]) {
      const { rememberAll, search } = open({ embedder });
      await rememberAll(["A settee"]);
      await search("sofa");
    }
    expect(bodies.map(({ taskType }) => taskType)).toEqual(["RETRIEVAL_QUERY", "RETRIEVAL_DOCUMENT"]);
    expect(cohere.doEmbedCalls.map(({ providerOptions }) => providerOptions.cohere.inputType)).toEqual([
      "search_query",
      "search_document",
    ]);
  });

  it("lets the database rank the vectors if it can, unless a filter narrows them", async () => {
    const storage = inMemoryStorage();
    storage.nearest = vi.fn(async () => [{ slot: 0 }]);
    const { memory, snippets, watch, indexRows } = open({ storage, ...mockEmbedder() });
    await memory.rememberAll([{ content: "A settee", tags: ["home"] }, ...notes(200)]);
    await snippets("q");
    await vi.waitFor(async () => expect(await indexRows("searchVectors")).toHaveLength(201));
    const whole = await watch(async () => expect(await snippets("sofa")).toEqual(["A settee"]));
    expect(whole.read("searchSketches")).toEqual([]);
    storage.nearest.mockClear();
    expect(await snippets("sofa", { tag: "home" })).toEqual(["A settee"]);
    expect(storage.nearest).not.toHaveBeenCalled();
  });
});

describe("fusion with synthetic vectors", () => {
  let seed = 1;
  const noise = () =>
    Array.from({ length: 96 }, () => {
      seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
      return seed / 2 ** 32 - 0.5;
    });

  it("keeps the ranking by words beside noise, and follows strong vectors where words cannot tell", async () => {
    const vectors = new Map(notes(300).map(({ content }) => [content, noise()]));
    const doEmbed = async ({ values }) => ({
      embeddings: values.map((value) => vectors.get(value) ?? noise()),
      warnings: [],
    });
    const { memory, snippets, indexRows } = open({
      embedder: new MockEmbeddingModelV3({ maxEmbeddingsPerCall: 128, doEmbed }),
    });
    await memory.rememberAll(notes(300));
    await snippets("q");
    await vi.waitFor(async () => expect(await indexRows("searchVectors")).toHaveLength(300));

    // A query's vector is noise, plus `signal` times that of the right memory.
    for (const [index, { content }] of notes(30).entries()) {
      for (const [signal, query] of [
        [0, `note ${index}`],
        [1, `note x${index}y`],
        [1, `x${index}y`],
      ]) {
        vectors.set(
          query,
          noise().map((value, at) => value + signal * vectors.get(content)[at]),
        );
        expect((await snippets(query))[0], query).toBe(content);
      }
    }
  });
});
