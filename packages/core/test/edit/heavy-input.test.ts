import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it } from "vitest";
import type { Edit } from "../../src/api/edits.ts";
import {
  applyChanges,
  applyEdits,
  applyEditsPausing,
  compileContent,
  createReader,
  patchedBody,
} from "../../src/edit/index.ts";
import { splitMarkdown, splitMarkdownPaced } from "../../src/markdown/split.ts";
import { failureOf, insertAfter, replaceText } from "./check-edit.ts";
import { open, options, textOf } from "./laws.ts";

const limits = { ...options, maxNodes: 1000, maxBytes: 1_000_000 };
const all = { all: true };

describe("work past a limit", () => {
  it.each(["- a\n", "a\n\n", "|a|\n|-|\n"])("stops the split of %j at the first node too many", (unit) =>
    expect(failureOf(() => splitMarkdown(unit.repeat(5000), limits))).toMatchObject({
      code: "limit_exceeded",
      details: { limit: "nodes", actual: 1001 },
    }),
  );

  it.each<[string, string, Edit, string]>([
    ["long replacements", "a ".repeat(900), replaceText(" ", "x".repeat(20_000), all), "documentBytes"],
    [
      "long replacements of visible text",
      "*a* b\n\n".repeat(900),
      replaceText("a b", "x".repeat(20_000), all),
      "documentBytes",
    ],
    ["too many matches", "a ".repeat(1001), replaceText("a", "b", all), "nodes"],
    [
      "lines that each need a long prefix",
      `${"> ".repeat(90)}a`,
      replaceText("a", "b\n".repeat(10_000)),
      "documentBytes",
    ],
    ["too many items", "- a", insertAfter("2", "- b\n".repeat(2000)), "nodes"],
  ])("is refused: %s", (_name, text, edit, limit) =>
    expect(failureOf(() => applyEdits(createReader(open(text)), [edit], limits))).toMatchObject({
      code: "limit_exceeded",
      details: { limit },
    }),
  );

  it("is refused by a workspace with the default limits, and nothing changes", async () => {
    const docs = createAgentDocs({ storage: inMemoryStorage() });
    const { documents, proposals } = docs.workspace("ada");
    const content = "some words ".repeat(20_000);
    const { id } = await documents.create({ title: "Notes", content });
    const edits = [replaceText(" ", "x".repeat(20_000), all)];
    await expect(documents.edit(id, edits)).rejects.toMatchObject({ code: "limit_exceeded" });
    await expect(proposals.create(id, edits)).rejects.toMatchObject({ code: "limit_exceeded" });
    expect((await documents.get(id)).content).toBe(content);
    await docs.close();
  });
});

describe("very many nodes", () => {
  const numbered = (count, lead, gap = "\n\n") =>
    Array.from({ length: count }, (_, index) => `${lead} ${index}${gap}`).join("");

  it.each([
    ["word", "\n\n"],
    ["- word", "\n"],
  ])("are refused to replaceText: %j", (lead, gap) => {
    const reader = createReader(open(numbered(26_000, lead, gap)));
    expect(failureOf(() => applyEdits(reader, [replaceText("word", "term", all)], options))).toMatchObject({
      code: "limit_exceeded",
      details: { limit: "replacedNodes", actual: 25_001 },
    });
  });

  it("make one change of a new body, which gives just that text and keeps the ids", () => {
    const reader = createReader(open(`\n# Title\n\n${numbered(25_001, "word")}`));
    const text = `\uFEFF# Title\r\n\r\n${numbered(25_001, "term", "\r\n\r\n")}\r\n`;
    const { changes } = compileContent(reader, text, options);
    expect(changes.length).toBe(1);
    const body = patchedBody(reader, applyChanges(reader, changes, options));
    expect(textOf(body) === text).toBe(true);
    expect(body.blocks.every(({ id }, index) => id === reader.at(index).id)).toBe(true);
  });

  it("are read once, however often a batch names their section", () => {
    const reader = createReader(open(`## Part\n\n${numbered(1000, "word")}`));
    const countReads = (length) => {
      let reads = 0;
      const at = (index) => {
        reads++;
        return reader.at(index);
      };
      const edit: Edit = { op: "update", ref: 1, section: true, content: "## New" };
      applyEdits({ ...reader, at }, Array(length).fill(edit), options);
      return reads;
    };
    expect(countReads(100)).toBe(countReads(1));
  });
});

it("refuses a batch that would search a long text too many times", () => {
  const reader = createReader(open(`${"a ".repeat(2_000_000)}\n\nneedle`));
  expect(
    failureOf(() => applyEdits(reader, Array(300).fill(replaceText("needle", "pin")), options)),
  ).toMatchObject({ code: "limit_exceeded", details: { limit: "searchedCharacters" } });
});

it("pauses in a search for look-alikes, and finds them beyond the pause", () => {
  const above = "It’s  cafe\u0301… \r\n".repeat(40_000);
  const reader = createReader(open(`${above}\r\nThat’s  all`));
  const work = applyEditsPausing(reader, [replaceText("That's all", "That's it")], options);
  let [step, pauses] = [work.next(), 0];
  for (; !step.done; pauses++) step = work.next();
  expect(textOf(patchedBody(reader, step.value)) === `${above}\r\nThat’s  it`).toBe(true);
  expect(pauses).toBeGreaterThan(3);
});

describe("visible text in a line of 4 MB", () => {
  const [head, tail] = ["some **bold** words, ".repeat(100_000), " and _more_".repeat(180_000)];
  const reader = createReader(open(`${head}Due **next** week${tail}`));

  it("is replaced", () => {
    const patch = applyEdits(reader, [replaceText("Due next week", "Due this week")], options);
    expect(textOf(patchedBody(reader, patch)) === `${head}Due **this** week${tail}`).toBe(true);
  });

  it("is not looked through where it is everywhere", () =>
    expect(
      failureOf(() => applyEdits(reader, [replaceText("some bold words", "x", all)], options)),
    ).toMatchObject({ code: "ambiguous_match", message: expect.stringMatching(/Quote its source/) }));
});

it.each([
  ["blocks", "# Part\r\n\r\n- a\r\n- b\r\n\r\n".repeat(9000), 18_000, 36_000],
  ["one list", `${"1. a\n   - b\n".repeat(21_000)}1) c\n`, 2, 42_003],
])("a paced split pauses within %s", async (_name, text, blocks, nodes) => {
  let pauses = 0;
  const body = await splitMarkdownPaced(text, options, () => pauses++);
  expect([body.blocks.length, body.nextId - 1, textOf(body) === text]).toEqual([blocks, nodes, true]);
  // Finding where the lines are takes two.
  expect(pauses).toBe(4);
});
