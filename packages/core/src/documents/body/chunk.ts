import { type Block, type InnerNode, innerTypes, joinBlocks } from "../../markdown/block.ts";
import type { Row } from "../../storage/tables.ts";
import { continues, longestLength, targetLength } from "./segments.ts";

export type ChunkRow = Row<"chunks">;

/** Three numbers for each inner node, all small: see `packInner`. Format 1 has a tuple for each instead. */
type StoredInner = number[] | [id: number, type: string, start: number, end: number][];
type StoredBlock = [id: number, type: string, sourceLength: number, gapLength: number, inner?: StoredInner];

export function measureBlocks(blocks: readonly Block[]): number {
  let length = 0;
  for (const block of blocks) length += block.source.length + block.gap.length;
  return length;
}

/** Groups segments into chunks. One that continues a block has a chunk to itself. */
export function groupSegments(segments: readonly Block[]): Block[][] {
  const length = measureBlocks(segments) <= longestLength ? longestLength : targetLength;
  const groups: Block[][] = [];
  let room = 0;
  for (const segment of segments) {
    const needed = continues(segment) ? length + 1 : segment.source.length + segment.gap.length;
    if (needed > room) {
      groups.push([]);
      room = length;
    }
    groups.at(-1)?.push(segment);
    room -= needed;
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

/** The segments in a chunk. `joinSegments` makes whole blocks of those of a body. */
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
