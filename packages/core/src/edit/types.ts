import type { AppliedChange } from "../api/edits.ts";
import type { Block } from "../markdown/block.ts";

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
