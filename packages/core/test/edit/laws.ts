import assert from "node:assert/strict";
import type { Change, DocumentNode, Edit } from "../../src/api/edits.ts";
import { describeBlock } from "../../src/edit/nodes/describe.ts";
import { applyChanges, applyEdits, compileContent, compileEdits } from "../../src/edit/pipeline.ts";
import { replaceContent } from "../../src/edit/plan/match-body.ts";
import { createReader, patchedBody } from "../../src/edit/reader.ts";
import type { Patch } from "../../src/edit/types.ts";
import { type Body, joinBlocks } from "../../src/markdown/block.ts";
import { runThrough } from "../../src/markdown/pausable.ts";
import { splitMarkdown } from "../../src/markdown/split.ts";
import { lineStart } from "../../src/markdown/whitespace.ts";
import { parseBlock } from "../../src/prosemirror/parse.ts";

export const options = { maxDepth: 100 };
export const open = (markdown: string) => splitMarkdown(markdown, options);
export const textOf = (body: Body) => body.lead + joinBlocks(body.blocks);

const flatten = (node: DocumentNode): DocumentNode[] => [node, ...(node.children ?? []).flatMap(flatten)];
const described = new WeakMap<Body, DocumentNode[]>();
/** Blocks, items and rows, in document order. */
export function nodesOf(body: Body): DocumentNode[] {
  if (!described.has(body)) described.set(body, body.blocks.map(describeBlock).flatMap(flatten));
  return described.get(body) as DocumentNode[];
}

/** The sources that are known to fit the schema. */
const fitting = new Set<string>();

const stored = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));
const shapeOf = ({ lead, blocks }: Body) => ({
  lead,
  blocks: blocks.map(({ type, source, gap, inner = [] }) => ({
    type,
    source,
    gap,
    inner: inner.map(({ type, start, end }) => `${type} ${start}-${end}`),
  })),
});

/** The laws of any patch: its export splits into its blocks, they fit the schema, and no id is used twice. */
function checkPatch(old: Body, patch: Patch): Body {
  const body = patchedBody(createReader(old), patch);
  assert.deepEqual(shapeOf(body), shapeOf(open(textOf(body))), "the export splits into the stored blocks");
  for (const block of patch.splices.flatMap(({ blocks }) => blocks)) {
    if (!fitting.has(block.source)) parseBlock(block).check();
    fitting.add(block.source);
  }
  const nodes = nodesOf(body);
  const known = new Set(nodesOf(old).map(({ id }) => id));
  assert.equal(new Set(nodes.map(({ id }) => id)).size, nodes.length, "ids are unique");
  for (const { id } of nodes)
    assert(id < body.nextId && (known.has(id) || id >= old.nextId), `id ${id} is reused`);
  const refs = new Set(nodes.map(({ ref }) => ref));
  for (const ref of patch.changes.flatMap((change) => change.refs))
    assert(refs.has(ref), `ref ${ref} is current`);
  return body;
}

