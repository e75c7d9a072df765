import { createAgentDocs, type Edit, inMemoryStorage } from "@agent-docs/core";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { encodeChunk } from "../../src/documents/body/chunk.ts";
import { encodeLayout, listIdRuns } from "../../src/documents/body/layout.ts";
import { applyEdits, createReader, patchedBody } from "../../src/edit/index.ts";
import { open, textOf } from "../edit/laws.ts";
import { editsOf, randomStep } from "../edit/random-edits.ts";
import { paragraphs } from "./harness.ts";

const RUNS = Number(process.env.RUNS ?? 1);

/** Makes each batch in a stored body and in one that is all in memory, and compares all that can be seen of the two. */
async function checkAgainstWhole(content: string, batches: ((body) => Edit[])[]) {
  const storage = inMemoryStorage();
  const workspace = () => createAgentDocs({ storage }).workspace("u");
  let { documents, history } = workspace();
  await documents.create({ id: "d", title: "T", content });
  const texts = new Map([[1, content]]);
  let body = open(content);
  for (const [index, batch] of batches.entries()) {
    const edits = batch(body);
    if (edits.length === 0) continue;
    // A new instance has no chunk at hand.
    if (index % 2 === 1) ({ documents } = workspace());
    const earlier = await documents.blocks("d");
    const patch = await (async () => applyEdits(createReader(body), edits, { maxDepth: 100 }))().catch(
      (e) => e,
    );
    const result = await documents.edit("d", edits).catch((error) => error);
    if (patch instanceof Error) {
      expect(result.message).toBe(patch.message);
      continue;
    }
    expect(result).toEqual({ version: expect.any(Number), changes: patch.changes });
    body = patchedBody(createReader(body), patch);
    const expected = JSON.stringify(body.blocks.map((block) => encodeChunk([block], "")));
    const isExpected = (blocks) =>
      JSON.stringify(blocks.map((block) => encodeChunk([block], ""))) === expected;
    expect(isExpected((await documents.blocks("d")).blocks)).toBe(true);
    const { runs } = await documents.blocksSince("d", earlier.version);
    const kept = ({ firstId, count }) =>
      earlier.blocks.slice(earlier.blocks.findIndex(({ id }) => id === firstId)).slice(0, count);
    expect(isExpected(runs.flatMap((run) => (Array.isArray(run) ? run : kept(run))))).toBe(true);
    const { results } = await storage.read("u", [{ table: "documents", keys: [["d"]] }]);
    expect(results[0][0].size).toBe(Buffer.byteLength(textOf(body)));
    texts.set(result.version, textOf(body));
  }
  for (const [version, text] of texts) expect((await history.get("d", version)).content === text).toBe(true);
}

const run = fc.record({
  at: fc.nat(),
  remove: fc.constantFrom(0, 1, 2, 45, 400),
  content: fc.constantFrom("", "短 😀", "- a\n- b", "x".repeat(13_000), paragraphs(70)),
});

const replacingRun =
  ({ at, remove, content }) =>
  ({ blocks }): Edit[] => {
    const start = at % 3 === 0 ? 0 : at % (blocks.length || 1);
    return [
      ...blocks.slice(start, start + remove).map(({ id }) => ({ op: "delete", ref: id })),
      ...(content ? [{ op: "insertAfter", ref: blocks.at(start - 1)?.id ?? "@end", content }] : []),
    ];
  };

it("a body in chunks takes any edits as a whole one does, and keeps every version", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom("", "\ufeff\n"),
      fc.nat(200),
      fc.array(run, { maxLength: 12 }),
      (lead, size, runs) => checkAgainstWhole(lead + paragraphs(size), runs.map(replacingRun)),
    ),
    { seed: 7, numRuns: 30 * RUNS },
  ));

/** `@` stands for text, so much of it that a segment has only a few lines. */
const longBlock = (lines: string[], head = "") =>
  fc
    .array(fc.tuple(fc.constantFrom(...lines), fc.constantFrom(1, 8001, 8001)), {
      minLength: 16,
      maxLength: 22,
    })
    .map(
      (chosen) => head + chosen.map(([line, size]) => line.replace("@", `@${"x".repeat(size)}`)).join("\n"),
    );
const anyLongBlock = fc.oneof(
  longBlock(["- @", "- @\n  - c", "- [ ] @", "- @\nlazy", " - @", "- @\n", "-", "- ```\n  @"]),
  longBlock(["- [ ] @", "- [x] @"]),
  longBlock(["1. @", "2. @", "10. @\n    - d"]),
  longBlock(["| 1 | @ |", "3 | @", " | @ |", "|-|-|"], "| a | b |\n|---|---|\n"),
);
const longDocument = fc
  .tuple(
    fc.constantFrom("", "# Title\n", "- short\n\nText\n\n"),
    anyLongBlock,
    fc.oneof(
      fc.constantFrom("", "\n", "\n\n    code\n"),
      anyLongBlock.map((block) => `\n\n# Next\n${block}\n`),
    ),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([above, block, below, eol]) => {
    let count = 0;
    return (above + block + below).replaceAll("\n", eol).replaceAll("@", () => `n${count++}.`);
  });

const naming = (step) => (body) =>
  editsOf(body, step).map((edit, index) => {
    const { node, other } = step.seeds[index];
    const block = body.blocks[node % body.blocks.length];
    if (edit.op === "replaceText")
      return { ...edit, find: `n${node % 20}.`, ref: other % 4 ? undefined : "@end" };
    if (other % 5 > 0 || !block) return edit;
    return {
      ...edit,
      ref: block.id,
      ...(block.type === "heading" && edit.op === "delete" && { section: true }),
    };
  });

