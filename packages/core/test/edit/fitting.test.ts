import { describe, expect, it } from "vitest";
import { applyEdits, createReader, patchedBody, replaceContent } from "../../src/edit/index.ts";
import { runThrough } from "../../src/markdown/pausable.ts";
import {
  type Case,
  checkCase,
  checkEdit,
  checkRefusal,
  insertAfter,
  moveAfter,
  nodeOf,
  remove,
  replaceText,
  update,
} from "./check-edit.ts";
import { open, options, textOf } from "./laws.ts";

const table = (row: string) => `| a | b |\n|---|---|\n${row}\n`;
const row = table("| TBD | keep |");

describe("replaced text is fitted to its place", () => {
  it.each<Case>([
    [
      "a pipe in a cell",
      row,
      replaceText("TBD", "[[Plans/Basic|Basic]]"),
      table("| [[Plans/Basic\\|Basic]] | keep |"),
    ],
    [
      "a pipe in a row that the batch also updates",
      row,
      [update("| TBD | keep |", "| TBD | kept |"), replaceText("TBD", "x|y")],
      table("| x\\|y | kept |"),
    ],
    [
      "a line in a quote that the batch also updates",
      "> TBD\n",
      [update("> TBD", "> TBD now"), replaceText("TBD", "a\n\nb")],
      "> a\n>\n> b now\n",
    ],
    [
      "a pipe in code that would add a cell",
      row,
      update("| TBD | keep |", "| `a | b` | keep |"),
      table("| `a \\| b` | keep |"),
    ],
    ["backticks in cells of their own", row, update("| TBD | keep |", "| ` | ` |"), table("| ` | ` |")],
    [
      "an empty first cell with no outer pipe",
      table("TBD | keep"),
      replaceText("TBD", ""),
      table("|  | keep"),
    ],
    [
      "a first cell that looks like an item",
      table("TBD | keep"),
      replaceText("TBD", "- no"),
      table("| - no | keep"),
    ],
    ["an escaped pipe", row, replaceText("TBD", "a\\|b"), table("| a\\|b | keep |")],
    ["two lines in a cell", row, replaceText("TBD", "one\ntwo\n"), table("| one<br>two | keep |")],
    ["a backslash before the pipe", table("|TBD|keep|"), replaceText("TBD", "C:\\"), table("|C:\\ |keep|")],
    [
      "a cell in a callout",
      "> [!TIP]\n> | a | b |\n> |-|-|\n> | TBD | c |\n",
      replaceText("TBD", "x|y"),
      "> [!TIP]\n> | a | b |\n> |-|-|\n> | x\\|y | c |\n",
    ],
    ["a wikilink in a whole row", row, update("| TBD", "| [[a|b]] | keep |"), table("| [[a\\|b]] | keep |")],
    [
      "rows that are written as source",
      row,
      replaceText("keep |", "keep |\n| c | d |"),
      table("| TBD | keep |\n| c | d |"),
    ],
    ["a pipe outside a table", "- TBD\n", replaceText("TBD", "a|b"), "- a|b\n"],
    ["paragraphs in a quote", "> TBD\n> end\n", replaceText("TBD", "one\n\ntwo"), "> one\n>\n> two\n> end\n"],
    ["a list in a quote", "> TBD\n", replaceText("TBD", "To do:\n\n- a\n- b"), "> To do:\n>\n> - a\n> - b\n"],
    [
      "lines that have their quote marks",
      "> TBD\n",
      replaceText("TBD", "one\n>\n> two"),
      "> one\n>\n> two\n",
    ],
    [
      "a callout",
      "> [!NOTE] Title\n> TBD\n",
      replaceText("TBD", "one\n\ntwo"),
      "> [!NOTE] Title\n> one\n>\n> two\n",
    ],
    ["paragraphs in an item", "1. TBD\n2. b\n", replaceText("TBD", "one\n\ntwo"), "1. one\n\n   two\n2. b\n"],
    [
      "an item in a quote",
      "> - [ ] TBD\n> - b\n",
      replaceText("TBD", "one\ntwo\n- c"),
      "> - [ ] one\n>   two\n> - c\n> - b\n",
    ],
    ["a new item", "- a\n  - TBD\n", replaceText("TBD", "b\n  - c"), "- a\n  - b\n  - c\n"],
    [
      "code in an item",
      "- a\n  ```\n  TBD\n  ```\n",
      replaceText("TBD", "- x\n# y"),
      "- a\n  ```\n  - x\n  # y\n  ```\n",
    ],
    ["indented code", "    TBD\n", replaceText("TBD", "x\ny"), "    x\n    y\n"],
    ["a footnote", "[^long-name]: TBD\n", replaceText("TBD", "x\n\ny"), "[^long-name]: x\n\n    y\n"],
    [
      "a paragraph added below a list",
      "- a\n- last\n",
      replaceText("last", "last\n\nAfter"),
      "- a\n- last\n\nAfter\n",
    ],
    ["formatted text in a quote", "> *a* b\n", replaceText("a b", "a b\nc"), "> *a* b\n> c\n"],
  ])("%s", checkCase);
});

