import type { Block, InnerNode } from "@agent-docs/core";
import type { Codec } from "@agent-docs/core/markdown";
import { listInnerIds, withIds } from "../ids.ts";
import type { SavedBlock } from "./saved.ts";

/** A document's blocks. A bare id stands for one that the person has not touched. */
export type DraftBlocks = (number | { block: Block; innerIds: Partial<InnerNode>[] })[];

/** Text that is not known to be stored, and what it was typed over. */
export interface Draft {
  /** The document's, which tells it from another that has its id. */
  createdAt: string;
  /** In milliseconds since 1970. */
  keptAt: number;
  base: DraftBlocks;
  /** What each save that had no answer would have made. */
  sent: DraftBlocks[];
  text: DraftBlocks;
}

/** Versions of one document, in which only the blocks that differ among them have their text. */
export function packVersions(versions: readonly SavedBlock[][]): DraftBlocks[] {
  const counts = new Map<Block, number>();
  for (const { block } of versions.flat()) counts.set(block, (counts.get(block) ?? 0) + 1);
  return versions.map((entries) =>
    entries.map(({ block, node }) =>
      block.id > 0 && counts.get(block) === versions.length
        ? block.id
        : { block, innerIds: listInnerIds(node) },
    ),
  );
}

/** A block that the draft did not touch is as it is `saved` now, or is gone. */
export function unpackVersion(blocks: DraftBlocks, saved: readonly SavedBlock[], codec: Codec): SavedBlock[] {
  const byId = new Map(saved.map((entry) => [entry.block.id, entry]));
  return blocks.flatMap((packed) => {
    if (typeof packed === "number") return byId.get(packed) ?? [];
    const { block, innerIds } = packed;
    return { block, node: withIds(codec.parse(block), block.id, innerIds) };
  });
}
