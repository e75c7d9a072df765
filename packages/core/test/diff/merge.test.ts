import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findCounterparts, mergeSequences, mergeText } from "../../src/diff/index.ts";

describe("mergeText", () => {
  it.each([
    ["different lines", "a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"],
    [
      "different words",
      "Meet on Monday at 3",
      "Meet on Friday at 3",
      "Meet on Monday at 4",
      "Meet on Friday at 4",
    ],
    [
      "typing right after a changed word",
      "Meet on Monday",
      "Meet on Friday",
      "Meet on Monday at 3",
      "Meet on Friday at 3",
    ],
    ["typing after a removed sentence", "One. Two.", "One.", "One. Two. Three", "One. Three"],
    ["Chinese", "下周三提交报告", "下周五提交报告", "下周三提交年度报告", "下周五提交年度报告"],
    ["a change that is already so", "Cats purr. x", "Dogs purr. x", "Dogs purr. y", "Dogs purr. y"],
    ["one that is so, with more typed", "On Monday", "On Friday", "On Friday, at noon", "On Friday, at noon"],
    ["the same word added on both sides", "x a c", "y a b c", "x a b c", "y a b c"],
    ["the same line added on both sides", "one\n", "uno\nnew\n", "one\nnew\n", "uno\nnew\n"],
    ["the same blank line removed", "a\n\n\n\nb\n", "a\n\n\nb\n", "A\n\n\nb\n", "A\n\n\nb\n"],
    ["a new line beside a removed one", "a\nb\nc\n", "a\nc\n", "a\nb\nnew\nc\n", "a\nnew\nc\n"],
    ["no final newline", "a b", "a b\nc", "A b", "A b\nc"],
    ["a side saved with CRLF", "a\nb\n", "a\r\nB\r\n", "a\nb\nc\n", "a\r\nB\r\nc\r\n"],
  ])("merges %s", (_name, base, ours, theirs, text) => {
    expect(mergeText(base, ours, theirs)).toEqual({ text, conflicts: [] });
    expect(mergeText(base, theirs, ours)).toEqual({ text, conflicts: [] });
  });

  it.each([
    ["a number that goes on", "Pay 5", "Pay 10", "Pay 10.5"],
    ["a negation", "It is banned", "It is allowed", "It is not allowed"],
    ["two insertions at one place", "Done.", "Done. Yes.", "Done. No."],
    ["typing at the start of a removed line", "a\nb\nc\n", "a\nc\n", "a\nso b\nc\n"],
    ["typing at the end of a removed line", "a\nb", "a", "a\nb too"],
    ["typing in removed text", "word", "", "word two"],
    ["typing within a rewritten phrase", "one big dog", "two small cats", "one very big dog"],
  ])("finds a conflict in %s", (_name, base, ours, theirs) => {
    expect(mergeText(base, ours, theirs).conflicts).toHaveLength(1);
    expect(mergeText(base, theirs, ours).conflicts).toHaveLength(1);
  });

  it("puts only the words in conflict at stake", () =>
    expect(mergeText("We meet on Monday at 3", "I meet on Friday at 3", "We meet on Sunday at 4")).toEqual({
      text: "I meet on Friday at 4",
      conflicts: [{ start: 10, end: 16, base: "Monday", ours: "Friday", theirs: "Sunday" }],
    }));

  it("loses no new word, repeats none, and brings back none that was removed", async () => {
    const edits = fc.array(fc.tuple(fc.nat(11), fc.constantFrom("add", "swap", "drop")), { maxLength: 4 });
    const breaks = fc.array(fc.constantFrom(" ", " ", ". ", "\n", "\n\n"), { minLength: 12, maxLength: 12 });
    const words = (text: string) => text.match(/\w+/g) ?? ([] as string[]);
    await fc.assert(
      fc.property(breaks, edits, edits, (gaps, mine, yours) => {
        const write = (name: string, list: typeof mine) =>
          gaps
            .map((gap, at) => {
              const kind = list.find(([index]) => index === at)?.[1] ?? "keep";
              return {
                keep: `w${at}${gap}`,
                add: `w${at} ${name}${at}${gap}`,
                swap: name + at + gap,
                drop: "",
              }[kind];
            })
            .join("");
        const [base, ours, theirs] = [write("", []), write("o", mine), write("t", yours)];
        const { text, conflicts } = mergeText(base, ours, theirs);
        for (const conflict of conflicts)
          expect(text.slice(conflict.start, conflict.end)).toBe(conflict.ours);
        const kept = words([text, ...conflicts.map((conflict) => conflict.theirs)].join(" "));
        const added = words(`${ours} ${theirs}`).filter((word) => !word.startsWith("w"));
        expect(kept.filter((word) => !word.startsWith("w")).sort()).toEqual(added.sort());
        if (conflicts.length > 0) return;
        expect(kept.filter((word) => word.startsWith("w"))).toEqual(
          words(ours).filter((word) => words(theirs).includes(word)),
        );
        expect(mergeText(base, theirs, ours).text).toBe(text);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

it("mergeSequences says where each side has a region", () =>
  expect(mergeSequences([1, 2, 3, 4], [0, 1, 2, 3, 5], [1, 3, 6])).toEqual([
    { kind: "ours", base: { start: 0, end: 0 }, ours: { start: 0, end: 1 }, theirs: { start: 0, end: 0 } },
    { kind: "theirs", base: { start: 1, end: 2 }, ours: { start: 2, end: 3 }, theirs: { start: 1, end: 1 } },
    {
      kind: "conflict",
      base: { start: 3, end: 4 },
      ours: { start: 4, end: 5 },
      theirs: { start: 2, end: 3 },
    },
  ]));

it("findCounterparts pairs equal items, and then alike ones in order", () =>
  expect(
    findCounterparts(["a", "b1", "c1", "d"], ["new", "a", "c2", "d"], {
      alike: (old, next) => old[0] === next[0],
    }),
  ).toEqual([-1, 0, 2, 3]));
