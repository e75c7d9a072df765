import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { joinBlocks } from "../../src/markdown/block.ts";
import { missingCloser, splitMarkdown } from "../../src/markdown/split.ts";
import { randomMarkdown } from "./random-markdown.ts";

const split = (text, options = {}) => splitMarkdown(text, { maxDepth: 100, ...options });
const blocksOf = (text) => split(text).blocks.map(({ type, source }) => [type, source]);
const innerOf = (text) =>
  split(text).blocks.flatMap(({ source, inner = [] }) =>
    inner.map(({ type, start, end }) => [type, source.slice(start, end)]),
  );

describe("blocks", () => {
  it.each([
    ["frontMatter", "---\ntitle: a\n\ntags: [b]\n---"],
    ["frontMatter", '+++\ntitle = "a"\n+++'],
    ["htmlBlock", "<!-- a\n\nb -->"],
    [
      "htmlBlock",
      "<details>\n<summary>More</summary>\n\n## In `</details>`\n\n<details>\n\nb\n\n</details>\n\n</details>",
    ],
    ["htmlBlock", '<div align="center">\n\n```\n</div>\n```\n\n</div>'],
    ["mathBlock", "$$\na\n\n- b\n$$"],
    ["mathBlock", "$$\\begin{aligned}\na\n\nb\n\\end{aligned}$$"],
    ["footnoteDefinition", "[^1]: a\nlazy\n\n    b"],
    ["linkDefinition", '[a]: /a\n[b]: /b\n  "title"'],
    ["callout", "> [!NOTE]- Title\n> - a\n>\n> b"],
    ["callout", '!!! note "Title"\n\n    a\n\n    b'],
    ["container", "::: a\n\n::: b\nc\n:::\n\n```\n:::\n```\n\n:::"],
    ["container", ":::: a\n::: never closed\n\n::::"],
  ])("keeps a %s whole, with no inner nodes: %j", (type, source) => {
    expect(blocksOf(`${source}\n\nafter\n`)).toEqual([
      [type, source],
      ["paragraph", "after"],
    ]);
    expect(innerOf(source)).toEqual([]);
  });

  it.each([
    ["$$5 a head\n\nafter", ["paragraph", "paragraph"]],
    ["so $$\nx\n$$\n\nafter", ["paragraph", "paragraph"]],
    ["so\n$$\nx\n$$\nafter", ["paragraph", "mathBlock", "paragraph"]],
    ["$$5\n> q\n# h\nx $$", ["paragraph", "blockquote", "heading", "paragraph"]],
    ["$$ a\n+ b\n$$", ["mathBlock"]],
    [":::\n\nafter", ["paragraph", "paragraph"]],
    ["---\n\n# Slide\n\n---", ["horizontalRule", "heading", "horizontalRule"]],
    ["---\nnever: closed", ["horizontalRule", "paragraph"]],
    ['<div dir="rtl">\n\n# Title\n\ntext', ["htmlBlock", "heading", "paragraph"]],
    ["- [ ] a\n- [x] b\n\n* [ ] c\n* d", ["taskList", "bulletList"]],
  ])("tells look-alikes apart: %j", (text, types) =>
    expect(split(text).blocks.map(({ type }) => type)).toEqual(types),
  );

  it("has no front matter or byte order mark in a fragment", () => {
    expect(split("---\na: 1\n---", { fragment: true }).blocks[0].type).toBe("horizontalRule");
    expect(split("\uFEFFa", { fragment: true }).lead).toBe("");
  });

  it.each(["", " \t\n\r\n", "\uFEFF"])("has no blocks in %j", (text) =>
    expect(split(text)).toEqual({ lead: text, blocks: [], nextId: 1 }),
  );

  it("keeps mixed line endings, and counts ids in document order", () =>
    expect(split("\uFEFF\n# a\r\r- b\r\n- c\n \n", { firstId: 7 })).toEqual({
      lead: "\uFEFF\n",
      nextId: 11,
      blocks: [
        { id: 7, type: "heading", source: "# a", gap: "\r\r" },
        {
          id: 8,
          type: "bulletList",
          source: "- b\r\n- c",
          gap: "\n \n",
          inner: [
            { id: 9, type: "listItem", start: 0, end: 3 },
            { id: 10, type: "listItem", start: 5, end: 8 },
          ],
        },
      ],
    }));

  it.each([
    ["````js\nx\n```", "````"],
    ["$$\nx", "$$"],
    [":::: a\n::: b\n~~~", "~~~\n:::\n::::"],
    ["<details>\n\nx", "</details>"],
    ["<!-- x", "-->"],
    ["```\nx\n```", ""],
  ])("closes %j with %j", (text, closer) => {
    expect(missingCloser(text, { maxDepth: 100 })).toBe(closer);
    expect(blocksOf(`${text}\n${closer}\n\nafter`).at(-1)).toEqual(["paragraph", "after"]);
  });
});

