import type { Block } from "@agent-docs/core";
import { withLineFeeds } from "@agent-docs/core/markdown";
import { Fragment, type Node } from "prosemirror-model";
import { counterparts } from "./align.ts";
import type { Codec } from "./codec.ts";
import { topLevel, withIds } from "./ids.ts";
import { type NodeChange, nodeChanges, rebase } from "./node-changes.ts";

/** A block as the workspace has it, and the editor's node that says the same. */
export interface Saved {
  block: Block;
  node: Node;
  /** The block is only what was sent: the workspace gives the ids, and may have mended the text. */
  provisional?: boolean;
  /** The person and someone else changed the same text. The block is not saved until the person chooses. */
  conflict?: boolean;
}

export const sameSource = (a: Block, b: Block): boolean =>
  a.source === b.source ||
  (a.source.includes("\r") !== b.source.includes("\r") &&
    withLineFeeds(a.source) === withLineFeeds(b.source));

const sameIds = (a: Block, b: Block): boolean =>
  a.id === b.id &&
  a.inner?.length === b.inner?.length &&
  (a.inner ?? []).every(({ id }, index) => id === b.inner?.[index]?.id);

/** For each of `blocks`, the entry that it was. A block that has moved is a new one. */
function earlierEntries(saved: readonly Saved[], blocks: readonly Block[]): (Saved | undefined)[] {
  const before = saved.map(({ block }) => block);
  const [oldIds, newIds] = [new Set(before.map(({ id }) => id)), new Set(blocks.map(({ id }) => id))];
  const areUnclaimed = (a: Block, b: Block): boolean => !newIds.has(a.id) && !oldIds.has(b.id);
  const same = (a: Block, b: Block): boolean => a.id === b.id || (areUnclaimed(a, b) && sameSource(a, b));
  const alike = (a: Block, b: Block): boolean => a.id === b.id || (areUnclaimed(a, b) && a.type === b.type);
  return counterparts(before, blocks, same, alike).map((index) =>
    index === undefined ? undefined : saved[index],
  );
}

/** The changes that bring one block up to date, around whatever the person has done to it. */
function mergeBlock(
  entry: Saved,
  local: Node,
  ancestor: Node,
  target: Node,
): { changes: NodeChange[]; conflict: boolean } {
  const merged = rebase(nodeChanges(ancestor, target), nodeChanges(ancestor, local));
  // What Markdown does not keep, such as a space at the end, is not worth a conflict.
  return merged.conflict && local.eq(entry.node)
    ? { changes: nodeChanges(local, target), conflict: false }
    : merged;
}

/**
 * Brings the workspace's `blocks` into a document that was `saved` and may have been typed in since. Nothing that the
 * person typed is removed: a block that was deleted under them stays, as a new one.
 */
export function mergeBlocks(
  doc: Node,
  saved: readonly Saved[],
  blocks: readonly Block[],
  codecs: { before: Codec; after: Codec },
): { changes: NodeChange[]; saved: Saved[] } {
  const local = new Map(topLevel(doc).map((placed) => [placed.node.attrs.id, placed]));
  const earlier = earlierEntries(saved, blocks);
  const changes: NodeChange[] = [];
  const kept = new Set(earlier);
  for (const entry of saved) {
    const { node, position = 0 } = local.get(entry.block.id) ?? {};
    if (!node || kept.has(entry)) continue;
    if (node.eq(entry.node))
      changes.push({ from: position, to: position + node.nodeSize, content: Fragment.empty });
    else changes.push({ from: position, to: position + 1, attribute: "id", value: null });
  }

  let end = 0;
  let waiting: Node[] = [];
  const insertWaiting = (): void => {
    if (waiting.length > 0) changes.push({ from: end, to: end, content: Fragment.fromArray(waiting) });
    waiting = [];
  };
  const next = blocks.map((block, index): Saved => {
    const entry = earlier[index];
    const place = entry && local.get(entry.block.id);
    const mayRelink = codecs.before !== codecs.after && block.source.includes("[");
    const isSame = entry !== undefined && sameSource(entry.block, block);
    if (place) {
      insertWaiting();
      end = place.position + place.node.nodeSize;
    }
    if (isSame && !mayRelink && !entry.provisional && sameIds(entry.block, block)) return { ...entry, block };
    const keepsNode = isSame && !mayRelink;
    const node = keepsNode ? withIds(entry.node, block.id, block.inner) : codecs.after.parse(block);
    if (!entry || !place) {
      // The person's deletion stands only for the text that they saw.
      if (!isSame) waiting.push(node);
      return { block, node };
    }
    const merged = mergeBlock(
      entry,
      place.node,
      keepsNode ? entry.node : codecs.before.parse(entry.block),
      node,
    );
    for (const change of merged.changes)
      changes.push({ ...change, from: change.from + place.position, to: change.to + place.position });
    const hasNewId = merged.changes.some(({ from }) => from === 0);
    if (block.id !== entry.block.id && !hasNewId)
      changes.push({ from: place.position, to: place.position + 1, attribute: "id", value: block.id });
    return { block, node, conflict: merged.conflict || entry.conflict };
  });
  const isPlaceholder =
    saved.length === 0 && doc.childCount === 1 && doc.content.size === 2 && doc.child(0).isTextblock;
  if (isPlaceholder && waiting.length > 0) changes.push({ from: 0, to: 2, content: Fragment.empty });
  insertWaiting();
  return { changes, saved: next };
}