/** Nodes that no change names, holds or lies in keep their refs, bytes and order; those farther off, their gaps too. */
function checkOutside(old: Body, body: Body, changes: readonly Change[]): void {
  const reader = createReader(old);
  const overwritten = new Set<number | null>();
  const anchors = new Set<number | null>();
  let renumbers = false;
  const near = new Set<number>();
  for (const { kind, nodeId, lastId, target, after, seams } of changes) {
    if (seams?.some(({ kind }) => kind === "renumbered")) renumbers = true;
    // Text that is indented beyond its place goes within the item above, which so changes.
    const block = old.blocks[reader.indexOf(nodeId ?? 0)];
    const start = block?.inner?.find(({ id }) => id === nodeId)?.start;
    if (block && start !== undefined) {
      const column = start - lineStart(block.source, start);
      if (kind === "insertAfter" && after.search(/[^\s>]/) > column) overwritten.add(nodeId);
      if (!kind.startsWith("insert") && /^\s/.test(after)) overwritten.add(block.id);
    }
    (kind.startsWith("insert") ? anchors : overwritten).add(nodeId);
    if (target) anchors.add(target.nodeId);
    const between =
      lastId === undefined ? [] : old.blocks.slice(reader.indexOf(nodeId ?? 0), reader.indexOf(lastId) + 1);
    for (const { id } of between) overwritten.add(id);
  }
  for (const id of [...overwritten, ...anchors]) {
    const indexes = id === null ? [0, 1, old.blocks.length - 1] : [reader.indexOf(id)];
    for (const index of indexes)
      near
        .add(index - 1)
        .add(index)
        .add(index + 1);
  }
  const isNamed = ({ id }: DocumentNode) => overwritten.has(id) || anchors.has(id);
  const outside = (node: DocumentNode): DocumentNode[] => {
    if (overwritten.has(node.id)) return [];
    return [
      ...(flatten(node).slice(1).some(isNamed) ? [] : [node]),
      ...(node.children ?? []).flatMap(outside),
    ];
  };
  const mended = changes.some(({ seams }) =>
    seams?.some(({ kind }) => kind === "joined" || kind === "closed"),
  );
  const expected = old.blocks.flatMap((block, index) =>
    outside(describeBlock(block)).filter(({ id }) => !(mended && near.has(index) && id === block.id)),
  );
  const ids = new Set(expected.map(({ id }) => id));
  const show = ({ ref, markdown }: DocumentNode) =>
    renumbers
      ? `${Number.parseInt(ref, 10)} ${markdown.replace(/\d+([.)]) */g, "$1")}`
      : `${ref} ${markdown}`;
  const kept = nodesOf(body).filter(({ id }) => ids.has(id));
  assert.deepEqual(kept.map(show), expected.map(show), "nodes outside the change stay");
  const gaps = new Map(body.blocks.map(({ id, gap }) => [id, gap]));
  old.blocks.forEach(({ id, gap }, index) => {
    if (!near.has(index)) assert.equal(gaps.get(id), gap, "gaps outside the change stay");
  });
}

const effectOf = ({ changes, ...patch }: Patch) =>
  JSON.stringify([
    patch,
    changes.map(({ kind, nodeId, after, refs, seams }) => [kind, nodeId, after, refs, seams]),
  ]);

/** `checked` is a patch that is known to keep the laws. */
export function checkChanges(old: Body, changes: readonly Change[], checked?: Patch): Body {
  const patch = applyChanges(createReader(old), stored(changes), options);
  if (checked && effectOf(checked) === effectOf(patch)) return patchedBody(createReader(old), patch);
  const body = checkPatch(old, patch);
  checkOutside(old, body, patch.changes);
  return body;
}

/** A new body gives just that text, whether it is written at once or proposed and accepted. */
export function checkContent(old: Body, markdown: string): { body: Body; changes: Change[] } {
  const body = checkPatch(old, runThrough(replaceContent(createReader(old), markdown, options)));
  assert.equal(textOf(body), markdown, "a new body is stored as it is");
  const { changes } = compileContent(createReader(old), markdown, options);
  assert.equal(textOf(checkChanges(old, changes)), markdown, "accepting a new body gives its text");
  return { body, changes };
}

/** Applies the edits and checks every law. */
export function checkLaws(old: Body, edits: readonly Edit[]): { body: Body; changes: Change[] } {
  const untouched = JSON.stringify(old);
  const patch = applyEdits(createReader(old), edits, options);
  const body = checkPatch(old, patch);
  checkOutside(old, body, patch.changes);
  const { changes } = compileEdits(createReader(old), edits, options);
  assert.equal(
    textOf(checkChanges(old, changes, patch)),
    textOf(body),
    "accepting a proposal does what the edits do",
  );
  checkContent(body, textOf(old));
  assert.equal(JSON.stringify(old), untouched, "the old blocks are not changed");
  return { body, changes };
}
