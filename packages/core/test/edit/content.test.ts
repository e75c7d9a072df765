import { describe, expect, it } from "vitest";
import { replaceContent } from "../../src/edit/plan/match-body.ts";
import { createReader, patchedBody } from "../../src/edit/reader.ts";
import { runThrough } from "../../src/markdown/pausable.ts";
import { nodeOf } from "./check-edit.ts";
import { checkChanges, checkContent, open, options, textOf } from "./laws.ts";

describe("a new body", () => {
  const old = open(
    "# T\n\nWe meet on Monday at ten.\n\nGone for good.\n\n## Part\n\n- milk\n- eggs\n\n下周三提交预算报告。\n\nLast\n",
  );
  const text =
    "# T\n\nLast\n\nQuite new.\n\nWe meet on Friday at ten.\n\n## Part\n\n- tea\n- milk\n- eggs\n\n另一段。\n\n下周四提交预算报告。\n";

  it("keeps the refs of unchanged nodes and the ids of changed ones, written or accepted", () => {
    const { body, changes } = checkContent(old, text);
    for (const result of [body, checkChanges(old, changes)]) {
      for (const same of ["# T", "## Part", "- eggs", "Last"])
        expect(nodeOf(result, same).ref).toBe(nodeOf(old, same).ref);
      for (const changed of ["We meet", "下周"])
        expect(nodeOf(result, changed).id).toBe(nodeOf(old, changed).id);
      for (const added of ["Quite", "- tea", "另一段"])
        expect(nodeOf(result, added).id).toBeGreaterThanOrEqual(old.nextId);
    }
    expect(changes.map(({ kind }) => kind)).toEqual([
      "move",
      "insertAfter",
      "update",
      "delete",
      "update",
      "insertAfter",
      "update",
    ]);
  });

  it("can be accepted one change at a time", () => {
    for (const change of checkContent(old, text).changes)
      expect(textOf(checkChanges(old, [change]))).toContain(change.after);
  });

  it("is no change if it is the same", () => {
    expect(runThrough(replaceContent(createReader(old), textOf(old), options))).toEqual({
      lead: "",
      splices: [],
      nextId: old.nextId,
      changes: [],
    });
  });

  it.each([
    ["A\n", "A"],
    ["A\n\nB\n\nC\n", "\uFEFFA\r\n\r\nB\r\n\r\nC\r\n"],
    ["A\n", "A\n\n```\nopen"],
    ["", "\n\n"],
    ["A\n", ""],
    ["A\n", "---\na: 1\n---\nA\n"],
    ["---\na: 1\n---\n", "\n---\na: 1\n---\n"],
  ])("turns %j into just %j, in one change", (before, after) => {
    expect(checkContent(open(before), after).changes).toHaveLength(1);
  });

  it("from an agent, takes the file's line endings and byte order mark", () => {
    const reader = createReader(open("\uFEFFA\r\nB\r\n\r\nC\r\n"));
    const patch = runThrough(replaceContent(reader, "A\nB\n\nD\n", { ...options, agent: true }));
    expect([textOf(patchedBody(reader, patch)), patch.splices.length]).toEqual([
      "\uFEFFA\r\nB\r\n\r\nD\r\n",
      1,
    ]);
  });

  it("still matches blocks when too many differ for an exact diff", () => {
    const numbered = (word: (index: number) => string) =>
      Array.from({ length: 900 }, (_, index) => `${word(index)} ${index}\n`).join("\n");
    const { body, changes } = checkContent(
      open(numbered(() => "Old")),
      numbered((index) => (index % 3 ? "Old" : "New")),
    );
    expect([changes.length, body.nextId]).toEqual([300, 901]);
  });
});