describe("text that differs only in look-alikes", () => {
  it.each<Case>([
    [
      "a no-break space",
      "Pay 20\u00a0EUR by Friday\n",
      replaceText("20 EUR by Friday", "20 EUR by Monday"),
      "Pay 20\u00a0EUR by Monday\n",
    ],
    ["one between changed words", "Pay 20\u00a0EUR\n", replaceText("20 EUR", "30 USD"), "Pay 30\u00a0USD\n"],
    [
      "curly quotes",
      "It’s the “final” draft\n",
      replaceText('It\'s the "final" draft', 'It\'s the "last" draft'),
      "It’s the “last” draft\n",
    ],
    ["curly quotes in the find", "It's late\n", replaceText("It’s late", "It’s early"), "It's early\n"],
    [
      "quotes and marks",
      "It’s **so** late\n",
      replaceText("It's so late", "It's so early"),
      "It’s **so** early\n",
    ],
    [
      "a tab in code",
      "```\nall:\n\tcc a.c\n```\n",
      replaceText("all:\n    cc a.c", "all:\n    cc b.c"),
      "```\nall:\n\tcc b.c\n```\n",
    ],
    ["trailing spaces", "- one  \n- two \n", replaceText("- one\n- two", "- 1\n- 2"), "- 1  \n- 2 \n"],
    ["dashes and dots", "1–2… go\n", replaceText("1-2... go", "1-3... go"), "1–3… go\n"],
    [
      "invisible characters",
      "co\u00adop\u200b shop\n",
      replaceText("coop shop", "coop store"),
      "co\u00adop\u200b store\n",
    ],
    ["decomposed letters", "cafe\u0301 noir\n", replaceText("café noir", "café crème"), "cafe\u0301 crème\n"],
    [
      "Chinese punctuation",
      "截止：周五，下午\n",
      replaceText("截止:周五,下午", "截止:周一,下午"),
      "截止：周一，下午\n",
    ],
    ["yields to an exact match", "it’s it's\n", replaceText("it's", "is"), "it’s is\n"],
  ])("%s", checkCase);

  it("is not found by an edit that is about those forms", () => {
    checkRefusal("a\tb\u00a0c\n", replaceText("  ", " ", { all: true }), "no_match", /not in/);
    checkRefusal("‘so’ it is\n", replaceText("'so", "’so"), "no_match", /not in/);
  });

  it("must be unique", () =>
    checkRefusal("it’s\n\nit‘s\n", replaceText("it's", "x"), "ambiguous_match", /2 times/));

  it("keeps its odd spaces when an agent retypes it", () => {
    const body = open("Pay 20\u00a0EUR by Friday\n");
    const [reader, agent, content] = [
      createReader(body),
      { ...options, agent: true },
      "Pay 20 EUR by Monday\n",
    ];
    for (const patch of [
      applyEdits(reader, [update(nodeOf(body, "Pay").ref, content)], agent),
      runThrough(replaceContent(reader, content, agent)),
    ])
      expect(textOf(patchedBody(reader, patch))).toBe("Pay 20\u00a0EUR by Monday\n");
  });
});

describe("an ordered list keeps its start", () => {
  const list = "1. wash\n2. dry\n3. fold\n";
  it.each<Case>([
    ["when its first item is deleted", list, remove("1. wash"), "1. dry\n3. fold\n"],
    ["or its first two", "5) a\n6) b\n7) c\n", [remove("5) a"), remove("6) b")], "5) c\n"],
    ["or its first line", list, replaceText("1. wash\n", ""), "1. dry\n3. fold\n"],
    ["when the first is moved", list, moveAfter("1. wash", "3. fold"), "1. dry\n3. fold\n4. wash\n"],
    [
      "when the second is updated too",
      list,
      [remove("1. wash"), update("2. dry", "air")],
      "1. air\n3. fold\n",
    ],
    ["within an item", "- a\n  1. x\n  2. y\n", remove("1. x"), "- a\n  1. y\n"],
    ["with a shorter number", "9. a\n10. b\n    - c\n", remove("9. a"), "9.  b\n    - c\n"],
  ])("%s", checkCase);

  it("and says so, and the item keeps its id", () => {
    const { changes, idBefore, idAfter } = checkEdit(list, remove("1. wash"), "1. dry\n3. fold\n");
    expect(changes[0]?.seams).toEqual([{ kind: "renumbered", above: "", added: "1.", below: "2. dry" }]);
    expect(idAfter("1. dry")).toBe(idBefore("2. dry"));
  });
});

describe("an item that is written with more indentation", () => {
  it.each<Case>([
    ["goes within the one above", "- a\n- b\n- c\n", update("- b", "  - b"), "- a\n  - b\n- c\n"],
    [
      "takes its children along",
      "- a\n- b\n  - c\n",
      update("- b", "  - b\n    - c"),
      "- a\n  - b\n    - c\n",
    ],
    ["starts a numbered sublist at 1", "1. a\n2. b\n", update("2. b", "  2. b"), "1. a\n   1. b\n"],
    [
      "stays at a depth that it already has",
      "- a\n  - b\n  - c\n",
      update("- c", "  - x"),
      "- a\n  - b\n  - x\n",
    ],
    ["goes deeper from there", "- a\n  - b\n  - c\n", update("- c", "    - c"), "- a\n  - b\n    - c\n"],
    ["is inserted as a child of a numbered item", "1. a\n", insertAfter("1. a", "  - b"), "1. a\n   - b\n"],
  ])("%s", checkCase);
});
