import { type Codec, readId, withLineFeeds } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import type { SavedBlock } from "./saved.ts";

/** The Markdown that a block came from, which is not in the document. */
export interface Origin extends SavedBlock {
  /** The id of the block that its gap leads to; null if it ended its text. */
  nextId?: number | null;
  /** What came before it, if it began its text. */
  lead?: string;
}

/** How many deleted blocks keep their source. */
const maxDeleted = 200;

/** The sources of blocks that were pasted, or that an undo or a paste may bring back. A save keeps their bytes. */
export class Origins {
  readonly #pasted = new Map<number | undefined, Origin>();
  /** By their serialisation, oldest first. */
  readonly #deleted = new Map<string, Origin>();

  /** Blocks with provisional ids, which were one text. */
  addPasted(blocks: readonly SavedBlock[], lead?: string): void {
    blocks.forEach((saved, index) => {
      const nextId = blocks[index + 1]?.block.id ?? null;
      this.#pasted.set(saved.block.id, { ...saved, nextId, lead: index === 0 ? lead : undefined });
    });
  }

  /** A new block of a draft. */
  addRestored(saved: SavedBlock): void {
    this.#pasted.set(saved.block.id, saved);
  }

  addDeleted({ block, node }: SavedBlock, codec: Codec): void {
    const serialized = codec.serialize(node);
    if (serialized === withLineFeeds(block.source)) return;
    this.#deleted.set(serialized, { block, node });
    const [oldest] = this.#deleted.keys();
    if (this.#deleted.size > maxDeleted && oldest !== undefined) this.#deleted.delete(oldest);
  }

  isPasted(node: Node): boolean {
    return this.#pasted.has(readId(node));
  }

  find(node: Node, codec: Codec): Origin | undefined {
    return this.#pasted.get(readId(node)) ?? this.#deleted.get(codec.serialize(node));
  }
}
