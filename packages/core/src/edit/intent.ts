import { AgentDocsError } from "../errors.ts";
import type { Place } from "./nodes.ts";
import type { Change } from "./types.ts";

/** A change that has yet to be merged with those it overlaps, fitted to its place, and numbered. */
export interface Intent {
  change: Change;
  /** The index in the batch of the last edit that it comes from. */
  order: number;
  /** What it overwrites or moves, up to the block at index `last`. */
  place?: Place;
  last?: number;
  /** What it inserts beside. */
  anchor?: Place | undefined;
}

export function contradiction(one: number, other: number): AgentDocsError {
  const [first, second] = [Math.min(one, other), Math.max(one, other)];
  return new AgentDocsError(
    "invalid_input",
    `Edits ${first + 1} and ${second + 1} change the same text in ways that cannot both hold. Every edit of a batch refers to the document as it was before the batch: make the two one edit, or send them one after the other.`,
    { edits: [first, second] },
  );
}
