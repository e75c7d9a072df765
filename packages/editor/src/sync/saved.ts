import type { Block } from "@agent-docs/core";
import { addedNodes } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";

/** A block as the workspace has it, and the editor's node that says the same. */
export interface SavedBlock {
  block: Block;
  node: Node;
  /** The block is only what was sent: the workspace gives the ids, and may have mended the text. */
  provisional?: boolean;
  /**
   * Set while the cursor is in source that is half typed, such as a formula with no end. The workspace has mended
   * it into these blocks, and `block` is all of them. The node stays as typed until the cursor leaves.
   */
  mended?: Block[];
}

/** Whether the node's text is its Markdown, as that of front matter or a formula is. */
export const isSourceNode = ({ type }: Node): boolean => type.name in addedNodes;

export const listStoredBlocks = ({ block, mended }: SavedBlock): Block[] => mended ?? [block];

/** A document of the same type as `like`, with these blocks. It may be empty. */
export const toDoc = (like: Node, blocks: readonly Pick<SavedBlock, "node">[]): Node =>
  like.type.create(
    like.attrs,
    blocks.map(({ node }) => node),
  );
