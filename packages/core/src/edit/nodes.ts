import type { DocumentNode, NodeRef } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { Block, InnerNode } from "../markdown/block.ts";
import { headingOf } from "../markdown/text.ts";
import { descendantsOf, type Member, membersOf } from "./inner.ts";
import { parseRef, refOf } from "./ref.ts";
import type { BlockReader } from "./types.ts";

/** Where a node is: a whole block, or an item or row of one. */
export interface Place {
  id: number;
  index: number;
  block: Block;
  member: Member | undefined;
}

export function textAt({ block, member }: Place): string {
  return member ? block.source.slice(member.start, member.end) : block.source;
}

export const refAt = (place: Place): string => refOf(place.id, textAt(place));

export function placeOfBlock(reader: BlockReader, index: number): Place {
  const block = reader.at(index);
  return { id: block.id, index, block, member: undefined };
}

export function placeOfId(reader: BlockReader, id: number): Place | undefined {
  const index = reader.indexOf(id);
  if (index < 0) return undefined;
  const block = reader.at(index);
  return { id, index, block, member: block.id === id ? undefined : membersOf(block).byId.get(id) };
}

/** The index of the title node, a level 1 heading that only front matter comes before; or -1. */
export function titleIndex(reader: BlockReader): number {
  const index = hasFrontMatter(reader) ? 1 : 0;
  return index < reader.length && headingOf(reader.at(index))?.level === 1 ? index : -1;
}

function hasFrontMatter(reader: BlockReader): boolean {
  return reader.length > 0 && reader.at(0).type === "frontMatter";
}

/** The index of the first block after the front matter and the title node. It may be past the end. */
export function bodyStart(reader: BlockReader): number {
  return titleIndex(reader) + 1 || (hasFrontMatter(reader) ? 1 : 0);
}

/** The node that a ref names, outdated or not. `@start` and `@end` name none in a document with no body. */
export function placeOf(reader: BlockReader, ref: NodeRef): Place | undefined {
  const parsed = parseRef(ref);
  if ("id" in parsed) return placeOfId(reader, parsed.id);
  if (parsed.edge === "end" && reader.length > 2) return placeOfBlock(reader, reader.length - 1);
  const start = bodyStart(reader);
  if (start === reader.length) return undefined;
  return placeOfBlock(reader, parsed.edge === "start" ? start : reader.length - 1);
}

export function existingPlace(reader: BlockReader, ref: NodeRef): Place {
  const place = placeOf(reader, ref);
  if (place) return place;
  throw new AgentDocsError(
    "not_found",
    `The document has no node ${ref}. Read it again for its current refs.`,
    { ref },
  );
}

/** A conflict's message quotes no more than this, and gives no ref for text that it does not quote. */
const longestQuote = 8000;

/** The error for a node whose text is not what the caller saw. `cause` is a sentence without its full stop. */
export function conflictAt(place: Place, cause: string): AgentDocsError {
  const [ref, markdown] = [refAt(place), textAt(place)];
  const advice =
    markdown.length > longestQuote
      ? "Read it again for its text and ref."
      : `Check its text, then use the ref #${ref}. It now reads:\n\n${markdown}`;
  return new AgentDocsError("conflict", `${cause}. ${advice}`, { nodeId: place.id, ref, markdown });
}

/** The node that a ref names, provided that the ref shows its text has been seen. */
export function seenPlace(reader: BlockReader, ref: NodeRef, agent: boolean): Place {
  const place = existingPlace(reader, ref);
  const parsed = parseRef(ref);
  if ("edge" in parsed) return place;
  if (parsed.letters === null) {
    if (!agent) return place;
    throw new AgentDocsError(
      "invalid_input",
      `The bare id ${place.id} can only be an anchor for an insertion. To change or remove the node, read it and use its full ref, with the three letters.`,
      { nodeId: place.id },
    );
  }
  if (refAt(place) === place.id + parsed.letters) return place;
  throw conflictAt(place, `Node #${place.id}${parsed.letters} has changed since it was read`);
}

function describe(source: string, root: InnerNode, inner: readonly InnerNode[] = []): DocumentNode {
  const nodeOf = ({ id, type, start, end }: InnerNode): DocumentNode => {
    const markdown = source.slice(start, end);
    return { id, ref: refOf(id, markdown), type, markdown };
  };
  const top = nodeOf(root);
  const open: { node: DocumentNode; end: number }[] = [];
  for (const member of inner) {
    while ((open.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= member.start) open.pop();
    const parent = open.at(-1)?.node ?? top;
    const node = nodeOf(member);
    parent.children ??= [];
    parent.children.push(node);
    open.push({ node, end: member.end });
  }
  return top;
}

export function describeBlock({ id, type, source, inner }: Block): DocumentNode {
  return describe(source, { id, type, start: 0, end: source.length }, inner);
}

/** The node that a ref names today, even if the ref is outdated. */
export function findNode(reader: BlockReader, ref: NodeRef): DocumentNode | null {
  const place = placeOf(reader, ref);
  if (!place) return null;
  const { block, member } = place;
  return member ? describe(block.source, member, descendantsOf(block, member)) : describeBlock(block);
}

/** The index of the block that is, or holds, the node. Throws `not_found`. */
export function blockIndexOf(reader: BlockReader, ref: NodeRef): number {
  return existingPlace(reader, ref).index;
}
