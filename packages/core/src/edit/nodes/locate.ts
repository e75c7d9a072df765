import type { NodeRef } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Block } from "../../markdown/block.ts";
import { parseRef, refOf } from "../../markdown/ref.ts";
import { headingLevel } from "../../markdown/text.ts";
import { readWhole } from "../reader.ts";
import type { BlockReader } from "../types.ts";
import { findInnerNodeById, type LinkedInnerNode } from "./inner-nodes.ts";

/** Where a node is: a whole block, or an item or row of one. */
export interface NodeLocation {
  id: number;
  index: number;
  block: Block;
  innerNode: LinkedInnerNode | undefined;
}

export function textAt({ block, innerNode }: NodeLocation): string {
  return innerNode ? block.source.slice(innerNode.start, innerNode.end) : block.source;
}

export const refAt = (place: NodeLocation): string => refOf(place.id, textAt(place));

export function locateBlock(reader: BlockReader, index: number): NodeLocation {
  const block = readWhole(reader, index);
  return { id: block.id, index, block, innerNode: undefined };
}

export function locateId(reader: BlockReader, id: number, use?: "anchor"): NodeLocation | undefined {
  const index = reader.indexOf(id, use);
  if (index < 0) return undefined;
  const block = reader.at(index);
  return { id, index, block, innerNode: block.id === id ? undefined : findInnerNodeById(block, id) };
}

/** The index of the title node, a level 1 heading that only front matter comes before; or -1. */
export function titleIndex(reader: BlockReader): number {
  const index = hasFrontMatter(reader) ? 1 : 0;
  return index < reader.length && headingLevel(reader.at(index)) === 1 ? index : -1;
}

function hasFrontMatter(reader: BlockReader): boolean {
  return reader.length > 0 && reader.at(0).type === "frontMatter";
}

/** The index of the first block after the front matter and the title node. It may be past the end. */
export function bodyStart(reader: BlockReader): number {
  return titleIndex(reader) + 1 || (hasFrontMatter(reader) ? 1 : 0);
}

/** The node that a ref names, outdated or not. `@start` and `@end` name none in a document with no body. */
export function locateRef(reader: BlockReader, ref: NodeRef, use?: "anchor"): NodeLocation | undefined {
  const parsed = parseRef(ref);
  if ("id" in parsed) return locateId(reader, parsed.id, use);
  if (parsed.edge === "end" && reader.length > 2) return locateBlock(reader, reader.length - 1);
  const start = bodyStart(reader);
  if (start === reader.length) return undefined;
  return locateBlock(reader, parsed.edge === "start" ? start : reader.length - 1);
}

export function requireNode(reader: BlockReader, ref: NodeRef, use?: "anchor"): NodeLocation {
  const place = locateRef(reader, ref, use);
  if (place) return place;
  throw new AgentDocsError(
    "not_found",
    `The document has no node ${ref}. Read it again for its current refs.`,
    { ref },
  );
}

/** A conflict's message quotes no more than this, and gives no ref for text that it does not quote. */
const longestQuote = 8000;

/** The error for text that is not what the caller saw. `cause` is a sentence without its full stop. */
export function conflictWith(
  details: { nodeId: number; ref: string; markdown: string },
  cause: string,
): AgentDocsError {
  const advice =
    details.markdown.length > longestQuote
      ? "Read it again for its text and ref."
      : `Check its text, then use the ref #${details.ref}. It now reads:\n\n${details.markdown}`;
  return new AgentDocsError("conflict", `${cause}. ${advice}`, details);
}

export function conflictAt(place: NodeLocation, cause: string): AgentDocsError {
  return conflictWith({ nodeId: place.id, ref: refAt(place), markdown: textAt(place) }, cause);
}

/**
 * What a ref must show before its node is overwritten. A host's need show nothing. An agent's needs its letters where it
 * has an id, if a person will see the change first; and otherwise letters for all the text that goes.
 */
export type Proof = "none" | "fullRef" | "allText";

/** The node that a ref names, provided that the ref shows its text has been seen. */
export function requireSeenNode(reader: BlockReader, ref: NodeRef, proof: Proof): NodeLocation {
  const place = requireNode(reader, ref);
  const parsed = parseRef(ref);
  if ("id" in parsed && parsed.letters !== null) {
    if (refAt(place) === place.id + parsed.letters) return place;
    throw conflictAt(place, `Node #${place.id}${parsed.letters} has changed since it was read`);
  }
  if (proof === "none" || (proof === "fullRef" && "edge" in parsed)) return place;
  throw new AgentDocsError(
    "invalid_input",
    `${"edge" in parsed ? `@${parsed.edge}` : `The bare id ${place.id}`} can only be an anchor for an insertion. To change or remove the node, read it and use its full ref, with the three letters.`,
    { nodeId: place.id },
  );
}

/** The index of the block that is, or holds, the node. Throws `not_found`. */
export function requireBlockIndex(reader: BlockReader, ref: NodeRef): number {
  return requireNode(reader, ref).index;
}
