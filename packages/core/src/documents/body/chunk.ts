import { type Block, type InnerNode, innerTypes, joinBlocks } from "../../markdown/block.ts";
import type { Row } from "../../storage/tables.ts";

export type ChunkRow = Row<"chunks">;

/** Three numbers for each inner node, all small: see `packInner`. Format 1 has a tuple for each instead. */
type StoredInner = number[] | [id: number, type: string, start: number, end: number][];
type StoredBlock = [id: number, type: string, sourceLength: number, gapLength: number, inner?: StoredInner];

const targetLength = 8000;
/** A chunk may grow to this before it splits, so that edits near the target do not split it again and again. */
const longestLength = 12_000;

export function measureBlocks(blocks: readonly Block[]): number {
  let length = 0;
  for (const block of blocks) length += block.source.length + block.gap.length;
  return length;
}

/** Groups blocks into chunks. A block is never cut, so a long one has a chunk to itself. */
export function groupBlocks(blocks: readonly Block[]): (readonly Block[])[] {
  if (blocks.length > 0 && measureBlocks(blocks) <= longestLength) return [blocks];
  const groups: Block[][] = [];
  let room = 0;
  for (const block of blocks) {
    const length = block.source.length + block.gap.length;
    if (length > room) {
      groups.push([]);
      room = targetLength;
    }
    groups.at(-1)?.push(block);
    room -= length;
  }
  return groups;
}

/** Each node as its step in id from the one before, its step in offset together with its type, and its length. */
function packInner(inner: readonly InnerNode[]): number[] {
  const numbers: number[] = [];
  let previous = { id: 0, start: 0 };
  for (const node of inner) {
    numbers.push(
      node.id - previous.id,
      (node.start - previous.start) * 4 + innerTypes.indexOf(node.type),
      node.end - node.start,
    );
    previous = node;
  }
  return numbers;
}

function unpackInner(stored: StoredInner): InnerNode[] {
  if (stored.every((entry) => typeof entry !== "number"))
    return stored.map(([id, type, start, end]) => ({ id, type, start, end }));
  const inner: InnerNode[] = [];
  for (let at = 0, id = 0, start = 0; at < stored.length; at += 3) {
    id += stored[at] as number;
    start += (stored[at + 1] as number) >> 2;
    inner.push({
      id,
      type: innerTypes[(stored[at + 1] as number) & 3] as string,
      start,
      end: start + (stored[at + 2] as number),
    });
  }
  return inner;
}

/** The first chunk's text starts with the body's `lead`. */
export function encodeChunk(blocks: readonly Block[], lead: string): Pick<ChunkRow, "blocks" | "text"> {
  const stored = blocks.map(({ id, type, source, gap, inner }): StoredBlock => {
    if (!inner) return [id, type, source.length, gap.length];
    return [id, type, source.length, gap.length, packInner(inner)];
  });
  return { blocks: JSON.stringify(stored), text: lead + joinBlocks(blocks) };
}

export function decodeChunk({ blocks, text }: Pick<ChunkRow, "blocks" | "text">): Block[] {
  const stored = JSON.parse(blocks) as StoredBlock[];
  let offset = stored.reduce((lead, block) => lead - block[2] - block[3], text.length);
  return stored.map(([id, type, sourceLength, gapLength, inner]) => {
    const end = offset + sourceLength;
    const block: Block = { id, type, source: text.slice(offset, end), gap: text.slice(end, end + gapLength) };
    if (inner) block.inner = unpackInner(inner);
    offset = end + gapLength;
    return block;
  });
}
