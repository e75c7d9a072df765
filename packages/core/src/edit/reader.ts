import type { Block, Body } from "../markdown/block.ts";
import type { BlockReader, Patch } from "./types.ts";

function indexesById(blocks: readonly Block[]): Map<number, number> {
  const indexes = new Map<number, number>();
  blocks.forEach((block, index) => {
    indexes.set(block.id, index);
    for (const node of block.inner ?? []) indexes.set(node.id, index);
  });
  return indexes;
}

/** A reader over a document that is all in memory. */
export function readerOf({ lead, blocks, nextId }: Body): BlockReader {
  let indexes: Map<number, number> | undefined;
  return {
    length: blocks.length,
    lead,
    nextId,
    at: (index) => blocks[index] as Block,
    indexOf(nodeId) {
      indexes ??= indexesById(blocks);
      return indexes.get(nodeId) ?? -1;
    },
    indexesContaining: (text) => blocks.flatMap((block, index) => (block.source.includes(text) ? index : [])),
    all: () => blocks,
  };
}

/** The blocks from `start` up to, but without, `end`. */
export function blocksBetween(reader: BlockReader, start: number, end: number): Block[] {
  const blocks: Block[] = [];
  for (let index = start; index < end; index++) blocks.push(reader.at(index));
  return blocks;
}

/** The whole document, as it is once the patch is applied. */
export function patchedBody(reader: BlockReader, { lead, splices, nextId }: Patch): Body {
  const blocks = reader.all();
  const runs: (readonly Block[])[] = [];
  let kept = 0;
  for (const splice of splices) {
    runs.push(blocks.slice(kept, splice.index), splice.blocks);
    kept = splice.index + splice.remove;
  }
  runs.push(blocks.slice(kept));
  return { lead, blocks: runs.flat(), nextId };
}
