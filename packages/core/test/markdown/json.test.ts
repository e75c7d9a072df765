import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { joinBlocks } from "../../src/markdown/block.ts";
import {
  fromProseMirrorJSON,
  schema,
  splitMarkdown,
  toProseMirrorJSON,
} from "../../src/prosemirror/index.ts";
import { randomMarkdown } from "./random-markdown.ts";

const trip = (markdown) => fromProseMirrorJSON(JSON.parse(JSON.stringify(toProseMirrorJSON(markdown))));
const nodeOf = (markdown) => schema.nodeFromJSON(toProseMirrorJSON(markdown));
const text = (value, ...marks) => ({ type: "text", text: value, marks: marks.map((type) => ({ type })) });
const paragraph = (...content) => ({ type: "paragraph", content });
const write = (...content) => fromProseMirrorJSON({ type: "doc", content });

/** Runs the check on the source, and after one and two trips through JSON and the serialiser. */
function afterAnyTrips(markdown, check) {
  expect(joinBlocks(splitMarkdown(markdown, { maxDepth: 100 }).blocks)).toBe(markdown);
  for (const version of [markdown, trip(markdown), trip(trip(markdown))]) {
    nodeOf(version).check();
    check(nodeOf(version), version);
  }
}

const reads = (markdown, tree) => afterAnyTrips(markdown, (doc) => expect(String(doc)).toBe(`doc(${tree})`));

describe("what other converters break", () => {
  it("keeps escaped markers as text", () =>
    reads(
      "2026\\. A good year\n\n\\- 5 degrees",
      'paragraph("2026. A good year"), paragraph("- 5 degrees")',
    ));

  it("keeps a fence within code", () => reads("````\na\n```\nb\n````", 'codeBlock("a\\n```\\nb")'));

  it("keeps bold within italic", () =>
    reads(
      "*ship **on Monday** only*",
      'paragraph(italic("ship "), italic(bold("on Monday")), italic(" only"))',
    ));

  it("keeps a list tight", () =>
    afterAnyTrips("- salt\n- flour", (_, markdown) => expect(markdown.trim()).toBe("- salt\n- flour")));

  it("keeps one task among plain items", () =>
    afterAnyTrips("- agenda\n- [x] book room\n- notes", (doc) =>
      expect(doc.child(0).children.map((item) => [item.textContent, item.attrs.checked])).toEqual([
        ["agenda", null],
        ["book room", true],
        ["notes", null],
      ]),
    ));

  it("keeps a pipe in a cell's code", () =>
    reads(
      "| type |\n|---|\n| `on \\| off` |",
      'table(tableRow(tableHeader(paragraph("type"))), tableRow(tableCell(paragraph(code("on | off")))))',
    ));

  it("reads emphasis next to Chinese punctuation", () =>
    reads("**截止：**周五", 'paragraph(bold("截止："), "周五")'));

  it("keeps a list nested 60 deep", () => {
    const levels = Array.from({ length: 60 }, (_, level) => `${"  ".repeat(level)}- level ${level}`);
    const markdown = `${levels.join("\n")}\n\nafter\n`;
    afterAnyTrips(markdown, (doc, version) => {
      expect(version).toBe(markdown);
      expect(doc.child(0).textContent).toContain("level 59");
    });
  });
});

it.each([
  "---\ntitle: a\n---\n\n# Title\n",
  "**[a](/a)** and [**b**](/b), ***d***, *e *f* g*\n",
  "**_c_**\n",
  '[a](/u)[b](/u) [](/empty) ![a_b](/图.png "t") <https://a.org> www.a.org/b_c README.md\n',
  "snake_case, 2 * 3, a[0], AT&T, $5 or $6, 1 < 2\n",
  "[[Page|alias]] ![[Embed]] $a_1 * b_2$ [^1] <kbd>K</kbd> <u>under</u> [[1]](/cite)\n",
  "wrapped\nline\\\nbroken\n",
  "3. a\n\n4. [ ] b\n\n1) c\n",
  "- [ ] a\n  - [x] b\n- [ ]\n",
  "- ```js {1} title\n  a\n  ```\n- > b\n",
  "| a | b |\n| :-: | --: |\n| c<br>d |  |\n",
  "so\n$$\nx\n$$\n",
])("writes %j as it was", (markdown) => expect(trip(markdown)).toBe(markdown));

