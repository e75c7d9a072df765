import { expect } from "vitest";
import type { Edit } from "../../src/api/edits.ts";
import { applyEdits } from "../../src/edit/pipeline.ts";
import { createReader } from "../../src/edit/reader.ts";
import type { Body } from "../../src/markdown/block.ts";
import { checkLaws, nodesOf, open, options, textOf } from "./laws.ts";

/** The innermost node whose source is this text, or else starts with it. */
export function nodeOf(body: Body, text: string) {
  const nodes = nodesOf(body);
  const node =
    nodes.findLast(({ markdown }) => markdown === text) ??
    nodes.findLast(({ markdown }) => markdown.startsWith(text));
  if (!node) throw new Error(`No node reads ${JSON.stringify(text)}`);
  return node;
}

/** In a test's edits, a node is named by its text, or a block by its index in brackets. */
export function withRefs(body: Body, edits: Edit | Edit[]): Edit[] {
  const refOf = (name: unknown) => {
    if (typeof name !== "string" || name.startsWith("@")) return name;
    const index = /^\[(\d+)\]$/.exec(name)?.[1];
    return index === undefined ? nodeOf(body, name).ref : body.blocks[Number(index)]?.id;
  };
  const names = ["ref", "before", "after"];
  return [edits]
    .flat()
    .map(
      (edit) =>
        Object.fromEntries(
          Object.entries(edit).map(([key, value]) => [key, names.includes(key) ? refOf(value) : value]),
        ) as Edit,
    );
}

const withCrlf = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** Checks the result and every law, on the file as given and as Windows saves it. */
export function checkEdit(before: string, edits: Edit | Edit[], after: string) {
  const old = open(before);
  const named = withRefs(old, edits);
  const { body, changes } = checkLaws(old, named);
  expect(textOf(body)).toBe(after);
  if (before.includes("\n")) {
    const saved = open(withCrlf(before));
    const refs = new Map<unknown, unknown>(
      nodesOf(old).map(({ ref }, index) => [ref, nodesOf(saved)[index]?.ref]),
    );
    const same = JSON.parse(JSON.stringify(named), (_key, value) => refs.get(value) ?? value);
    expect(textOf(checkLaws(saved, same).body)).toBe(withCrlf(after));
  }
  return {
    old,
    body,
    changes,
    idBefore: (text: string) => nodeOf(old, text).id,
    idAfter: (text: string) => nodeOf(body, text).id,
  };
}

export function failureOf(run: () => unknown) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error("Nothing was thrown");
}

export function checkRefusal(before: string, edits: Edit | Edit[], code: string, message: RegExp) {
  const old = open(before);
  const named = withRefs(old, edits);
  expect(failureOf(() => applyEdits(createReader(old), named, options))).toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
}

const withContent =
  (op: "update" | "replace" | "insertBefore" | "insertAfter") =>
  (ref: string, content: string): Edit => ({ op, ref, content });
export const update = withContent("update");
export const replace = withContent("replace");
export const insertBefore = withContent("insertBefore");
export const insertAfter = withContent("insertAfter");
export const remove = (ref: string): Edit => ({ op: "delete", ref });
export const moveBefore = (ref: string, before: string): Edit => ({ op: "move", ref, before });
export const moveAfter = (ref: string, after: string): Edit => ({ op: "move", ref, after });
export const replaceText = (
  find: string,
  content: string,
  more: { all?: boolean; ref?: string } = {},
): Edit => ({ op: "replaceText", find, content, ...more });

export type Case = [name: string, before: string, edits: Edit | Edit[], after: string];
export const checkCase = (_name: string, ...rest: Parameters<typeof checkEdit>) => void checkEdit(...rest);
