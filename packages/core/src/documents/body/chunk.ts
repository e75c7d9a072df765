import { type Block, joinBlocks } from "../../markdown/block.ts";
import type { Row } from "../../storage/tables.ts";

export type ChunkRow = Row<"chunks">;

type StoredInner = [id: number, type: string, start: number, end: number];
type StoredBlock = [id: number, type: string, sourceLength: number, gapLength: number, inner?: StoredInner[]];

const targetLength = 8000;
/** A chunk may grow to this before it splits, so that edits near the target do not split it again and again. */
const longestLength = 12_000;

export function lengthOf(blocks: readonly Block[]): number {
  let length = 0;
  for (const block of blocks) length += block.source.length + block.gap.length;
  return length;
}

/** Groups blocks into chunks. A block is never cut, so a long one has a chunk to itself. */
export function groupBlocks(blocks: readonly Block[]): (readonly Block[])[] {
  if (blocks.length > 0 && lengthOf(blocks) <= longestLength) return [blocks];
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

/** The first chunk's text starts with the body's `lead`. */
export function encodeChunk(blocks: readonly Block[], lead: string): Pick<ChunkRow, "blocks" | "text"> {
  const stored = blocks.map(({ id, type, source, gap, inner }): StoredBlock => {
    if (!inner) return [id, type, source.length, gap.length];
    return [
      id,
      type,
      source.length,
      gap.length,
      inner.map((node) => [node.id, node.type, node.start, node.end]),
    ];
  });
  return { blocks: JSON.stringify(stored), text: lead + joinBlocks(blocks) };
}

export function decodeChunk({ blocks, text }: Pick<ChunkRow, "blocks" | "text">): Block[] {
  const stored = JSON.parse(blocks) as StoredBlock[];
  let offset = stored.reduce((lead, block) => lead - block[2] - block[3], text.length);
  return stored.map(([id, type, sourceLength, gapLength, inner]) => {
    const end = offset + sourceLength;
    const block: Block = { id, type, source: text.slice(offset, end), gap: text.slice(end, end + gapLength) };
    if (inner) block.inner = inner.map(([id, type, start, end]) => ({ id, type, start, end }));
    offset = end + gapLength;
    return block;
  });
}
