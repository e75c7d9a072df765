import type { AppliedChange, PlacedChange } from "../api/edits.ts";
import { defaultLimits } from "../api/limits.ts";
import type { Block } from "../markdown/block.ts";
import type { SplitLimits } from "../markdown/limits.ts";

/**
 * A document's blocks. A reader over storage throws when it lacks one, and its owner then loads it and runs
 * the pure function again. So touch only the blocks that you need, and rethrow what is not an `AgentDocsError`.
 *
 * An *abridging* reader leaves out of a long list or table the items or rows that are far from both its ends and from
 * every node that has been looked up. Looking up the block's own id asks for all of it, unless only as an anchor.
 */
export interface BlockReader {
  readonly length: number;
  readonly lead: string;
  readonly nextId: number;
  at(index: number): Block;
  /** The index of the block that is, or holds, the node; -1 if there is none. */
  indexOf(nodeId: number, use?: "anchor"): number;
  /** The indexes, ascending, of the blocks whose source holds `text`, which has no line break. It scans the whole document. */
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
export interface Patch<Applied = AppliedChange> {
  lead: string;
  /** Ascending, and never overlapping. */
  splices: Splice[];
  nextId: number;
  changes: Applied[];
}

export interface EditLimits extends SplitLimits {
  /** The most UTF-8 bytes in the body. Work that is sure to pass it is refused before it is done. */
  maxBytes?: number;
}

/** The most nodes that one call works on singly. A new body that differs in more is taken as a whole, and its nodes keep their ids only by their place. */
export const maxChanges = 25_000;

/** For work that is done with no workspace at hand. */
export const defaultEditLimits: EditLimits = {
  maxDepth: defaultLimits.depth,
  maxNodes: defaultLimits.nodes,
  maxBytes: defaultLimits.documentBytes,
};

export interface EditOptions extends EditLimits {
  /** The edits are an agent's, which must show by its refs that it has read what it overwrites. */
  agent?: boolean;
  /** No person will see the compiled changes before they are applied, so an agent is held to the rules of a direct write. */
  unreviewed?: boolean;
  /** What the earlier calls of a model's step have applied to the document. Insertions go behind theirs. */
  earlier?: readonly PlacedChange[];
}