it("resolves reference links across blocks, and keeps their definitions", () =>
  expect(trip("[a] and \\[a\\]\n\n[a]: /url 'T'\n")).toBe("[a](/url \"T\") and \\[a\\]\n\n[a]: /url 'T'\n"));

it("gives blocks, items and rows their stored ids", () => {
  const ids = [];
  const { blocks } = splitMarkdown("a\n\n> - b\n>   - c\n\n| d |\n|---|\n| e |\n", {
    maxDepth: 100,
    firstId: 40,
  });
  schema.nodeFromJSON(toProseMirrorJSON({ blocks })).descendants((node) => {
    if (node.attrs.id) ids.push(`${node.type.name} ${node.attrs.id}`);
  });
  expect(ids).toEqual([
    "paragraph 40",
    "blockquote 41",
    "listItem 42",
    "listItem 43",
    "table 44",
    "tableRow 45",
    "tableRow 46",
  ]);
});

describe("JSON from an editor", () => {
  it("moves spaces out of emphasis", () =>
    expect(write(paragraph(text("a"), text(" b ", "bold"), text("c ")))).toBe("a **b** c\n"));

  it("keeps emphasis that ends in punctuation before a letter", () =>
    expect(String(nodeOf(write(paragraph(text("Note:", "bold"), text("text")))))).toBe(
      'doc(paragraph(bold("Note:"), "text"))',
    ));

  it("writes no letter as an entity", () =>
    expect(
      write(paragraph(text("注意：", "bold"), text("螺蛳粉 "), text("Note:", "bold"), text("text"))),
    ).toBe("**注意：**螺蛳粉 <strong>Note:</strong>text\n"));

  it("leaves out empty paragraphs, and takes an image as a block", () =>
    expect(write(paragraph(), { type: "image", attrs: { src: "/a b.png" } }, paragraph())).toBe(
      "![](/a%20b.png)\n",
    ));

  it("keeps the text of merged cells, and of cells with several blocks", () => {
    const cell = (attrs, ...lines) => ({
      type: "tableCell",
      attrs,
      content: lines.map((line) => paragraph(text(line))),
    });
    const rows = [[cell({ rowspan: 2 }, "a"), cell({}, "b", "c")], [cell({}, "d")]];
    expect(write({ type: "table", content: rows.map((content) => ({ type: "tableRow", content })) })).toBe(
      "| a | b<br>c |\n| --- | --- |\n|  | d |\n",
    );
  });

  it("is refused if it has a node that Markdown cannot hold", () =>
    expect(() => write({ type: "video" })).toThrow(
      expect.objectContaining({ code: "invalid_input", message: expect.stringContaining("video") }),
    ));
});

describe("seeded", () => {
  const options = { seed: 20270102, numRuns: Number(process.env.FUZZ_RUNS ?? 600) };
  const pieces = [..."ab中：*_`~[]()<>!#-+=|$&\\:.1 ", "&amp;", "<b>", "[^1]", "[[a]]", "\n"];
  const typed = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 })
    .map((all) => all.join(""));

  it("any Markdown gives a valid document", () =>
    fc.assert(
      fc.property(randomMarkdown, (markdown) => nodeOf(markdown).check()),
      options,
    ));

  it("any typed text stays that text, with any marks", () => {
    const visible = (value) => value.replace(/\s/g, "");
    const runs = fc.array(fc.tuple(typed, fc.subarray(["italic", "bold", "strike", "code"])), {
      minLength: 1,
      maxLength: 4,
    });
    const renderer = new MarkdownIt({ html: true });
    fc.assert(
      fc.property(runs, (all) => {
        const markdown = write(paragraph(...all.map(([value, marks]) => text(value, ...marks))));
        const doc = nodeOf(markdown);
        expect(doc.children.map(({ type }) => type.name)).toEqual(["paragraph"]);
        const texts = doc.child(0).children.map((child) => child.text ?? "");
        expect(visible(texts.join(""))).toBe(visible(all.map(([value]) => value).join("")));
        expect(markdown).not.toMatch(/&#(?!10;)\d+;/);
        expect(renderer.render(markdown)).not.toContain("<b>");
      }),
      options,
    );
  });
});
