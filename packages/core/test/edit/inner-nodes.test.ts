import { describe, expect, it } from "vitest";
import {
  type Case,
  checkCase,
  checkEdit,
  checkRefusal,
  insertAfter,
  insertBefore,
  moveAfter,
  moveBefore,
  nodeOf,
  remove,
  replace,
  update,
} from "./check-edit.ts";

const nested = "- a\n  - b\n    - c\n  - d\n- e\n";

describe("list items", () => {
  it.each<Case>([
    ["take the list's marker", "* a\n* b\n", update("* a", "- x\n"), "* x\n* b\n"],
    ["need no marker", "* a\n* b\n", insertAfter("* a", "x\ny"), "* a\n* x\n  y\n* b\n"],
    [
      "take the list's padding",
      "-   a\n-   b\n",
      insertBefore("-   b", "- x\n  y"),
      "-   a\n-   x\n    y\n-   b\n",
    ],
    [
      "come several at once, as tight as the list",
      "- a\n- b\n",
      insertAfter("- a", "* x\n\n* y\n"),
      "- a\n- x\n- y\n- b\n",
    ],
    [
      "are as loose as the list",
      "- a\n\n- b\n",
      insertAfter("- b", "- x\n- y"),
      "- a\n\n- b\n\n- x\n\n- y\n",
    ],
    [
      "count on, with their lines under a wider number",
      "8. a\n9. b\n",
      insertAfter("9. b", "1. x\n   - y\n2. z"),
      "8. a\n9. b\n10. x\n    - y\n11. z\n",
    ],
    [
      "count on across edits",
      "1) a\n",
      [insertAfter("1) a", "x"), insertAfter("1) a", "y")],
      "1) a\n2) x\n3) y\n",
    ],
    ["do not count in a list that does not", "1. a\n1. b\n", insertAfter("1. b", "x"), "1. a\n1. b\n1. x\n"],
    [
      "keep their number unless given another",
      "1. a\n2. b\n5. c\n",
      [update("2. b", "1. x"), update("5. c", "3. c")],
      "1. a\n2. x\n3. c\n",
    ],
    ["keep a sublist that is indented too little", "1. a\n", update("1. a", "1. x\n  - y"), "1. x\n   - y\n"],
    [
      "keep a task's box",
      "- [x] a\n- [ ] b\n",
      [update("- [x] a", "x"), update("- [ ] b", "[x] b"), insertAfter("- [ ] b", "c")],
      "- [x] x\n- [x] b\n- [ ] c\n",
    ],
    ["come with no indentation", nested, update("- b", "- x\n  - c"), "- a\n  - x\n    - c\n  - d\n- e\n"],
    [
      "come as their source has them",
      nested,
      update("- b", "- x\n    - c"),
      "- a\n  - x\n    - c\n  - d\n- e\n",
    ],
    [
      "come as their lines are",
      nested,
      update("- b", "  - x\n    - c\n  - y"),
      "- a\n  - x\n    - c\n  - y\n  - d\n- e\n",
    ],
    [
      "are indented with tabs in a list that is",
      "- a\n\t- b\n",
      insertAfter("- b", "- x"),
      "- a\n\t- b\n\t- x\n",
    ],
    [
      "go within the item that they are indented under",
      "- a\n- b\n",
      insertAfter("- a", "  - x"),
      "- a\n  - x\n- b\n",
    ],
    [
      "follow a last child before its parent",
      nested,
      [insertAfter("- a", "y"), insertAfter("- d", "x")],
      "- a\n  - b\n    - c\n  - d\n  - x\n- y\n- e\n",
    ],
    [
      "stay in their quote",
      "> - a\n>\n> - b\n",
      insertAfter("- a", "- x\n\n  y"),
      "> - a\n>\n> - x\n>\n>   y\n>\n> - b\n",
    ],
    ["come with their quote marks", "> - a\n> - b\n", update("- a", "> - x\n>   y"), "> - x\n>   y\n> - b\n"],
    [
      "keep a year that looks like a marker",
      "- a\n",
      update("- a", "2024. A good year"),
      "- 2024. A good year\n",
    ],
    [
      "lose a long number when they move",
      "1. a\n2. b\n1200. c\n",
      moveAfter("1200. c", "1. a"),
      "1. a\n2. c\n2. b\n",
    ],
    ["go with their children", nested, remove("- b"), "- a\n  - d\n- e\n"],
    ["take an emptied sublist with them", nested, [remove("- b"), remove("- d")], "- a\n- e\n"],
    [
      "take an emptied list with them",
      "P\n\n> - a\n> - b\n\nQ\n",
      [remove("- a"), remove("- b")],
      "P\n\nQ\n",
    ],
    ["go from a line that they share", "- - a\n  - b\n", remove("- a"), "- - b\n"],
    ["leave the next one an item", "- a\n  1. b\n  2. c\n", remove("1. b"), "- a\n  1. c\n"],
    ["leave the text around them apart", "- a\n  - # b\n  c\n", remove("- # b"), "- a\n\n  c\n"],
    [
      "can be the anchor of an insertion and deleted",
      "- a\n- b\n",
      [remove("- b"), insertAfter("- b", "x")],
      "- a\n- x\n",
    ],
    [
      "end the list with what is no item",
      "- a\n- b\n",
      insertAfter("- b", "## H\n\nP"),
      "- a\n- b\n\n## H\n\nP\n",
    ],
    [
      "end the list with what follows an item",
      "- a\n- b\n",
      insertAfter("- b", "- c\n\nP"),
      "- a\n- b\n- c\n\nP\n",
    ],
    ["part the list at a heading", "- a\n- b\n", insertAfter("- a", "## H"), "- a\n\n## H\n- b\n"],
    [
      "move out to a list of their own",
      "- a\n  - b\n    - c\n\nP\n",
      moveAfter("- b", "P"),
      "- a\n\nP\n\n- b\n  - c\n",
    ],
    [
      "move out of a list that is deleted",
      "- a\n- b\n\nP\n\n* c\n",
      [moveAfter("- a", "* c"), remove("[0]")],
      "P\n\n* c\n* a\n",
    ],
  ])("%s", checkCase);

  it("keep their ids, and their children's, when moved to another depth or list", () => {
    const { idBefore, idAfter } = checkEdit(
      `${nested}\n> 1. q\n`,
      [moveAfter("- b", "1. q"), moveBefore("- e", "- a")],
      "- e\n- a\n  - d\n\n> 1. q\n> 2. b\n>    - c\n",
    );
    expect(["2. b", "- c", "- e"].map(idAfter)).toEqual(["- b", "- c", "- e"].map(idBefore));
  });

  it("keep their refs when their list is updated whole", () => {
    const after = "- new\n- e\n- buy milk and eggs\n  - b\n";
    const { old, body, idBefore, idAfter } = checkEdit(
      "- buy milk\n  - b\n- gone\n- e\n",
      update("[0]", after),
      after,
    );
    for (const text of ["- b", "- e"]) expect(nodeOf(body, text).ref).toBe(nodeOf(old, text).ref);
    expect(idAfter("- new")).toBeGreaterThanOrEqual(old.nextId);
    expect(idAfter("- buy")).toBe(idBefore("- buy"));
  });

  it("report the refs of the items that they make", () => {
    const { old, idAfter } = checkEdit("- a\n- b\n", replace("- a", "- x\n- y"), "- x\n- y\n- b\n");
    expect([idAfter("- x"), idAfter("- y")]).toEqual([old.nextId, old.nextId + 1]);
  });

  it("are not deleted if the next would become a child of the one before", () => {
    checkRefusal("- a\n - b\n  - c\n", remove("- b"), "invalid_input", /meaning of node 2/);
  });

  it("do not move into themselves, nor take a block among them", () => {
    checkRefusal(nested, moveAfter("- b", "- c"), "invalid_input", /into itself/);
    checkRefusal("P\n\n- a\n", moveAfter("P", "- a"), "invalid_input", /is a block/);
  });
});

