import { describe, expect, it } from "vitest";
import { applyEdits } from "../../src/edit/pipeline.ts";
import { createReader } from "../../src/edit/reader.ts";
import {
  type Case,
  checkCase,
  checkEdit,
  checkRefusal,
  failureOf,
  nodeOf,
  replaceText,
} from "./check-edit.ts";
import { open, options } from "./laws.ts";

const all = { all: true };

describe("replaceText in the source", () => {
  it.each<Case>([
    ["keeps the emphasis around a word", "Due _Monday_\n", replaceText("Monday", "Friday"), "Due _Friday_\n"],
    ["writes dollars as they are", "Cost: TBD\n", replaceText("TBD", "$$5 $& $1"), "Cost: $$5 $& $1\n"],
    ["reads no pattern", "a.c abc (x)\n", [replaceText("a.c", "1"), replaceText("(x)", "2")], "1 abc 2\n"],
    [
      "replaces in code and front matter",
      "---\na: x\n---\n\n```\nx\n```\n",
      replaceText("x", "y", all),
      "---\na: y\n---\n\n```\ny\n```\n",
    ],
    [
      "looks only in the node named",
      "- x\n- y x\n\nx\n",
      replaceText("x", "z", { ref: "- y" }),
      "- x\n- y z\n\nx\n",
    ],
    ["finds lines, whatever their endings", "a\nb\nc\n", replaceText("a\r\nb", "x\ny"), "x\ny\nc\n"],
    ["replaces all from the left, where they overlap", "aaa\n", replaceText("aa", "b", all), "ba\n"],
    ["counts a line ending once", "a\nb\n", replaceText("\nb", " c"), "a c\n"],
    ["spans blocks", "# H\n\nA\n\nB\n\nC\n", replaceText("A\n\nB", "AB"), "# H\n\nAB\n\nC\n"],
    ["joins a block to the next", "A\n\nB\n", replaceText("A\n\n", "A "), "A B\n"],
    ["removes a line of a list", "- a\n- b\n- c\n", replaceText("- b\n", ""), "- a\n- c\n"],
    ["removes an emptied item", "- a\n- b\n- c\n", replaceText("- b", ""), "- a\n- c\n"],
    ["removes a block with its gap", "A\n\nB\n\nC\n", replaceText("B\n\n", ""), "A\n\nC\n"],
    ["changes blank lines", "A\n\n\n\nB\n", replaceText("\n\n\n\n", "\n\n"), "A\n\nB\n"],
    [
      "makes a paragraph of an item, not more of the one above",
      "- a\n- b\n",
      replaceText("- b", "b"),
      "- a\n\nb\n",
    ],
    ["closes a fence that it breaks", "```\nx\n```\n\nP\n", replaceText("x\n```", "y"), "```\ny\n```\n\nP\n"],
  ])("%s", checkCase);

  it("makes one change for each smallest node, and counts the matches", () => {
    const { changes } = checkEdit(
      "x x\n\n- x\n  - x\n- y\n  - x\n",
      replaceText("x", "z", all),
      "z z\n\n- z\n  - z\n- y\n  - z\n",
    );
    expect(changes.map(({ before, replaced }) => [before, replaced])).toEqual([
      ["x x", 2],
      ["- x\n  - x", 2],
      ["- x", 1],
    ]);
  });

  it("lists the refs of an ambiguous match", () => {
    const body = open("a x\n\n- b x\n- c\n");
    const refs = [nodeOf(body, "a x").ref, nodeOf(body, "- b x").ref];
    expect(failureOf(() => applyEdits(createReader(body), [replaceText("x", "y")], options))).toMatchObject({
      code: "ambiguous_match",
      message: expect.stringContaining(`#${refs[0]}, #${refs[1]}`),
      details: { refs, count: 2 },
    });
  });

  it.each([
    ["aaa", "aa"],
    ["- a\r\n- a\r\n- a", "- a\n- a"],
    ["a’a’a", "a'a"],
    ["*ha* ha *ha*", "ha ha"],
  ])("takes matches that overlap in %j as ambiguous", (text, find) =>
    checkRefusal(text, replaceText(find, "x"), "ambiguous_match", /2 times/),
  );

  it("points to the nearest text when there is no match", () => {
    const text = "Intro\n\nWe meet in Room 4 on Monday.\n\n下周三提交预算报告。\n";
    checkRefusal(text, replaceText("room 4", ""), "no_match", /node 2: "We meet in Room 4/);
    checkRefusal(text, replaceText("下周四提交预算报告", ""), "no_match", /node 3/);
    checkRefusal(text, replaceText("zebra", ""), "no_match", /document\. Quote/);
  });
});

describe("replaceText in the visible text", () => {
  it.each<Case>([
    ["crosses a mark", "Due **next** week\n", replaceText("Due next week", "Due Friday"), "Due Friday\n"],
    [
      "keeps the marks of words that stay",
      "Due __next__ week, _really_\n",
      replaceText("Due next week", "Due next month"),
      "Due __next__ month, _really_\n",
    ],
    [
      "keeps the mark of a word that changes",
      "Due __next__ week\n",
      replaceText("Due next week", "Due this week"),
      "Due __this__ week\n",
    ],
    ["takes Markdown as content", "Due **next** week\n", replaceText("next week", "*soon*"), "Due *soon*\n"],
    ["adds words outside a mark", "a **b** c\n", replaceText("b c", "b and c"), "a **b** and c\n"],
    [
      "looks only in the item named",
      "- *a* b\n  - *a* b c\n",
      replaceText("a b", "a x", { ref: "- *a* b c" }),
      "- *a* b\n  - *a* x c\n",
    ],
    [
      "escapes a pipe in a cell",
      "| h |\n|---|\n| *a* b |\n",
      replaceText("a b", "a x|y"),
      "| h |\n|---|\n| *a* x\\|y |\n",
    ],
    [
      "reads no Markdown in the words that stay",
      "Type `*x*` for __bold__\n",
      replaceText("*x* for bold", "*x* to get bold"),
      "Type `*x*` to get __bold__\n",
    ],
    [
      "links a new address to itself",
      "*See* https://a.com/old\n",
      replaceText("See https://a.com/old", "See https://a.com/new"),
      "*See* https://a.com/new\n",
    ],
    ["joins code that comes together", "`a b` or `c d`\n", replaceText("a b or c d", "a d"), "`a d`\n"],
    [
      "keeps a link whose text was its label",
      "See [the docs] now\n\n[the docs]: /x\n",
      replaceText("docs now", "guide now"),
      "See [the guide][the docs] now\n\n[the docs]: /x\n",
    ],
    [
      "passes a Chinese address",
      "见[原则](#索引)一节\n",
      replaceText("原则一节", "原则一章"),
      "见[原则](#索引)一章\n",
    ],
    ["works in a container", "::: tip\nA *b* c\n:::\n", replaceText("b c", "b d"), "::: tip\nA *b* d\n:::\n"],
    ["cuts into a mark", "**one two** three\n", replaceText("two three", "four"), "**one** four\n"],
    ["deletes", "a **b** c d\n", replaceText("b c ", ""), "a d\n"],
    [
      "works in Chinese",
      "**截止：**周五提交\n",
      replaceText("截止：周五", "截止：周一"),
      "**截止：**周一提交\n",
    ],
    ["crosses a wrapped line", "one two\nthree four\n", replaceText("two three", "2 3"), "one 2 3 four\n"],
    [
      "reads escapes and entities",
      "a\\_b &amp; c &copy;\n",
      replaceText("a_b & c", "a_b & d"),
      "a\\_b &amp; d &copy;\n",
    ],
    [
      "keeps a reference link",
      "See [the docs][d] now\n\n[d]: /x\n",
      replaceText("docs now", "docs later"),
      "See [the docs][d] later\n\n[d]: /x\n",
    ],
    [
      "touches one item",
      "+   a  *b*\n+   c `d` e\n",
      replaceText("c d e", "c d f"),
      "+   a  *b*\n+   c `d` f\n",
    ],
    [
      "touches one cell",
      "a|b\n-|-\n**x** y  |  _z_\n",
      replaceText("x y", "x w"),
      "a|b\n-|-\n**x** w  |  _z_\n",
    ],
    [
      "works in a quote and a heading",
      "A *b* c\n===\n\n>A *b* c\n",
      replaceText("b c", "b d", all),
      "A *b* d\n===\n\n>A *b* d\n",
    ],
    [
      "works in a callout",
      "> [!NOTE]\n> Due **next** week\n",
      replaceText("next week", "next month"),
      "> [!NOTE]\n> Due **next** month\n",
    ],
  ])("%s", checkCase);

  it("refuses several matches, and blocks as content", () => {
    checkRefusal("*a* b, *a* b\n", replaceText("a b", "c"), "ambiguous_match", /2 times/);
    checkRefusal("*a* b\n", replaceText("a b", "c\n\nd"), "invalid_input", /Markdown source/);
  });
});