describe("inner nodes", () => {
  it("span an item from its marker to its last line of text", () =>
    expect(innerOf("> 1. - [x] a\n>\n>    b \n>\n> 2.\tc\n")).toEqual([
      ["listItem", "1. - [x] a\n>\n>    b "],
      ["taskItem", "- [x] a"],
      ["listItem", "2.\tc"],
    ]));

  it("leave out a table's delimiter row", () =>
    expect(innerOf("- | a |\n  |---|\n  | b |").slice(1)).toEqual([
      ["tableRow", "| a |"],
      ["tableRow", "| b |"],
    ]));

  it("cover every row of a table with more missing cells than markdown-it allows", () => {
    const { blocks } = split(`${"|a".repeat(20)}|\n${"|-".repeat(20)}|\n${"|x|\n".repeat(10_000)}`);
    expect(blocks.map(({ inner }) => inner?.length)).toEqual([10_001]);
  });
});

it("lets a quote go on without its marker, and parts one that keeps doing so", () => {
  expect(blocksOf(`> a\n${"b\n".repeat(500)}> c`)).toHaveLength(1);
  expect(blocksOf("> a\nb\n".repeat(40)).map(([type]) => type)).toEqual(["blockquote", "blockquote"]);
});

it("takes nesting up to the limit, and refuses more", () => {
  expect(innerOf(`${"- ".repeat(100)}a`)).toHaveLength(100);
  for (const lead of ["- ".repeat(101), ">".repeat(100_000)]) {
    expect(() => split(`${lead}a`)).toThrow(expect.objectContaining({ code: "limit_exceeded" }));
  }
});

describe("any text", () => {
  const options = { seed: 20270102, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) };

  it("joins to give itself back, and splits alike with any line endings", () =>
    fc.assert(
      fc.property(
        randomMarkdown,
        fc.constantFrom("\r\n", "\r"),
        fc.constantFrom("", "\uFEFF"),
        (text, ending, mark) => {
          const saved = mark + text.replaceAll("\n", ending);
          const { lead, blocks } = split(saved);
          expect(lead + joinBlocks(blocks)).toBe(saved);
          expect(lead.slice(mark.length) + blocks.map(({ gap }) => gap).join("")).toMatch(/^[ \t\r\n]*$/);
          const withEnding = ([type, source]) => [type, source.replaceAll("\n", ending)];
          expect(blocksOf(saved)).toEqual(blocksOf(text).map(withEnding));
          expect(innerOf(saved)).toEqual(innerOf(text).map(withEnding));
        },
      ),
      options,
    ));

  it("splits in any window of blocks as it does whole", () =>
    fc.assert(
      fc.property(randomMarkdown, fc.nat(), fc.nat(), (text, from, count) => {
        const { blocks } = split(text, { fragment: true });
        const start = from % (blocks.length || 1);
        let end = start + 1 + (count % 3);
        while (end < blocks.length && !/\n[ \t]*\n/.test(blocks[end - 1].gap)) end++;
        const window = blocks.slice(start, end);
        expect(split(joinBlocks(window), { fragment: true, firstId: window[0]?.id }).blocks).toEqual(window);
      }),
      options,
    ));
});
