import { describe, expect, it } from "vitest";
import type { Edit } from "../../src/api/edits.ts";
import { applyChanges, applyEdits, compileEdits } from "../../src/edit/pipeline.ts";
import { createReader } from "../../src/edit/reader.ts";
import {
  type Case,
  checkCase,
  checkEdit,
  checkRefusal,
  failureOf,
  insertAfter,
  insertBefore,
  moveAfter,
  remove,
  replace,
  replaceText,
  update,
  withRefs,
} from "./check-edit.ts";
import { checkChanges, checkLaws, open, options, textOf } from "./laws.ts";

describe("a batch", () => {
  it.each<Case>([
    [
      "keeps insertions in order",
      "A\n\nB\n",
      [insertBefore("B", "3"), insertAfter("A", "1"), insertAfter("A", "2"), insertBefore("B", "4")],
      "A\n\n1\n\n2\n\n3\n\n4\n\nB\n",
    ],
    [
      "reads every edit against one version",
      "a b\n",
      [replaceText("a", "b"), replaceText("b", "a")],
      "b a\n",
    ],
    [
      "merges replacements that share their context",
      "quick brown fox\n",
      [replaceText("quick brown", "slow brown"), replaceText("brown fox", "brown dog")],
      "slow brown dog\n",
    ],
    ["lets the later of two overwrites win", "A\n", [update("A", "1"), replace("A", "2")], "2\n"],
    [
      "replaces text in a node that it also updates",
      "a x\n\nx\n",
      [update("a x", "b x"), replaceText("x", "y", { all: true })],
      "b y\n\ny\n",
    ],
    [
      "updates a list and an item of it",
      "- a\n- b\n",
      [update("- b", "x"), update("[0]", "- a\n- b\n- c")],
      "- a\n- x\n- c\n",
    ],
    [
      "deletes a list and an item of it",
      "P\n\n- a\n- b\n",
      [remove("[1]"), remove("- a"), remove("- a")],
      "P\n",
    ],
    [
      "moves a list and edits within it",
      "- a\n- b\n\nP\n",
      [moveAfter("[0]", "P"), insertAfter("- a", "x")],
      "P\n\n- a\n- x\n- b\n",
    ],
    [
      "moves and updates a node",
      "A\n\nB\n",
      [update("A", "1"), moveAfter("A", "B"), insertAfter("A", "2")],
      "B\n\n1\n\n2\n",
    ],
  ])("%s", checkCase);

  it("makes one change of edits that overlap, and numbers changes in document order", () => {
    const edits = [remove("C"), replaceText("two", "2"), replaceText("one", "1")];
    expect(checkEdit("one two\n\nB\n\nC\n", edits, "1 2\n\nB\n").changes).toMatchObject([
      { id: "c1", kind: "update", nodeId: 1, before: "one two", after: "1 2", replaced: 2 },
      { id: "c2", kind: "delete", nodeId: 3, before: "C", after: "" },
    ]);
  });

  it("refuses edits that cannot both hold, and says which edit failed", () => {
    checkRefusal(
      "one two\n",
      [replaceText("one t", "x"), replaceText("two", "y")],
      "invalid_input",
      /Edits 1 and 2/,
    );
    checkRefusal("- a\n- b\n", [remove("[0]"), update("- a", "x")], "invalid_input", /Edits 1 and 2/);
    checkRefusal(
      "- a\n- b\n",
      [update("[0]", "P"), insertAfter("- a", "x")],
      "invalid_input",
      /Edits 1 and 2/,
    );
    checkRefusal("A\n", [update("A", "B"), replaceText("B", "C")], "no_match", /^Edit 2 of 2/);
  });

  it("reads only the blocks around an edit", () => {
    const reader = createReader(open("P\n\n".repeat(100)));
    const read = new Set<number>();
    const at = (index: number) => read.add(index) && reader.at(index);
    applyEdits(
      { ...reader, at, all: () => expect.unreachable() },
      [{ op: "update", ref: 51, content: "Q" }],
      options,
    );
    expect([...read].sort()).toEqual([48, 49, 50, 51]);
  });
});

describe("compiled changes, later", () => {
  const propose = (text: string, edits: Edit[], meanwhile: Edit[] = []) => {
    const old = open(text);
    const { changes } = compileEdits(createReader(old), withRefs(old, edits), options);
    return { changes, now: checkLaws(old, withRefs(old, meanwhile)).body };
  };

  it("apply in part, on a document that was edited elsewhere", () => {
    const edits = [update("A", "1"), remove("- a"), update("- c", "x")];
    const { changes, now } = propose("A\n\n- a\n- b\n- c\n", edits, [
      insertBefore("A", "N"),
      update("- b", "y"),
    ]);
    expect(
      textOf(
        checkChanges(
          now,
          changes.filter(({ id }) => id !== "c2"),
        ),
      ),
    ).toBe("N\n\n1\n\n- a\n- y\n- x\n");
  });

  it("fit and mend amended text as they would an edit's", () => {
    const { changes, now } = propose("A\r\n\r\n* a\r\n  * b\r\n", [
      replaceText("A", "1"),
      replaceText("b", "2"),
    ]);
    const amended = changes.map((change, index) => ({
      ...change,
      after: ["```\nx\n", "- y\n- z\n"][index] ?? "",
    }));
    expect(textOf(checkChanges(now, amended))).toBe("```\r\nx\r\n```\r\n\r\n* a\r\n  * y\r\n  * z\r\n");
  });

  it("give no id twice when a deletion is amended to what was moved out of it", () => {
    const { changes, now } = propose("- a\n\nP\n", [remove("[0]"), moveAfter("- a", "P")]);
    expect(
      textOf(
        checkChanges(
          now,
          changes.map((change) => ({ ...change, after: change.after || "- a\n- b" })),
        ),
      ),
    ).toBe("- a\n- b\n\nP\n\n- a\n");
  });

  it("fit an insertion to an anchor that has changed or moved", () => {
    const { changes, now } = propose(
      "- a\n- b\n\n1. c\n",
      [insertAfter("- b", "x")],
      [moveAfter("- b", "1. c")],
    );
    expect(textOf(checkChanges(now, changes))).toBe("- a\n\n1. c\n2. b\n3. x\n");
  });

  it("append at the end as it is by then, but overwrite the node that @end was", () => {
    const { changes, now } = propose(
      "A\n",
      [update("@end", "1"), insertAfter("@end", "2")],
      [insertAfter("A", "B")],
    );
    expect(textOf(checkChanges(now, changes))).toBe("1\n\nB\n\n2\n");
  });

  it.each<[string, Edit, Edit]>([
    ["the text has changed", update("A", "1"), update("A", "2")],
    ["the node is gone", update("A", "1"), remove("A")],
    ["what they delete has joined another node", remove("B"), replaceText("A\n\nB", "A B")],
    ["the anchor is gone", insertAfter("A", "1"), replace("A", "2")],
    ["a block has come between those overwritten", replaceText("A\n\nB", "1"), insertAfter("A", "2")],
  ])("are a conflict if %s", (_name, edit, meanwhile) => {
    const { changes, now } = propose("A\n\nB\n", [edit], [meanwhile]);
    expect(failureOf(() => applyChanges(createReader(now), changes, options))).toMatchObject({
      code: "conflict",
    });
  });
});
