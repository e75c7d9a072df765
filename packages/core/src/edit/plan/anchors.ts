import type { NodeRef, Target } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Block } from "../../markdown/block.ts";
import { parseRef } from "../../markdown/ref.ts";
import { headingLevel } from "../../markdown/text.ts";
import { lineBreak, splitBlankLines } from "../../markdown/whitespace.ts";
import { splitDraft } from "../apply/draft.ts";
import { isDelimiterRow, isWholeTable, repeatsHeader, splitCells } from "../apply/rows.ts";
import { placeAmongSiblings } from "../call-order.ts";
import { findInnerNodeAt, isList, isRow, type LinkedInnerNode } from "../nodes/inner-nodes.ts";
import { bodyStart, locateBlock, locateRef, type NodeLocation, requireNode } from "../nodes/locate.ts";
import { findSectionEnd } from "../nodes/sections.ts";
import type { BlockReader, EditOptions } from "../types.ts";

/** Where an insertion or a move goes. With no anchor, that is an edge of the document. */
export interface InsertionPoint {
  kind: Target["kind"];
  anchor: NodeLocation | undefined;
}

export const toTarget = ({ kind, anchor }: InsertionPoint): Target => ({ kind, nodeId: anchor?.id ?? null });

function parseTarget(reader: BlockReader, kind: Target["kind"], ref: NodeRef): Target {
  const parsed = parseRef(ref);
  if ("id" in parsed) return { kind, nodeId: parsed.id };
  if ((parsed.edge === "start") === (kind === "insertBefore")) return { kind, nodeId: null };
  const anchor = locateRef(reader, ref);
  return anchor ? { kind, nodeId: anchor.id } : { kind: "insertAfter", nodeId: null };
}

/** Where `content` goes. An anchor need only exist. Nothing goes above front matter, which would no longer be that. */
export function resolveDestination(
  reader: BlockReader,
  side: Target["kind"],
  ref: NodeRef,
  content: string,
  { earlier }: EditOptions,
): InsertionPoint {
  const asked = parseTarget(reader, side, ref);
  const { kind, nodeId } = earlier
    ? placeAmongSiblings(reader, asked, content, { earlier, later: [] })
    : asked;
  if (nodeId === null) return { kind, anchor: undefined };
  const anchor = requireNode(reader, nodeId === asked.nodeId ? ref : nodeId, "anchor");
  return { kind: anchor.block.type === "frontMatter" ? "insertAfter" : kind, anchor };
}

/** A section that is moved after a heading goes after that heading's text too, which it would otherwise take over. */
export function suitSection(
  reader: BlockReader,
  destination: InsertionPoint,
  heading: NodeLocation,
): InsertionPoint {
  const { kind, anchor } = destination;
  const level = anchor && kind === "insertAfter" ? headingLevel(anchor.block) : undefined;
  if (!anchor || level === undefined) return destination;
  const last = findSectionEnd(reader, anchor.index, Math.max(level, headingLevel(heading.block) ?? level));
  return { kind, anchor: locateBlock(reader, last) };
}

/** The index of a destination's block, and an offset that sorts it among the changes there. */
export function sortPosition(reader: BlockReader, { kind, anchor }: InsertionPoint): [number, number] {
  const isBefore = kind === "insertBefore";
  if (!anchor) return [isBefore ? bodyStart(reader) : reader.length, -1];
  const { index, block, innerNode } = anchor;
  if (innerNode) return [index, isBefore ? innerNode.start - 0.25 : innerNode.end + 0.25];
  return [index, isBefore ? -1 : block.source.length + 1];
}

/** Whether content that is put beside an item or row is plainly not one itself. */
function isForeign(
  content: string,
  { source }: Block,
  innerNode: LinkedInnerNode,
  options: EditOptions,
): boolean {
  if (isRow(innerNode)) {
    const rows = content.split(lineBreak, 3);
    const [first = ""] = rows;
    if (isWholeTable(rows)) return !repeatsHeader(first, source, innerNode);
    return !first.includes("|") && splitCells(source.slice(innerNode.start, innerNode.end)).length > 1;
  }
  if (/^[\s\p{L}]/u.test(content)) return false;
  const [first] = splitDraft(content, options).blocks;
  return first !== undefined && first.type !== "paragraph" && !isList(first);
}

/** Rows put after a table go into it. Other blocks put at the end of a list or table go outside it. */
export function suitDestination(
  reader: BlockReader,
  destination: InsertionPoint,
  content: string,
  options: EditOptions,
): InsertionPoint {
  const { kind, anchor } = destination;
  const { lines } = splitBlankLines(content);
  if (anchor?.innerNode) {
    const { index, block, innerNode } = anchor;
    const isAtEdge =
      !innerNode.parent &&
      !(kind === "insertAfter" ? innerNode.next : innerNode.previous) &&
      block.type !== "blockquote";
    return isAtEdge && isForeign(lines, block, innerNode, options)
      ? { kind, anchor: locateBlock(reader, index) }
      : destination;
  }
  const index = anchor?.index ?? reader.length - 1;
  if (kind !== "insertAfter" || !lines.startsWith("|") || index < 0 || reader.at(index).type !== "table")
    return destination;
  const rows = lines.split(lineBreak);
  if (isDelimiterRow(rows[1]) || !rows.every((row) => row.startsWith("|"))) return destination;
  const block = reader.at(index);
  const innerNode = findInnerNodeAt(block, -1) as LinkedInnerNode;
  return { kind, anchor: { id: innerNode.id, index, block, innerNode } };
}

/** Whether a node is already where a move would put it. */
export function isAlreadyAt(
  reader: BlockReader,
  { id, index, innerNode }: NodeLocation,
  last: number,
  destination: InsertionPoint,
): boolean {
  const { kind, anchor } = destination;
  if (anchor?.id === id) return true;
  if (innerNode || anchor?.innerNode)
    return (
      anchor !== undefined && innerNode?.[kind === "insertAfter" ? "previous" : "next"]?.id === anchor.id
    );
  const slot = sortPosition(reader, destination)[0] + (anchor && kind === "insertAfter" ? 1 : 0);
  return slot === index || slot === last + 1;
}

const nameKind = (innerNode: LinkedInnerNode | undefined): string =>
  !innerNode ? "block" : isRow(innerNode) ? "table row" : "list item";

/** Throws `invalid_input` unless the node can go there and still be what it is. An item may become a list of its own. */
export function checkMove(
  { id, index, block, innerNode }: NodeLocation,
  last: number,
  { anchor }: InsertionPoint,
): void {
  const refuse = (message: string): never => {
    throw new AgentDocsError("invalid_input", `Node ${id} ${message}`, { nodeId: id });
  };
  if (block.type === "frontMatter")
    refuse("is front matter, which must stay at the start. Move the other nodes instead.");
  const start = anchor?.block.id === block.id ? anchor.innerNode?.start : undefined;
  const isInside = innerNode
    ? start !== undefined && start > innerNode.start && start < innerNode.end
    : start !== undefined ||
      (anchor !== undefined && last > index && anchor.index >= index && anchor.index <= last);
  if (isInside) {
    refuse("cannot be moved into itself. Choose an anchor outside it.");
  }
  const [moved, beside] = [nameKind(innerNode), nameKind(anchor?.innerNode)];
  if (moved !== beside && !(moved === "list item" && beside === "block")) {
    refuse(
      `is a ${moved}, and cannot go beside a ${beside}. Move it beside another ${moved}, or delete it and insert its text.`,
    );
  }
}
