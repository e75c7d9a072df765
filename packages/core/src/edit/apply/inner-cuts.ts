import type { Change } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Block } from "../../markdown/block.ts";
import { lineEnd, lineStart, nextLineStart } from "../../markdown/whitespace.ts";
import {
  isHeaderRow,
  isRow,
  type LinkedInnerNode,
  linePrefix,
  listDescendants,
} from "../nodes/inner-nodes.ts";
import { type ChangeResult, noteSeam, type Piece, type Slot } from "./draft.ts";
import { fitItems, itemSeparator, readListStyle, startsWithMarker } from "./items.ts";
import { endOfLines, fitRows, withDelimiterRow } from "./rows.ts";

/** A range of a block's source, and what takes its place: whitespace, and pieces that have been fitted. */
export interface Cut {
  start: number;
  end: number;
  parts: (string | Piece)[];
  /** The cut removes the first items of an ordered list. What follows it takes the number with which the list started. */
  restart?: { digits: string; cause: ChangeResult };
}

type Role = "before" | "over" | "after";

export interface TextFormat {
  eol: string;
  maxDepth: number;
}

type Fit = (content: string, role: Role, kind?: Change["kind"]) => string;

/** Fits content to lie before, over or after one item or row. Called in that order, it numbers items in turn. */
export function createFitter(
  block: Block,
  innerNode: LinkedInnerNode,
  format: TextFormat,
): { separator: string; fit: Fit } {
  if (isRow(innerNode)) {
    const separator = format.eol + linePrefix(block.source, innerNode);
    return {
      separator,
      fit: (content, role) => fitRows(content, block, innerNode, role === "over").join(separator),
    };
  }
  const style = readListStyle(block, innerNode, format.eol);
  const count = { number: Number(style.digits) };
  const fit: Fit = (content, role, kind) => {
    if (role === "after") count.number = Math.max(count.number, Number(style.digits) + style.step);
    const above = role === "over" ? innerNode.previous : kind === "insertAfter" ? innerNode : undefined;
    const parent = above && {
      text: block.source.slice(above.start, above.end),
      hasChildren: listDescendants(block, above).length > 0,
    };
    return fitItems(content, style, {
      count,
      overwrites: role === "over",
      isMoved: kind === "move",
      parent,
      maxDepth: format.maxDepth,
    });
  };
  return { separator: itemSeparator(style), fit };
}

function cutAround(
  block: Block,
  innerNode: LinkedInnerNode,
  { before, over, after }: Slot,
  format: TextFormat,
): Cut[] {
  const { source } = block;
  const { separator, fit } = createFitter(block, innerNode, format);
  const insert = (piece: Piece, role: Role): Piece => {
    const { change } = piece.result;
    const text = fit(piece.text, role, change.kind);
    if (change.kind !== "move") change.after = linePrefix(source, innerNode) + text;
    if (/^\s/.test(text)) change.nested = true;
    return { ...piece, text };
  };
  const above = before.map((piece) => insert(piece, "before"));
  const below = after.map((piece) => insert(piece, "after"));
  const tail = endOfLines(source, innerNode);
  if (!over) {
    return [
      { start: innerNode.start, end: innerNode.start, parts: above.flatMap((piece) => [piece, separator]) },
      { start: tail, end: tail, parts: below.flatMap((piece) => [separator, piece]) },
    ].filter(({ parts }) => parts.length > 0);
  }
  const own = over.text === "" ? [] : [isHeaderRow(innerNode) ? asHeader(over, source, innerNode) : over];
  const parts = [...above, ...own, ...below].flatMap((piece) => [separator, piece]).slice(1);
  return [{ start: innerNode.start, end: tail, parts }];
}

function asHeader(piece: Piece, source: string, header: LinkedInnerNode): Piece {
  const { text, fitted } = withDelimiterRow(piece.text, source, header);
  const above = text.slice(0, lineEnd(text, 0));
  if (fitted !== undefined) noteSeam(piece.result, { kind: "columns", above, added: fitted, below: "" });
  return { ...piece, text };
}

/** Takes out the inner nodes from `first` to `last`, with their lines and the spacing that went with them. */
function removal(source: string, first: LinkedInnerNode, last: LinkedInnerNode): Cut {
  const top = lineStart(source, first.start);
  const ownsLine = /^[\s>]*$/.test(source.slice(top, first.start));
  const end = endOfLines(source, last);
  if (last.next) {
    const { start } = last.next;
    return ownsLine
      ? { start: top, end: lineStart(source, start), parts: [] }
      : { start: first.start, end: start, parts: [] };
  }
  if (first.previous) return { start: endOfLines(source, first.previous), end, parts: [] };
  if (!ownsLine) return { start: first.start, end, parts: [] };

  // A whole sublist goes. The blank lines above it go too, unless they keep the text on each side of it apart.
  const below = nextLineStart(source, end);
  const following = source.slice(below, lineEnd(source, below)).replace(/^[ \t>]*/, "");
  let above = top;
  while (above > 0 && /[ \t>\r\n]/.test(source.charAt(above - 1))) above--;
  if (above === 0)
    return { start: 0, end: following === "" ? nextLineStart(source, below) : below, parts: [] };
  const start = lineEnd(source, above);
  if (following === "" || startsWithMarker(following)) return { start, end, parts: [] };
  return { start: nextLineStart(source, start), end, parts: [source.slice(top, first.start).trimEnd()] };
}

function headerError(innerNode: LinkedInnerNode): AgentDocsError {
  return new AgentDocsError(
    "invalid_input",
    `Row ${innerNode.id} is the table's header, which must stay its first row. Update it, insert after it, or use the table's own ref.`,
    { nodeId: innerNode.id },
  );
}

/** What the slots do to the block's source, in order. No slot may lie within one that is overwritten. */
export function planCuts(block: Block, slots: ReadonlyMap<LinkedInnerNode, Slot>, format: TextFormat): Cut[] {
  const isEmptied = (innerNode: LinkedInnerNode | undefined): innerNode is LinkedInnerNode => {
    const slot = innerNode && slots.get(innerNode);
    return slot?.over?.text === "" && slot.before.length + slot.after.length === 0;
  };
  const cuts: Cut[] = [];
  // Later inner nodes first, so that what follows a last child comes before what follows its parent.
  for (const [innerNode, slot] of [...slots].sort(([one], [other]) => other.position - one.position)) {
    if (!isEmptied(innerNode)) {
      if (isHeaderRow(innerNode) && (slot.before.length > 0 || slot.over?.text === ""))
        throw headerError(innerNode);
      cuts.push(...cutAround(block, innerNode, slot, format));
    } else if (!isEmptied(innerNode.previous)) {
      let last = innerNode;
      while (isEmptied(last.next)) last = last.next;
      if (isHeaderRow(innerNode) && last.next) throw headerError(innerNode);
      const digits =
        innerNode.previous || !last.next || isRow(innerNode)
          ? undefined
          : /^\d+/.exec(block.source.slice(innerNode.start, innerNode.end))?.[0];
      const restart = digits !== undefined && slot.over ? { digits, cause: slot.over.result } : undefined;
      cuts.push({ ...removal(block.source, innerNode, last), restart });
    }
  }
  return cuts.sort((one, other) => one.start - other.start || one.end - other.end);
}
