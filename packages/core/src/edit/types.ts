import type { Block } from "../markdown/block.ts";

/** `12kqd`, `#12kqd`, a bare id (`12`), `@start` or `@end`. */
export type NodeRef = string | number;

export type Edit =
  | { op: "update" | "replace" | "insertBefore" | "insertAfter"; ref: NodeRef; content: string }
  | { op: "delete"; ref: NodeRef }
  | { op: "move"; ref: NodeRef; before?: NodeRef; after?: NodeRef }
  | { op: "replaceText"; find: string; content: string; all?: boolean; ref?: NodeRef };

export interface DocumentNode {
  id: number;
  /** Such as `12kqd`, with no `#`. */
  ref: string;
  type: string;
  markdown: string;
  children?: DocumentNode[];
}

/** Where an insertion goes. With no `nodeId` it is the start of the body, or the end of the document. */
export interface Target {
  kind: "insertBefore" | "insertAfter";
  nodeId: number | null;
}

/** What a change does to its neighbours. */
export interface Seam {
  /** Two lists become one; a comment keeps two blocks apart; an open block is closed; a table's columns change. */
  kind: "joined" | "separated" | "closed" | "columns";
  /** The line on each side of the seam. */
  above: string;
  below: string;
  /** The Markdown put between them, if any. */
  added: string;
}

/** One independent part of an edit. It is plain JSON, stored as it is in a proposal. */
export interface Change {
  /** `c1`, `c2`, … in document order. */
  id: string;
  kind: "update" | "replace" | "insertBefore" | "insertAfter" | "delete" | "move";
  /** The node overwritten or moved, or an insertion's anchor. Null at an edge of the document. */
  nodeId: number | null;
  /** Empty for an insertion. */
  before: string;
  /** Empty for a deletion. */
  after: string;
  /** How many matches a `replaceText` replaced here. */
  replaced?: number;
  /** Where a move puts the node. */
  target?: Target;
  /** The last block overwritten, if `before` runs over several. */
  lastId?: number;
  /** The exact whitespace to leave above and below a top-level change, where it must be exact. */
  gaps?: { above?: string; below?: string };
  /** A digest of `after` as compiled. Until `after` is amended, it is written just as it is. */
  seal?: string;
  /** An insertion as it was sent. While the seal holds, this is fitted anew to its anchor, which may have changed. */
  sent?: string;
  /** For people to review. Applying a change works them out anew. */
  seams?: Seam[];
}

export interface AppliedChange extends Change {
  /** The refs of the nodes that now hold `after`. */
  refs: string[];
}

/** A run of words that a change keeps, removes or adds. */
export interface Span {
  kind: "same" | "removed" | "added";
  text: string;
}

/**
 * A document's blocks. A reader over storage throws when it lacks one, and its owner then loads it and runs
 * the pure function again. So touch only the blocks that you need, and rethrow what is not an `AgentDocsError`.
 */
export interface BlockReader {
  readonly length: number;
  readonly lead: string;
  readonly nextId: number;
  at(index: number): Block;
  /** The index of the block that is, or holds, the node; -1 if there is none. */
  indexOf(nodeId: number): number;
  /** The indexes, ascending, of the blocks whose source holds `text`. It scans the whole document. */
  indexesContaining(text: string): number[];
  all(): readonly Block[];
}

/** Replaces `remove` blocks from `index` on. Indexes are those before any splice. */
export interface Splice {
  index: number;
  remove: number;
  blocks: Block[];
}

/** What applying changes does to a document. No splices and the same lead mean that nothing changed. */
export interface Patch {
  lead: string;
  /** Ascending, and never overlapping. */
  splices: Splice[];
  nextId: number;
  changes: AppliedChange[];
}

export interface EditOptions {
  /** The deepest Markdown nesting allowed. */
  maxDepth: number;
  /** The edits are an agent's: a bare id is then only an anchor. */
  agent?: boolean;
}