it("so does a list or table that runs over many chunks", () =>
  fc.assert(
    fc.asyncProperty(longDocument, fc.array(randomStep, { minLength: 4, maxLength: 6 }), (content, steps) =>
      checkAgainstWhole(content, steps.map(naming)),
    ),
    { seed: 7, numRuns: 15 * RUNS, endOnFailure: true },
  ));

const lines = (line: (index: number) => string) =>
  Array.from({ length: 5000 }, (_, at) => line(at)).join("\n");

it.each([
  ["document", paragraphs(5000), "new"],
  ["list", lines((at) => `- item ${at} of a list that is quite long, as lists go`), "- new"],
  [
    "table",
    `| a | b |\n|-|-|\n${lines((at) => `| row ${at} | of a table that is quite long, too |`)}`,
    "| new |",
  ],
])("work on one node of a long %s reads and writes only the chunks near it", async (_name, content, text) => {
  const storage = inMemoryStorage();
  await createAgentDocs({ storage }).workspace("u").documents.create({ id: "d", title: "T", content });
  const update = (ref): Edit[] => [{ op: "update", ref, content: text }];
  for (const work of [
    ({ documents }) => documents.edit("d", update(2500)),
    ({ documents }) => documents.edit("d", [{ op: "insertAfter", ref: "@end", content: text }]),
    ({ documents }) => documents.edit("d", [{ op: "insertAfter", ref: 1, content: text }]),
    ({ documents }) => documents.findNodes("d", [2400]),
    async ({ proposals }) => proposals.accept((await proposals.create("d", update(2600))).id),
  ]) {
    const seen = { read: 0, written: 0 };
    const read = async (...args) => {
      const result = await storage.read(...args);
      seen.read += JSON.stringify(result).length;
      return result;
    };
    const commit = (...args) => {
      seen.written += JSON.stringify(args).length;
      return storage.commit(...args);
    };
    await work(createAgentDocs({ storage: { ...storage, read, commit } }).workspace("u"));
    expect(seen.read).toBeLessThan(text === "new" ? 45_000 : 80_000);
    expect(seen.written).toBeLessThan(20_000);
  }
});

it("a long list is whole for links and search, and its history holds only the lines that changed", async () => {
  const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("u");
  const { documents } = workspace;
  await documents.create({ id: "to", title: "Target" });
  await documents.create({
    id: "d",
    title: "T",
    content: `${lines((at) => `- item ${at}`)}\n- zebra [[Target]]\n`,
  });
  const edits = [10, 300, 4000].map((ref): Edit => ({ op: "update", ref, content: "- new" }));
  await documents.edit("d", edits);
  const [{ ref }] = await documents.findNodes("d", [5002]);
  expect(await workspace.search("zebra")).toMatchObject([{ ref }]);
  expect(JSON.stringify(await documents.linkEdits("to", { title: "Other" }))).toMatch(
    /"ref":"1[a-z]{3}".*item 0.*Other/,
  );
  const exported = (await workspace.export()).documents.find(({ id }) => id === "d");
  expect(exported.nodeIds).toHaveLength(5002);
  expect(JSON.stringify(exported.history[1].undo).length).toBeLessThan(150);
});

it("a long list that format 1 stored in one chunk is cut by its first edit", async () => {
  const content = lines((at) => `- item ${at}`);
  const { blocks, nextId } = open(content);
  const chunks = [
    { position: "a0", stamp: 1, blockCount: 1, length: content.length, ids: listIdRuns(blocks) },
  ];
  const storage = inMemoryStorage();
  const inOneChunk = (key, value) => {
    if (key === "layout") return encodeLayout({ nextId, lead: "", chunks });
    return value?.table === "chunks" && value.op === "put"
      ? { ...value, rows: [{ ...value.rows[0], ...encodeChunk(blocks, "") }] }
      : value;
  };
  const commit = (...args) => storage.commit(...JSON.parse(JSON.stringify(args, inOneChunk)));
  await createAgentDocs({ storage: { ...storage, commit } })
    .workspace("u")
    .documents.create({ id: "d", title: "T", content });
  const countChunks = async () =>
    (await storage.read("u", [{ table: "chunks", prefix: ["d"] }])).results[0].length;
  expect(await countChunks()).toBe(1);

  const { documents, history } = createAgentDocs({ storage }).workspace("u");
  await documents.edit("d", [{ op: "update", ref: 2502, content: "new" }]);
  expect((await documents.get("d")).content === content.replace("item 2500", "new")).toBe(true);
  expect((await history.get("d", 1)).content === content).toBe(true);
  expect(await countChunks()).toBeGreaterThan(5);
});

it("gives the ref of a whole long list that an edit has joined to another", () =>
  checkAgainstWhole(`Text\n\n${lines((at) => `- item ${at} of a list`)}\n`, [
    () => [{ op: "update", ref: 1, content: "- first" }],
  ]));

it("names a whole long list by its true ref where a match in it is ambiguous", () =>
  checkAgainstWhole(`${lines((at) => `${at === 2500 ? " " : ""}- item${at}.${"x".repeat(20)}`)}\n\nA - B\n`, [
    () => [{ op: "replaceText", find: " - ", content: "x" }],
  ]));

it("finds the delimiter row of a long table whose first rows are gone", () =>
  checkAgainstWhole(`| a |\n|---|\n${`| ${"x".repeat(8000)} |\n`.repeat(3)}`, [
    () => [{ op: "delete", ref: 3 }],
    () => [{ op: "replaceText", find: "---", content: ":-:" }],
  ]));
