// A long list or table is stored in *segments* of whole items or rows, so that an edit rewrites only the one that it is
// in. A segment has the shape of a block. The first has the block's id, and the others, which *continue* it, have 0.
// Any other block is its own only segment.

import { concatenate, isListOrTable, shiftBy, withInner } from "../../edit/index.ts";
import type { Block, InnerNode } from "../../markdown/block.ts";
import { isBreak } from "../../markdown/whitespace.ts";

/** How many characters a chunk is meant to hold. */
export const targetLength = 8000;
/** A chunk may grow to this before it splits, so that edits near the target do not split it again and again. */
export const longestLength = 12_000;

export const continues = ({ id }: Block): boolean => id === 0;

/** What tells a segment from the others of its document. */
export const firstId = ({ id, inner }: Block): number => id || (inner?.[0]?.id ?? 0);

/** Cuts above each item or row that `isCut` chooses. One that is indented may depend on those above it, and is never chosen. */
function cutAbove(block: Block, isCut: (node: InnerNode, start: number) => boolean): Block[] {
  const { source, inner = [] } = block;
  const segments: Block[] = [];
  let [from, start, end] = [0, 0, 0];
  const cut = (to: number, gap: string): void => {
    const segment = {
      id: from === 0 ? block.id : 0,
      type: block.type,
      source: source.slice(start, end),
      gap,
    };
    segments.push(withInner(segment, inner.slice(from, to).map(shiftBy(-start))));
  };
  for (let position = 0; position < inner.length; position++) {
    const node = inner[position] as InnerNode;
    // A cut below a table's header would leave the delimiter row in a gap, where no search looks.
    const isBelowHeader = position === 1 && block.type === "table";
    if (!isBelowHeader && isCut(node, start) && isBreak(source[node.start - 1])) {
      cut(position, source.slice(end, node.start));
      [from, start] = [position, node.start];
    }
    end = Math.max(end, node.end);
  }
  if (from === 0) return [block];
  end = source.length;
  cut(inner.length, block.gap);
  return segments;
}

/** A block's segments. One starts at each of the nodes in `starts`, so that those which an edit has not touched stay as they are. */
export function cutIntoSegments(block: Block, starts?: Pick<Set<number>, "has">): Block[] {
  if (!isListOrTable(block) || (!starts && block.source.length <= longestLength)) return [block];
  return (starts ? cutAbove(block, ({ id }) => starts.has(id)) : [block]).flatMap((segment) =>
    segment.source.length > longestLength
      ? cutAbove(segment, (node, start) => node.start - start >= targetLength)
      : segment,
  );
}

/** The blocks that segments make up, given in order. */
export function joinSegments(segments: readonly Block[]): Block[] {
  const blocks: Block[] = [];
  for (let start = 0, end = 1; start < segments.length; start = end++) {
    while (segments[end]?.id === 0) end++;
    blocks.push(end === start + 1 ? (segments[start] as Block) : concatenate(segments.slice(start, end)));
  }
  return blocks;
}
