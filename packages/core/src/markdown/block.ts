/** A list item or table row, at any depth inside a block. */
export interface InnerNode {
  id: number;
  /** `listItem`, `taskItem` or `tableRow`. */
  type: string;
  /** Offsets into the block's `source`. A nested node lies within its parent's span. */
  start: number;
  end: number;
}

/** A top-level block with its exact source. */
export interface Block {
  id: number;
  /** Tiptap's node name, or the name of an opaque node. */
  type: string;
  /** The block's lines, without the line ending after the last. */
  source: string;
  /** That line ending, and the blank lines up to the next block. */
  gap: string;
  /** In document order, parents first. Left out when there are none. */
  inner?: InnerNode[];
}

/** A whole document. `lead`, then each block's source and gap, is the file. */
export interface Body {
  /** A byte order mark and blank lines before the first block. */
  lead: string;
  blocks: Block[];
  /** Above every id that the document has ever used. */
  nextId: number;
}

export function joinBlocks(blocks: readonly Block[]): string {
  let text = "";
  for (const block of blocks) text += block.source + block.gap;
  return text;
}
