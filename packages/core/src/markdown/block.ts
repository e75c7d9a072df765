/**
 * A list item or table row, at any depth inside a block. Opaque blocks hold none.
 *
 * An item starts at the first character of its marker (`-`, `12.`), and a row at the first character that is not
 * indentation. What precedes that on the line (indentation, `> `, a parent's marker) is outside the span; later
 * lines keep theirs. A span ends with its last line that is not blank (in a quote, a bare `>` is blank), after
 * any trailing spaces and before the line ending. A table's delimiter row belongs to no node.
 */
export interface InnerNode {
  id: number;
  /** `listItem`, `taskItem` (an item with a checkbox, in any list) or `tableRow`. */
  type: string;
  /** Offsets into the block's `source`. A nested node lies within its parent's span. */
  start: number;
  end: number;
}

/** The types of inner node. Stored chunks depend on their order. */
export const innerTypes: readonly string[] = ["listItem", "taskItem", "tableRow"];

/** A top-level block with its exact source. */
export interface Block {
  id: number;
  /** Tiptap's node name, or the name of an opaque node. */
  type: string;
  /** The block's whole lines, indentation included, up to the last that is not blank and without its ending. */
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

/** Blocks whose syntax the schema lacks. Each is one node that keeps its source. */
export const opaqueBlockTypes = [
  "frontMatter",
  "htmlBlock",
  "mathBlock",
  "footnoteDefinition",
  "linkDefinition",
  "callout",
  "container",
] as const;

export type OpaqueBlockType = (typeof opaqueBlockTypes)[number];

export function joinBlocks(blocks: readonly Block[]): string {
  let text = "";
  for (const block of blocks) text += block.source + block.gap;
  return text;
}