const head = "| a | b |\n|:--|--:|\n";
const table = `${head}| 1 | 2 |\n| 3 | 4 |\n`;

describe("table rows", () => {
  it.each<Case>([
    ["need no outer pipes", table, update("| 1", "x | y\n"), `${head}| x | y |\n| 3 | 4 |\n`],
    [
      "have none in a table without",
      "a | b\n--|--\n1 | 2\n",
      insertAfter("1 | 2", "x | y\n- z | w"),
      "a | b\n--|--\n1 | 2\nx | y\n| - z | w |\n",
    ],
    [
      "go below the delimiter row",
      table,
      insertAfter("| a | b |", "| x | y |\n\n| z | w |"),
      `${head}| x | y |\n| z | w |\n| 1 | 2 |\n| 3 | 4 |\n`,
    ],
    [
      "come without the header that a model repeats",
      table,
      insertAfter("| 3", `${head}| x | y |`),
      `${table}| x | y |\n`,
    ],
    [
      "are appended to the table that ends the file",
      table,
      insertAfter("@end", "| x | y |"),
      `${table}| x | y |\n`,
    ],
    ["end the table with what is no row", table, insertAfter("| 3", "A note."), `${table}\nA note.\n`],
    ["go, and leave the header", table, [remove("| 1"), remove("| 3")], head],
    [
      "take an emptied table with them",
      `${table}\nP\n`,
      [remove("| a | b |"), remove("| 1"), remove("| 3")],
      "P\n",
    ],
    [
      "leave out a header that repeats the table's",
      table,
      insertAfter("| 3", "| A | B |\n|---|---|\n| 5 | 6 |"),
      `${table}| 5 | 6 |\n`,
    ],
    [
      "keep another header as a row",
      table,
      update("| 1", "| x | y |\n|---|---|\n| 5 | 6 |"),
      `${head}| x | y |\n| 5 | 6 |\n| 3 | 4 |\n`,
    ],
    [
      "with another header are a table of their own at the end",
      table,
      insertAfter("| 3", "| x |\n|---|\n| 5 |"),
      `${table}\n| x |\n|---|\n| 5 |\n`,
    ],
    ["move", table, moveBefore("| 3", "| 1"), `${head}| 3 | 4 |\n| 1 | 2 |\n`],
    [
      "stay in their item",
      "- a\n\n  | x |\n  |---|\n  | y |\n",
      insertAfter("| y |", "z"),
      "- a\n\n  | x |\n  |---|\n  | y |\n  | z |\n",
    ],
    [
      "bring a column's delimiter with its header",
      head,
      update("| a | b |", "| a | b | c |"),
      "| a | b | c |\n|:--|--:|---|\n",
    ],
    ["may bring their own delimiter row", head, update("| a | b |", "| a |\n| :-: |"), "| a |\n| :-: |\n"],
    [
      "count an escaped pipe as text",
      head,
      update("| a | b |", "| a \\| x | b |"),
      "| a \\| x | b |\n|:--|--:|\n",
    ],
  ])("%s", checkCase);

  it("keep the header first", () => {
    checkRefusal(table, remove("| a | b |"), "invalid_input", /header/);
    checkRefusal(table, insertBefore("| a | b |", "| x | y |"), "invalid_input", /header/);
  });
});
