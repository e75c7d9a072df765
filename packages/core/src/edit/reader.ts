import { type Block, type Body, joinBlocks } from "../markdown/block.ts";
import { lineBreak } from "../markdown/whitespace.ts";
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
export function createReader({ lead, blocks, nextId }: Body): BlockReader {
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

/** The block with all its text, even from an abridging reader. */
export function readWhole(reader: BlockReader, index: number): Block {
  const block = reader.at(index);
  if (block.inner) reader.indexOf(block.id);
  return block;
}

/** The whole blocks from `start` up to, but without, `end`. */
export function blocksBetween(reader: BlockReader, start: number, end: number): Block[] {
  const blocks: Block[] = [];
  for (let index = start; index < end; index++) blocks.push(readWhole(reader, index));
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

/** The line ending that the file uses at a block. Undefined if the file has none at all. */
export function endingAt(reader: BlockReader, index: number): string | undefined {
  for (let at = Math.min(index, reader.length - 1); at >= 0; at--) {
    const { gap, source } = reader.at(at);
    const ending = lineBreak.exec(gap) ?? lineBreak.exec(source);
    if (ending) return ending[0];
  }
  return lineBreak.exec(reader.lead)?.[0];
}

/** The blocks' text, without the gap after the last. */
export function joinSources(blocks: readonly Block[]): string {
  return joinBlocks(blocks.slice(0, -1)) + (blocks.at(-1)?.source ?? "");
}
