import type { NodeRef, Target } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { Block } from "../markdown/block.ts";
import { splitDraft } from "./draft.ts";
import { isList, isRow, type Member, membersOf } from "./inner.ts";
import { bodyStart, existingPlace, type Place, placeOf, placeOfBlock } from "./nodes.ts";
import { parseRef } from "./ref.ts";
import { cellsOf, isDelimiterRow } from "./rows.ts";
import type { BlockReader, EditOptions } from "./types.ts";
import { lineBreak, splitBlankLines } from "./whitespace.ts";

/** Where an insertion or a move goes. With no anchor, that is an edge of the document. */
export interface Destination {
  kind: Target["kind"];
  anchor: Place | undefined;
}

export const targetOf = ({ kind, anchor }: Destination): Target => ({ kind, nodeId: anchor?.id ?? null });

/** An anchor need only exist. Nothing goes above front matter, which would no longer be that. */
export function destinationOf(reader: BlockReader, kind: Target["kind"], ref: NodeRef): Destination {
  const parsed = parseRef(ref);
  if ("edge" in parsed) {
    if ((parsed.edge === "start") === (kind === "insertBefore")) return { kind, anchor: undefined };
    const anchor = placeOf(reader, ref);
    return { kind: anchor ? kind : "insertAfter", anchor };
  }
  const anchor = existingPlace(reader, ref);
  return { kind: anchor.block.type === "frontMatter" ? "insertAfter" : kind, anchor };
}

/** The index of a destination's block, and an offset that sorts it among the changes there. */
export function positionOf(reader: BlockReader, { kind, anchor }: Destination): [number, number] {
  const isBefore = kind === "insertBefore";
  if (!anchor) return [isBefore ? bodyStart(reader) : reader.length, -1];
  const { index, block, member } = anchor;
  if (member) return [index, isBefore ? member.start - 0.25 : member.end + 0.25];
  return [index, isBefore ? -1 : block.source.length + 1];
}

/** Whether content that is put beside an item or row is plainly not one itself. */
function isForeign(content: string, { source }: Block, member: Member, options: EditOptions): boolean {
  if (isRow(member)) {
    return (
      !content.split(lineBreak, 1)[0]?.includes("|") &&
      cellsOf(source.slice(member.start, member.end)).length > 1
    );
  }
  if (/^[\s\p{L}]/u.test(content)) return false;
  const [first] = splitDraft(content, options).blocks;
  return first !== undefined && first.type !== "paragraph" && !isList(first);
}

/** Rows put after a table go into it. Other blocks put at the end of a list or table go outside it. */
export function suitedTo(
  reader: BlockReader,
  destination: Destination,
  content: string,
  options: EditOptions,
): Destination {
  const { kind, anchor } = destination;
  const { lines } = splitBlankLines(content);
  if (anchor?.member) {
    const { index, block, member } = anchor;
    const isAtEdge =
      !member.parent &&
      !(kind === "insertAfter" ? member.next : member.previous) &&
      block.type !== "blockquote";
    return isAtEdge && isForeign(lines, block, member, options)
      ? { kind, anchor: placeOfBlock(reader, index) }
      : destination;
  }
  const index = anchor?.index ?? reader.length - 1;
  if (kind !== "insertAfter" || !lines.startsWith("|") || index < 0 || reader.at(index).type !== "table")
    return destination;
  const rows = lines.split(lineBreak);
  if (isDelimiterRow(rows[1]) || !rows.every((row) => row.startsWith("|"))) return destination;
  const block = reader.at(index);
  const member = membersOf(block).list.at(-1) as Member;
  return { kind, anchor: { id: member.id, index, block, member } };
}

/** Whether a node is already where a move would put it. */
export function isAlreadyAt(
  reader: BlockReader,
  { id, index, member }: Place,
  destination: Destination,
): boolean {
  const { kind, anchor } = destination;
  if (anchor?.id === id) return true;
  if (member || anchor?.member)
    return anchor !== undefined && member?.[kind === "insertAfter" ? "previous" : "next"]?.id === anchor.id;
  const slot = positionOf(reader, destination)[0] + (anchor && kind === "insertAfter" ? 1 : 0);
  return slot === index || slot === index + 1;
}

const kindOf = (member: Member | undefined): string =>
  !member ? "block" : isRow(member) ? "table row" : "list item";

/** Throws `invalid_input` unless the node can go there and still be what it is. An item may become a list of its own. */
export function checkMove({ id, block, member }: Place, { anchor }: Destination): void {
  const refuse = (message: string): never => {
    throw new AgentDocsError("invalid_input", `Node ${id} ${message}`, { nodeId: id });
  };
  if (block.type === "frontMatter")
    refuse("is front matter, which must stay at the start. Move the other nodes instead.");
  const start = anchor?.block.id === block.id ? anchor.member?.start : undefined;
  if (start !== undefined && (!member || (start > member.start && start < member.end))) {
    refuse("cannot be moved into itself. Choose an anchor outside it.");
  }
  const [moved, beside] = [kindOf(member), kindOf(anchor?.member)];
  if (moved !== beside && !(moved === "list item" && beside === "block")) {
    refuse(
      `is a ${moved}, and cannot go beside a ${beside}. Move it beside another ${moved}, or delete it and insert its text.`,
    );
  }
}
