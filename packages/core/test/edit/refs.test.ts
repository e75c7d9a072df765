import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Edit } from "../../src/api/edits.ts";
import { findNode } from "../../src/edit/nodes/describe.ts";
import { applyEdits } from "../../src/edit/pipeline.ts";
import { createReader } from "../../src/edit/reader.ts";
import { parseRef, refOf } from "../../src/markdown/ref.ts";
import { failureOf } from "./check-edit.ts";
import { open, options } from "./laws.ts";

describe("parseRef", () => {
  it("takes every form", () => {
    for (const ref of ["12kqd", "#12kqd", " #12KQD\n"])
      expect(parseRef(ref)).toEqual({ id: 12, letters: "kqd" });
    for (const ref of [12, "12", "#12"]) expect(parseRef(ref)).toEqual({ id: 12, letters: null });
    expect(["@start", "@end"].map(parseRef)).toEqual([{ edge: "start" }, { edge: "end" }]);
  });

  it.each(["", "#", "12kq", "12kqdx", "kqd", "1 2", "@middle", -1, 1.5, Number.NaN, "9".repeat(20)])(
    "refuses %j",
    (ref) => {
      expect(failureOf(() => parseRef(ref))).toMatchObject({ code: "invalid_input" });
    },
  );

  it("reads back any ref that is made", () =>
    fc.assert(
      fc.property(
        fc.maxSafeNat().map((id) => id % 1e15),
        fc.string({ unit: "binary" }),
        (id, source) => {
          const ref = refOf(id, source);
          expect(parseRef(`#${ref}`)).toEqual({ id, letters: ref.slice(-3) });
        },
      ),
      { seed: 1, numRuns: 1000 },
    ));

  it("gives a ref or invalid_input for any text", () => {
    const near = fc.string({ unit: fc.constantFrom(..."#019akZ @-.e\n", "start", "end"), maxLength: 6 });
    return fc.assert(
      fc.property(fc.oneof(near, fc.string({ unit: "binary" }), fc.double()), (ref) => {
        try {
          const parsed = parseRef(ref);
          return "edge" in parsed || Number.isSafeInteger(parsed.id);
        } catch (error) {
          return (error as { code?: string }).code === "invalid_input";
        }
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe("a ref in an edit", () => {
  const reader = createReader(open("Room 9\n\n- a\n  - b\n"));
  const outdated = refOf(1, "Room 4");
  const current = refOf(1, "Room 9");
  const run = (edit: Edit, agent = false) => applyEdits(reader, [edit], { ...options, agent }).changes;
  const overwrites = (ref: string | number): Edit[] => [
    { op: "update", ref, content: "Room 4, 10:00" },
    { op: "replace", ref, content: "x" },
    { op: "delete", ref },
    { op: "move", ref, after: "@end" },
  ];

  it.each(overwrites(outdated))(
    "is a conflict for $op once outdated, with the current text and ref",
    (edit) => {
      expect(failureOf(() => run(edit))).toMatchObject({
        code: "conflict",
        message: expect.stringMatching(new RegExp(`#${current}[^]*Room 9`)),
        details: { ref: current, markdown: "Room 9" },
      });
    },
  );

  it.each(overwrites(1))("may be a bare id for a host's $op, but not an agent's", (edit) => {
    expect(run(edit)).toHaveLength(1);
    expect(failureOf(() => run(edit, true))).toMatchObject({
      code: "invalid_input",
      message: expect.not.stringContaining(current),
    });
  });

  it.each([outdated, 1])("need only exist as an anchor: %s", (ref) => {
    expect(run({ op: "insertAfter", ref, content: "x" }, true)[0]?.refs).toEqual([refOf(5, "x")]);
    expect(failureOf(() => run({ op: "insertAfter", ref: 99, content: "x" }))).toMatchObject({
      code: "not_found",
    });
  });

  it("finds a node as it is today", () => {
    expect(findNode(reader, outdated)?.ref).toBe(current);
    expect(findNode(reader, 3)).toMatchObject({
      markdown: "- a\n  - b",
      children: [{ id: 4, markdown: "- b" }],
    });
    expect(findNode(reader, 99)).toBeNull();
  });
});
