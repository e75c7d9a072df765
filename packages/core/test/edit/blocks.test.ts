import { describe, expect, it } from "vitest";
import { changesDiff } from "../../src/diff/index.ts";
import { createReader, patchedBody } from "../../src/edit/reader.ts";
import { renameTitle } from "../../src/edit/title.ts";
import {
  type Case,
  checkCase,
  checkEdit,
  checkRefusal,
  insertAfter,
  insertBefore,
  moveAfter,
  moveBefore,
  remove,
  replace,
  update,
} from "./check-edit.ts";
import { open, options, textOf } from "./laws.ts";

describe("edits of blocks", () => {
  it.each<Case>([
    [
      "updates one, and leaves the spacing",
      "A\n\n\nB  \n\n\n\nC",
      update("B", "\nNew\nlines\n\n"),
      "A\n\n\nNew\nlines\n\n\n\nC",
    ],
    ["inserts with a blank line on each side", "# H\n- a\n", insertAfter("# H", "P"), "# H\n\nP\n\n- a\n"],
    ["appends to a file with no final newline", "A\n\nB", insertAfter("@end", "C\n"), "A\n\nB\n\nC"],
    ["deletes the last, and keeps the final newline", "A\n\nB\n", remove("B"), "A\n"],
    ["deletes the only one", "A\n", remove("A"), ""],
    ["keeps the wider gap of a deleted one", "# H\nP\n\nQ\n", remove("P"), "# H\n\nQ\n"],
    ["deletes on an update to nothing", "A\n\nB\n", update("A", " \n"), "B\n"],
    ["drops a byte order mark in content", "A\n", insertBefore("A", "\uFEFFB"), "B\n\nA\n"],
    [
      "prepends below front matter and the title",
      "---\na: 1\n---\n# T\n\nA\n",
      insertBefore("@start", "N"),
      "---\na: 1\n---\n# T\n\nN\n\nA\n",
    ],
    [
      "overwrites @start, not the title",
      "# T\n\nA\n\nB\n",
      [update("@start", "N"), remove("@end")],
      "# T\n\nN\n",
    ],
    ["prepends to an empty document", "", insertBefore("@start", "N"), "N\n"],
    ["appends to a blank document", "\n  ", insertAfter("@end", "N"), "\nN\n"],
    ["prepends to a title alone", "# T\n", insertBefore("@start", "N"), "# T\n\nN\n"],
    [
      "never takes the title for @end",
      "# T\n",
      [update("@end", "N"), insertBefore("@end", "M")],
      "# T\n\nN\n\nM\n",
    ],
    ["moves the first to the end", "A\n\nB\n\nC\n", moveAfter("A", "@end"), "B\n\nC\n\nA\n"],
    [
      "moves a section, block after block",
      "A\n\n## H\n\nP\n\nQ\n",
      [moveBefore("## H", "A"), moveAfter("P", "## H"), moveAfter("Q", "P")],
      "## H\n\nP\n\nQ\n\nA\n",
    ],
  ])("%s", checkCase);

  it("keeps the id on update and move, and gives new ones on replace", () => {
    const { idBefore, idAfter, old } = checkEdit(
      "A\n\nB\n\nC\n",
      [update("A", "A1\n\nA2"), replace("B", "B1"), moveBefore("C", "A")],
      "C\n\nA1\n\nA2\n\nB1\n",
    );
    expect([idAfter("A1"), idAfter("C")]).toEqual([idBefore("A"), idBefore("C")]);
    expect([idAfter("A2"), idAfter("B1")]).toEqual([old.nextId, old.nextId + 1]);
  });

  it("gives no change for edits that change nothing", () => {
    const text = "A\n\nB\n\n- c\n- d\n";
    const edits = [update("A", "A\n"), replace("- c", "c"), moveAfter("B", "A"), insertAfter("B", "\n")];
    const { changes, body, old } = checkEdit(text, edits, text);
    expect([changes, body]).toEqual([[], old]);
  });

  it("refuses a move with no destination, and deleting from an empty document", () => {
    checkRefusal("A\n", { op: "move", ref: "A" }, "invalid_input", /either `before` or `after`/);
    checkRefusal("# T\n", remove("@start"), "not_found", /no node @start/);
  });

  it("refuses content that nests too deeply", () => {
    checkRefusal("A\n", update("A", `${"> ".repeat(101)}x`), "limit_exceeded", /depth/);
  });
});

