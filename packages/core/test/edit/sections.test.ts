import { describe, expect, it } from "vitest";
import type { Edit } from "../../src/api/edits.ts";
import { applyEdits, compileEdits, createReader, patchedBody } from "../../src/edit/index.ts";
import { sectionRef } from "../../src/markdown/ref.ts";
import {
  type Case,
  checkCase,
  checkEdit,
  checkRefusal,
  failureOf,
  insertAfter,
  moveAfter,
  moveBefore,
  nodeOf,
  remove,
  replace,
  replaceText,
  update,
} from "./check-edit.ts";
import { open, options, textOf } from "./laws.ts";

const section = (edit: Edit) => ({ ...edit, section: true }) as Edit;
const [title, a, a1, b, c] = [
  "# T\n\nintro",
  "## A\n\nay",
  "### A1\n\n- x\n- y",
  "B\n---\n\n```\n# no\n```",
  "## C\n\nsee",
];
const join = (...parts: string[]) => `${parts.join("\n\n")}\n`;
const text = join(title, a, a1, b, c);

describe("a section", () => {
  it.each<Case>([
    ["is deleted with its subsections", text, section(remove("## A")), join(title, b, c)],
    ["runs past a # in code", text, section(remove("B\n---")), join(title, a, a1, c)],
    ["may end the file", text, section(remove("## C")), join(title, a, a1, b)],
    ["is replaced", text, section(replace("## A", "## Z\nzed")), join(title, "## Z\nzed", b, c)],
    ["moves after another's text", text, section(moveAfter("## A", "B\n---")), join(title, b, a, a1, c)],
    ["moves before a heading", text, section(moveBefore("## C", "## A")), join(title, c, a, a1, b)],
    ["moves after the title's own text", text, section(moveAfter("## C", "# T")), join(title, c, a, a1, b)],
    ["moves to the end", text, section(moveAfter("### A1", "@end")), join(title, a, b, c, a1)],
    ["stays where it already is", text, section(moveAfter("B\n---", "## A")), text],
    [
      "moves with the edits within it",
      text,
      [
        section(moveAfter("## A", "## C")),
        update("## A", "## Z"),
        replaceText("- x", "- w"),
        insertAfter("- x\n- y", "more"),
      ],
      join(title, b, c, "## Z\n\nay", "### A1\n\n- w\n- y", "more"),
    ],
    [
      "moves after one that has moved",
      text,
      [section(moveBefore("## C", "## A")), section(moveAfter("B\n---", "## C"))],
      join(title, c, b, a, a1),
    ],
    [
      "is deleted along with one within it",
      text,
      [section(remove("## A")), section(remove("### A1"))],
      join(title, b, c),
    ],
  ])("%s", checkCase);

  it("is one change, whose nodes keep their ids when it moves or is updated", () => {
    const moved = checkEdit(text, section(moveAfter("## A", "@end")), join(title, b, c, a, a1));
    expect(moved.changes).toHaveLength(1);
    expect(["## A", "ay", "- y"].map(moved.idAfter)).toEqual(["## A", "ay", "- y"].map(moved.idBefore));
    const updated = checkEdit(
      text,
      section(update("## A", `## A\n\nnew\n\n${a1}`)),
      join(title, "## A\n\nnew", a1, b, c),
    );
    expect(updated.idAfter("- y")).toBe(updated.idBefore("- y"));
  });

  it("needs a heading, and cannot move into itself", () => {
    checkRefusal(text, section(remove("ay")), "invalid_input", /not a heading/);
    checkRefusal(text, section(moveBefore("## A", "### A1")), "invalid_input", /into itself/);
  });
});

describe("an agent", () => {
  const agent = { ...options, agent: true };
  const body = open(text);
  const reader = createReader(body);

  it.each([update("@end", "x"), remove("@start"), replace("2", "x")])("cannot directly %j", (edit) =>
    expect(failureOf(() => applyEdits(reader, [edit], agent))).toMatchObject({
      code: "invalid_input",
      message: expect.stringMatching(/full ref/),
    }),
  );

  it("may propose to overwrite @end, or a section by its heading, since a person sees what goes", () => {
    const edits = [section(remove(nodeOf(body, "## A").ref)), update("@end", "x")];
    expect(compileEdits(reader, edits, agent).changes.map(({ before }) => before)).toEqual([
      `${a}\n\n${a1}`,
      "see",
    ]);
  });

  it("may not if nobody will review it", () =>
    expect(
      failureOf(() => compileEdits(reader, [remove("@start")], { ...agent, unreviewed: true })),
    ).toMatchObject({ code: "invalid_input" }));

  it("directly deletes only a section that it has read as it is", () => {
    const ref = sectionRef(["## C", "see"].map((source) => nodeOf(body, source).ref));
    expect(
      failureOf(() => applyEdits(reader, [section(remove(nodeOf(body, "## C").ref))], agent)),
    ).toMatchObject({ code: "conflict", details: { ref, markdown: c } });
    expect(textOf(patchedBody(reader, applyEdits(reader, [section(remove(ref))], agent)))).toBe(
      join(title, a, a1, b),
    );
    const longer = createReader(open(`${text}\ntyped\n`));
    expect(failureOf(() => applyEdits(longer, [section(remove(ref))], agent))).toMatchObject({
      code: "conflict",
    });
  });
});

it("a change has the reasons of its edits", () => {
  const edits = [
    { ...replaceText("a", "x"), why: "Clearer" },
    { ...replaceText("b", "y"), why: "Shorter" },
    { ...insertAfter("c", "d"), why: "Missing" },
    remove("e"),
  ];
  expect(checkEdit("a b\n\nc\n\ne\n", edits, "x y\n\nc\n\nd\n").changes.map(({ why }) => why)).toEqual([
    "Clearer; Shorter",
    "Missing",
    undefined,
  ]);
});
