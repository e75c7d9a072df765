import assert from "node:assert/strict";
import * as fc from "fast-check";
import type { Edit } from "../../src/api/edits.ts";
import { AgentDocsError } from "../../src/api/errors.ts";
import type { Body } from "../../src/markdown/block.ts";
import { randomMarkdown } from "../markdown/random-markdown.ts";
import { checkChanges, checkLaws, nodesOf, textOf } from "./laws.ts";

const blocks = [
  ...[
    "One two three.",
    "Due **next** week",
    "下周三提交**预算**报告",
    "A line\nand _another_",
    "# Title",
    "## Part",
    "Setext\n===",
  ],
  ...[
    "- a\n- b\n- c",
    "* a\n\n* b",
    "1. a\n2. b\n3. c",
    "- a\n  - b\n    - c\n  - d\n- e",
    "- [ ] a\n- [x] b",
    "  - indented",
  ],
  ...[
    "9. a\n   1. b\n   2. c\n10. d\n\n    more",
    "- a\n\t- b\n\t- c",
    "> - a\n>   - b\n> - c",
    "> quote\n>\n> 1. a\n> 2. b",
  ],
  ...[
    "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |",
    "a | b\n--|--\n1 | 2",
    "- a\n\n  | x |\n  |---|\n  | y |\n- b",
  ],
  ...[
    "```js\ncode\n\nmore\n```",
    "    code",
    "---",
    "---\ntitle: x\n---",
    "<!-- note -->",
    "$$\nx\n$$",
    "[^1]: note",
    "[a]: /url",
  ],
];
const fragments = [
  "word",
  "- item",
  "  - item\n",
  "[x] done",
  "1. one\n2. two",
  "x | y",
  "| p | q |\n",
  "```js\nx",
  "<!-- open",
  "two\n\nparts",
  "",
];

const blockRun = fc.array(
  fc.tuple(fc.constantFrom(...blocks), fc.constantFrom("\n\n", "\n\n", "\n\n", "\n", "\n\n\n")),
  { maxLength: 7 },
);

/** Documents as people write them, and ones that nobody would, saved in every way. */
export const randomDocument = fc
  .tuple(
    fc.oneof(
      blockRun.map((run) => run.flat().join("").trimEnd()),
      randomMarkdown,
    ),
    fc.constantFrom("\n", "\n", "\r\n"),
    fc.constantFrom("", "", "", "\uFEFF", "\n"),
    fc.constantFrom("\n", "\n", "", "\n\n", "\n "),
  )
  .map(([text, eol, lead, end]) => (lead + text + end).replaceAll("\n", eol));

const content = fc.oneof(fc.constantFrom(...fragments), fc.constantFrom(...blocks), randomMarkdown);
const choice = fc.noBias(fc.nat(9999));

/** An edit, with numbers in place of the nodes and text that it will name. */
const editSeed = fc.record({
  op: fc.constantFrom(
    "update",
    "replace",
    "insertBefore",
    "insertAfter",
    "delete",
    "move",
    "replaceText" as const,
  ),
  node: choice,
  other: choice,
  content,
  flag: fc.boolean(),
});

/** A batch, and what a person does with it as a proposal. */
export const randomStep = fc.record({
  seeds: fc.oneof(fc.tuple(editSeed), fc.array(editSeed, { minLength: 2, maxLength: 5 })),
  accepted: choice,
  amended: fc.option(content),
});

type Step = typeof randomStep extends fc.Arbitrary<infer Value> ? Value : never;

export function editsOf(body: Body, { seeds }: Step): Edit[] {
  const refs = [...nodesOf(body).map(({ ref }) => ref), "@start", "@end"];
  const text = textOf(body);
  return seeds.map(({ op, node, other, content, flag }): Edit => {
    const [ref = "", anchor] = [refs[node % refs.length], refs[other % refs.length]];
    if (op === "delete") return { op, ref };
    if (op === "move") return flag ? { op, ref, before: anchor } : { op, ref, after: anchor };
    if (op !== "replaceText") return { op, ref, content };
    const start = Math.floor((node / 10_000) * text.length);
    const source = text.slice(start, start + 1 + (other % 24)).toWellFormed();
    return { op, find: (other % 3 === 0 ? source.replace(/[*_`]/g, "") : source) || "x", content, all: flag };
  });
}

export const refusals = ["invalid_input", "not_found", "no_match", "ambiguous_match"];

/** Undefined if the engine refuses, with one of these codes. Any other failure is a fault. */
export function unlessRefused<Result>(codes: string[], run: () => Result): Result | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof AgentDocsError && codes.includes(error.code)) return undefined;
    throw error;
  }
}

/** Checks the laws on a batch, and on a part of it, amended. Gives the edited body, or undefined if it was refused. */
export function checkStep(old: Body, step: Step): Body | undefined {
  const edits = editsOf(old, step);
  const done = unlessRefused(refusals, () => checkLaws(old, edits));
  if (!done) return undefined;
  const chosen = done.changes.filter((_change, index) => (step.accepted >> index) & 1);
  const amended = chosen.map((change, index) =>
    index === 0 ? { ...change, after: step.amended ?? change.after } : change,
  );
  if (amended.length > 0) unlessRefused(["invalid_input"], () => checkChanges(old, amended));

  const [edit] = edits;
  const before = textOf(old);
  if (
    edit?.op === "replaceText" &&
    edits.length === 1 &&
    !edit.all &&
    before.includes(edit.find) &&
    !done.changes[0]?.seams
  ) {
    const letters = (text: string) => text.replace(/<br>|[\s>\\]/g, "");
    const literal = before.replace(edit.find, () => edit.content);
    if (/\S/.test(edit.find))
      assert.equal(letters(textOf(done.body)), letters(literal), "replaceText is literal");
  }
  return done.body;
}

const longBlock = (lines: string[], head = "") =>
  fc
    .array(fc.constantFrom(...lines), { minLength: 16, maxLength: 24 })
    .map((chosen) => head + chosen.join("\n"));

/** A list or table that is long enough to be edited a stretch at a time, among other blocks. */
export const longDocument = fc
  .tuple(
    fc.constantFrom("", "# Title\n", "Text\n\n"),
    fc.oneof(
      longBlock([
        "- a",
        "- b\n  - c",
        "- [ ] d",
        "- e\nlazy",
        " - f",
        "- g\n",
        "-",
        "- h\n  1. i\n  2. j",
        "- ```\n  k",
      ]),
      longBlock(["- [ ] a", "- [x] b"]),
      longBlock(["1. a", "2. b", "10. c\n    - d"]),
      longBlock(["| 1 | 2 |", "3 | 4", " | 5 |", "|-|-|"], "| a | b |\n|---|---|\n"),
    ),
    fc.constantFrom("", "\n", "\n# End\n", "\n\n    code\n", "\n\n* other\n"),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([above, block, below, eol]) => (above + block + below).replaceAll("\n", eol));
