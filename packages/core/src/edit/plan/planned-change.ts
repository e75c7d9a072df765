import type { ReplaceText } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Extent } from "../../diff/index.ts";
import type { StoredChange } from "../change.ts";
import { findInnerNodeAround } from "../nodes/inner-nodes.ts";
import { locateBlock, type NodeLocation } from "../nodes/locate.ts";
import type { BlockReader } from "../types.ts";

/** A change that has yet to be merged with those it overlaps, fitted to its place, and numbered. */
export interface PlannedChange {
  change: StoredChange;
  /** The index in the batch of the last edit that it comes from. */
  order: number;
  /** What it overwrites or moves, up to the block at index `last`. */
  place?: NodeLocation;
  last?: number;
  /** What it inserts beside. */
  anchor?: NodeLocation | undefined;
}

/** A range of some text, and what takes its place. */
export interface TextChange extends Extent {
  text: string;
}

/** The text from `start` to `end`, with changes that are in order and within that range. */
export function spliceChanges(
  text: string,
  changes: readonly TextChange[],
  start = 0,
  end = text.length,
): string {
  let [result, done] = ["", start];
  for (const change of changes) {
    result += text.slice(done, change.start) + change.text;
    done = change.end;
  }
  return result + text.slice(done, end);
}

/**
 * The ranges that `search` finds from an offset on, one after another. Where only one is wanted, the second may overlap
 * the first, since that too makes it ambiguous.
 */
export function* findEach(
  search: (from: number) => Extent | undefined,
  { all }: Pick<ReplaceText, "all">,
): Generator<Extent> {
  for (let found = search(0), mayOverlap = !all; found; mayOverlap = false) {
    yield found;
    found = search(mayOverlap ? found.start + 1 : found.end);
  }
}

/** A search for `findEach`. */
export const searchFor =
  (text: string, wanted: string) =>
  (from: number): Extent | undefined => {
    const start = wanted === "" ? -1 : text.indexOf(wanted, from);
    return start < 0 ? undefined : { start, end: start + wanted.length };
  };

/** A change to the source that a `replaceText` asks for. Offsets count from the start of block `index`, across gaps. */
export interface SourceReplacement extends TextChange {
  index: number;
  /** The block in which, or in whose gap, the range ends. */
  last: number;
  /** How many matches it stands for. */
  count: number;
}

export function contradiction(one: number, other: number): AgentDocsError {
  const [first, second] = [Math.min(one, other), Math.max(one, other)];
  return new AgentDocsError(
    "invalid_input",
    `Edits ${first + 1} and ${second + 1} change the same text in ways that cannot both hold. Every edit of a batch refers to the document as it was before the batch: make the two one edit, or send them one after the other.`,
    { edits: [first, second] },
  );
}

/** The smallest node that holds the range, or the block in which it starts. */
export function locateReplacement(
  reader: BlockReader,
  { index, start, end }: SourceReplacement,
): NodeLocation {
  const block = reader.at(index);
  const innerNode = findInnerNodeAround(block, start, end);
  return innerNode ? { id: innerNode.id, index, block, innerNode } : locateBlock(reader, index);
}
