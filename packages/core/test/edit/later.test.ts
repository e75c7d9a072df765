import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { AppliedChange, Edit } from "../../src/api/edits.ts";
import {
  applyChanges,
  applyEdits,
  checkChange,
  compileContent,
  compileEdits,
  createReader,
  orderAmongSiblings,
  patchedBody,
  type StoredChange,
} from "../../src/edit/index.ts";
import type { Body } from "../../src/markdown/block.ts";
import {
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

function propose(text: string, edits: Edit[], meanwhile: Edit[]) {
  const old = open(text);
  const { changes } = compileEdits(createReader(old), withRefs(old, edits), options);
  const now = checkLaws(old, withRefs(old, meanwhile)).body;
  return { changes, now, kinds: changes.map((change) => checkChange(createReader(now), change).kind) };
}

describe("a change beside later typing", () => {
  it.each<[string, string, Edit, Edit, string]>([
    [
      "applies in the same paragraph",
      "Meet on Monday. Bye\n",
      replaceText("Monday", "Friday"),
      replaceText("Bye", "Bye now"),
      "Meet on Friday. Bye now\n",
    ],
    [
      "applies in the same item",
      "* a b\n* c\n",
      update("* a b", "x b"),
      update("* a b", "a b z"),
      "* x b z\n* c\n",
    ],
    [
      "applies in another cell",
      "|a|b|\n|-|-|\n|1|2|\n",
      replaceText("1", "one"),
      replaceText("2", "two"),
      "|a|b|\n|-|-|\n|one|two|\n",
    ],
    ["moves the typing along", "A\n\nB\n", moveAfter("A", "B"), update("A", "A too"), "B\n\nA too\n"],
    [
      "deletes an item that has only a new number",
      "1. a\n2. b\n",
      remove("2. b"),
      update("2. b", "7. b"),
      "1. a\n",
    ],
  ])("%s", (_name, text, edit, typing, result) => {
    const { changes, now, kinds } = propose(text, [edit], [typing]);
    expect([kinds, textOf(checkChanges(now, changes))]).toEqual([["applies"], result]);
  });

  it.each([
    ["can", "can't"],
    ["user", "user_id"],
    ["id", "user_id"],
  ])("is stale if its word %s has become %s", (word, typed) =>
    expect(propose(`A ${word} go\n`, [replaceText(word, "may")], [replaceText(word, typed)]).kinds).toEqual([
      "stale",
    ]),
  );

  it.each([
    ["Meet on Monday", "Meet on\n\nMonday, at noon", "Meet on\n\nFriday, at noon"],
    ["Meet on Monday", "Meet\n\nBring tea\n\non Monday", "Meet\n\nBring tea\n\non Friday"],
    ["1. Meet on Monday", "1. Meet\n2. on Monday too", "1. Meet\n2. on Friday too"],
    ["Meet on Monday", "Meet on Tuesday\n\nMonday is a holiday", undefined],
    ["- Meet on Monday", "- Meet on Tuesday\n- Shut on Monday", undefined],
    ["见面定在 Monday", "见面改期\n\n办公室 Monday 休息", undefined],
  ])("follows its words only into the parts of a split: %j to %j", (text, typed, result) => {
    const { changes, now, kinds } = propose(text, [replaceText("Monday", "Friday")], [update(text, typed)]);
    const reader = createReader(now);
    const applied = kinds[0] === "stale" ? undefined : applyChanges(reader, changes, options);
    expect(applied && textOf(patchedBody(reader, applied))).toBe(result);
  });

  it("is not done while the middle of a section that it deletes is left", () => {
    const text = "Intro\n\n## Old\n\nLeft\n\nThe longest line\n";
    const deletion = [{ ...remove("## Old"), section: true } as Edit];
    const ends = [remove("## Old"), remove("The longest line")];
    expect(propose(text, deletion, ends).kinds).toEqual(["stale"]);
    expect(propose(text, deletion, [...ends, remove("Left")]).kinds).toEqual(["done"]);
  });

  it("is done if the text is already so", () => {
    const { changes, now, kinds } = propose(
      "# Cats\n\nCats purr.\n\nOld\n",
      [replaceText("Cats", "Dogs", { all: true }), remove("Old")],
      [update("# Cats", "# Dogs"), remove("Old")],
    );
    expect([kinds, textOf(checkChanges(now, changes))]).toEqual([
      ["done", "applies", "done"],
      "# Dogs\n\nDogs purr.\n",
    ]);
  });

  it("is stale only if its own words were touched, or it would delete new ones", () =>
    expect(
      propose(
        "a b\n\nc d\n\ne\n",
        [replaceText("a", "1"), replaceText("c", "2"), remove("e")],
        [update("a b", "x b"), update("c d", "c y"), update("e", "e z")],
      ).kinds,
    ).toEqual(["stale", "applies", "stale"]));

  it("is merged when it is amended, too", () => {
    const { changes, now } = propose("a b\n", [replaceText("a", "1")], [update("a b", "a b c")]);
    expect(
      textOf(
        checkChanges(
          now,
          changes.map((change) => ({ ...change, after: "2 b" })),
        ),
      ),
    ).toBe("2 b c\n");
  });
});

function acceptSingly(old: Body, changes: StoredChange[], order: number[]) {
  const applied: (StoredChange & AppliedChange)[] = [];
  let body = old;
  for (const index of order) {
    const [reader, change] = [createReader(body), changes[index] as StoredChange];
    const siblings = { earlier: applied.slice(0, index).flat(), later: applied.slice(index).flat() };
    const patch = applyChanges(reader, orderAmongSiblings(reader, [change], siblings), options);
    applied[index] = { ...change, refs: patch.changes[0]?.refs ?? [] };
    body = patchedBody(reader, patch);
  }
  return textOf(body);
}

describe("siblings", () => {
  const names = ["A", "B", "C", "D", "E"];
  const shuffled = (changes: unknown[], keys: number[]) =>
    [...changes.keys()].sort((one, other) => (keys[one] ?? 0) - (keys[other] ?? 0));
  const keys = fc.array(fc.nat(99), { minLength: 9, maxLength: 9 });

  it("that are accepted singly, in any order, give what accepting all does", async () => {
    const old = open(`${names.join("\n\n")}\n`);
    const seeds = fc.array(fc.tuple(fc.nat(4), fc.constantFrom(...names), fc.constantFrom(...names)), {
      maxLength: 6,
    });
    await fc.assert(
      fc.property(seeds, keys, (list, order) => {
        const edits = list.map(
          ([op, ref, other], at) =>
            [
              insertAfter(ref, `n${at}`),
              insertBefore(ref, `n${at}`),
              remove(ref),
              replace(ref, `r${at}\n\ns${at}`),
              moveAfter(ref, other),
            ][op] as Edit,
        );
        const { changes } = compileEdits(createReader(old), withRefs(old, edits), options);
        expect(acceptSingly(old, changes, shuffled(changes, order))).toBe(textOf(checkChanges(old, changes)));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it("of a new body give its blocks, in any order", async () => {
    const old = open(`${names.join("\n\n")}\n`);
    await fc.assert(
      fc.property(fc.shuffledSubarray([...names, "# x", "# y"], { minLength: 1 }), keys, (blocks, order) => {
        const { changes } = compileContent(createReader(old), `${blocks.join("\n\n")}\n`, options);
        expect(acceptSingly(old, changes, shuffled(changes, order)).trim().split(/\n\n+/)).toEqual(blocks);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("of a step go behind what its earlier calls inserted, and follow an anchor that they replaced", () => {
    let body = open("A\n\n- x\n\nB\n");
    const calls = withRefs(body, [
      insertAfter("A", "1"),
      insertAfter("A", "2"),
      insertAfter("A", "3"),
      insertAfter("- x", "y"),
      insertAfter("- x", "z"),
      replace("B", "b"),
      insertAfter("B", "4"),
    ]);
    const earlier: AppliedChange[] = [];
    for (const edit of calls) {
      const patch = applyEdits(createReader(body), [edit], { ...options, earlier });
      body = patchedBody(createReader(body), patch);
      earlier.push(...patch.changes);
    }
    expect(textOf(body)).toBe("A\n\n1\n\n2\n\n3\n\n- x\n- y\n- z\n\nb\n\n4\n");
  });
});