describe("seams", () => {
  it.each<Case>([
    ["closes a fence", "A\n\nB\n", insertAfter("A", "```js\nx"), "A\n\n```js\nx\n```\n\nB\n"],
    ["closes a comment", "A\n\nB\n", update("A", "<!-- x"), "<!-- x\n-->\n\nB\n"],
    [
      "closes a container and the fence in it",
      "A\n\nB\n",
      update("A", "::: tip\n~~~\nx"),
      "::: tip\n~~~\nx\n~~~\n:::\n\nB\n",
    ],
    ["closes a fence that ended the file", "```\nx\n", insertAfter("@end", "B"), "```\nx\n```\n\nB\n"],
    [
      "leaves open an element that takes nothing in",
      "<div>\n\n# H\n\n</div>\n",
      update("<div>", "<div id=a>"),
      "<div id=a>\n\n# H\n\n</div>\n",
    ],
    ["keeps code out of a list", "- a\n\nP\n\n    code\n", remove("P"), "- a\n\n<!-- -->\n\n    code\n"],
    ["keeps two code blocks two", "    a\n\nP\n\n    b\n", remove("P"), "    a\n\n<!-- -->\n\n    b\n"],
    [
      "keeps a list from becoming a sublist",
      "- a\n\nP\n\n  - b\n",
      remove("P"),
      "- a\n\n<!-- -->\n\n  - b\n",
    ],
    ["keeps two paragraphs two", "A\n# H\nB\n", remove("# H"), "A\n\nB\n"],
    ["keeps a price from opening a formula", "A\n# $$\n", update("A", "$$5"), "$$5\n\n# $$\n"],
    [
      "keeps a table that starts with a marker out of a list",
      "- a\n\nP\n\n- a | b\n  --|--\n",
      remove("P"),
      "- a\n\n<!-- -->\n\n- a | b\n  --|--\n",
    ],

    [
      "changes nothing with a fence that it closes as it was",
      "```\nx\n```\n",
      replace("```", "```\nx"),
      "```\nx\n```\n",
    ],
    ["keeps a rule from underlining", "# H\n---\n", update("# H", "P"), "P\n\n---\n"],
    [
      "appends to a tight list tightly",
      "- a\n- b\n",
      insertAfter("@end", "- c\n- d"),
      "- a\n- b\n- c\n- d\n",
    ],
    ["appends to a loose list loosely", "- a\n\n- b\n", insertAfter("@end", "- c"), "- a\n\n- b\n\n- c\n"],
    [
      "inserts below front matter, not above",
      "---\na: 1\n---\n\nA\n",
      insertBefore("---", "N"),
      "---\na: 1\n---\n\nN\n\nA\n",
    ],
    ["adds front matter", "# T\n", insertBefore("# T", "---\na: 1\n---"), "---\na: 1\n---\n\n# T\n"],
    [
      "makes no front matter of a rule that comes first",
      "A\n\n---\nB\n\n---\n",
      remove("A"),
      "\n---\nB\n\n---\n",
    ],
    [
      "makes no front matter with a far rule",
      "---\nA\n\nB\n\nC\n\nD\n",
      insertAfter("D", "---"),
      "\n---\nA\n\nB\n\nC\n\nD\n\n---\n",
    ],
    [
      "lets broken front matter take nothing in",
      "---\na: 1\n---\n\nA\n\n---\n",
      update("[0]", "---\na: 2"),
      "\n---\na: 2\n\nA\n\n---\n",
    ],
  ])("%s", checkCase);

  it("joins two lists, keeps their items' ids, and shows it", () => {
    const { changes, body, old } = checkEdit("- a\n\nP\n\n- b\n", remove("P"), "- a\n\n- b\n");
    expect(body.blocks.map(({ id }) => id)).toEqual([old.blocks[0]?.id]);
    expect(changes[0]?.seams).toEqual([{ kind: "joined", above: "- a", added: "", below: "- b" }]);
    expect(changesDiff(changes)).toContain("joins two lists into one\n - a\n - b\n");
  });

  it("shows the comment and the closing fence that it adds", () => {
    expect(
      changesDiff(checkEdit("- a\n\nP\n\n    b\n", remove("P"), "- a\n\n<!-- -->\n\n    b\n").changes),
    ).toContain("+<!-- -->");
    expect(checkEdit("A\n", update("A", "```\nx"), "```\nx\n```\n").changes[0]?.after).toBe("```\nx\n```");
  });

  it("does not move front matter", () => {
    checkRefusal("---\na: 1\n---\n\nA\n", moveAfter("[0]", "A"), "invalid_input", /front matter/);
  });
});

describe("renameTitle", () => {
  it.each([
    ["# Old\n\nOld\n", "New", "# New\n\nOld\n"],
    ["---\na: 1\n---\n#  Old #\r\n", "新标题", "---\na: 1\n---\n#  新标题 #\r\n"],
    ["Old\r\n===\r\n", "New", "New\r\n===\r\n"],
    ["Old\n===\n", "- New", "# - New\n"],
    ["# *Old*\n", "a *b*\nc", "# a \\*b\\* c\n"],
    ["# Other\n", "New", "# Other\n"],
    ["## Old\n", "New", "## Old\n"],
    ["", "New", ""],
  ])("in %j, to %j", (before, title, after) => {
    const reader = createReader(open(before));
    expect(textOf(patchedBody(reader, renameTitle(reader, "Old", title, options)))).toBe(after);
  });
});
