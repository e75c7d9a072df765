import { applyPatch } from "diff";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { changesDiff, unifiedDiff, wordSpans } from "../../src/diff/index.ts";
import { checkEdit, insertAfter, moveAfter, update } from "../edit/check-edit.ts";

const marked = (before: string, after: string) =>
  wordSpans(before, after)
    .map(({ kind, text }) => ({ same: text, removed: `[-${text}]`, added: `[+${text}]` })[kind])
    .join("");
const text = fc.string({
  unit: fc.constantFrom("a", "bc", " ", "\n", "\n", "周", "五", "。", "👍🏽", "**"),
  maxLength: 60,
  size: "max",
});

describe("wordSpans", () => {
  it.each([
    ["Meet on Monday at 3", "Meet on Friday at 3", "Meet on [-Monday][+Friday] at 3"],
    ["one big dog.", "two small cats.", "[-one big dog][+two small cats]."],
    ["下周三提交预算报告", "下周五提交年度预算报告", "下周[-三][+五]提交[+年度]预算报告"],
    ["用React写", "用Vue写", "用[-React][+Vue]写"],
    ["ok 👍🏽", "ok 👍🏿", "ok [-👍🏽][+👍🏿]"],
    ["", "new", "[+new]"],
  ])("of %j and %j", (before, after, spans) => expect(marked(before, after)).toBe(spans));

  it("join to give both texts", () =>
    fc.assert(
      fc.property(text, text, (before, after) => {
        const without = (kind: string) =>
          wordSpans(before, after)
            .flatMap((span) => (span.kind === kind ? [] : span.text))
            .join("");
        expect([without("added"), without("removed")]).toEqual([before, after]);
      }),
      { seed: 1, numRuns: 500 },
    ));

  it("find one word in a huge line", () => {
    const half = "many words ".repeat(50_000);
    expect(wordSpans(`${half}old ${half}`, `${half}new ${half}`).slice(1, 3)).toEqual([
      { kind: "removed", text: "old" },
      { kind: "added", text: "new" },
    ]);
  });
});

describe("unified text", () => {
  it("is a patch that applies", () =>
    fc.assert(
      fc.property(text, text, (before, after) => {
        expect(applyPatch(before, unifiedDiff(before, after))).toBe(after);
      }),
      { seed: 1, numRuns: 500 },
    ));

  it("stays small when many lines change", () => {
    const lines = (word: string) =>
      Array.from({ length: 3000 }, (_, index) => `${index % 10 ? "same" : word} ${index}\n`).join("");
    const diff = unifiedDiff(lines("old"), lines("new"));
    expect([diff.match(/^-old/gm)?.length, diff.match(/^-same/gm)]).toEqual([300, null]);
  });

  it("names each change and its node", () => {
    const { changes } = checkEdit(
      "A\n\nB\n\nC\n",
      [update("A", "1"), moveAfter("B", "C"), insertAfter("@end", "2")],
      "1\n\nC\n\nB\n\n2\n",
    );
    expect(changesDiff(changes).split("\n")).toEqual([
      ...["--- before", "+++ after", "@@ -1,1 +1,1 @@ c1 update 1", "-A", "+1"],
      ...["@@ -1,1 +0,0 @@ c2 move 2", "-B", "@@ -0,0 +1,1 @@ c2 insertAfter 3", "+B"],
      ...["@@ -0,0 +1,1 @@ c3 insert at the end", "+2", ""],
    ]);
  });
});
