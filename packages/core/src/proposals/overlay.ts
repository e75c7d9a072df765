import { type BlockReader, type Patch, patchedBody } from "../edit/index.ts";
import type { Block } from "../markdown/block.ts";

/** The document as a patch would leave it. It reads only those of `base`'s blocks that it is asked for. */
export function overlay(base: BlockReader, patch: Omit<Patch, "changes">): BlockReader {
  const { lead, nextId, splices } = patch;
  /** The patch's own blocks, by their index here. */
  const written = new Map<number, Block>();
  const indexById = new Map<number, number>();
  let growth = 0;
  // `start` is where a splice begins here, and `growth` is how many blocks it and those before it have added.
  const placed = splices.map(({ index, remove, blocks }) => {
    const start = index + growth;
    for (const [offset, block] of blocks.entries()) {
      written.set(start + offset, block);
      for (const { id } of [block, ...(block.inner ?? [])]) indexById.set(id, start + offset);
    }
    growth += blocks.length - remove;
    return { index, remove, start, growth };
  });
  /** -1 for a block that the patch takes away. */
  const fromBase = (index: number): number => {
    const splice = placed.findLast((each) => each.index <= index);
    return !splice ? index : index < splice.index + splice.remove ? -1 : index + splice.growth;
  };
  let all: readonly Block[] | undefined;
  return {
    length: base.length + growth,
    lead,
    nextId,
    at: (index) =>
      written.get(index) ?? base.at(index - (placed.findLast(({ start }) => start <= index)?.growth ?? 0)),
    indexOf: (nodeId) => indexById.get(nodeId) ?? fromBase(base.indexOf(nodeId)),
    indexesContaining(text) {
      const kept = base
        .indexesContaining(text)
        .map(fromBase)
        .filter((index) => index >= 0);
      const own = [...written].flatMap(([index, { source }]) => (source.includes(text) ? index : []));
      return [...kept, ...own].sort((a, b) => a - b);
    },
    all() {
      all ??= patchedBody(base, { ...patch, changes: [] }).blocks;
      return all;
    },
  };
}
