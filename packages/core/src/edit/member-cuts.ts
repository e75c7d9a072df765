import { AgentDocsError } from "../api/errors.ts";
import type { Block } from "../markdown/block.ts";
import { noteSeam, type Piece, type Slot } from "./draft.ts";
import { isHeaderRow, isRow, type Member, prefixOf } from "./inner.ts";
import { fitItems, itemSeparator, startsWithMarker, styleOf } from "./items.ts";
import { fitRows, tailOf, withDelimiterRow } from "./rows.ts";
import { lineEnd, lineStart, nextLineStart } from "./whitespace.ts";

/** A range of a block's source, and what takes its place: whitespace, and pieces that have been fitted. */
export interface Cut {
  start: number;
  end: number;
  parts: (string | Piece)[];
}

type Role = "before" | "over" | "after";

export interface Format {
  eol: string;
  maxDepth: number;
}

type Fit = (content: string, role: Role, mayNest?: boolean) => string;

/** Fits content to lie before, over or after one item or row. Called in that order, it numbers items in turn. */
export function fitterFor(block: Block, member: Member, format: Format): { separator: string; fit: Fit } {
  if (isRow(member)) {
    const separator = format.eol + prefixOf(block.source, member);
    return {
      separator,
      fit: (content, role) => fitRows(content, block, member, role === "over").join(separator),
    };
  }
  const style = styleOf(block, member, format.eol);
  const count = { number: Number(style.digits) };
  const fit: Fit = (content, role, mayNest = false) => {
    if (role === "after") count.number = Math.max(count.number, Number(style.digits) + style.step);
    return fitItems(content, style, {
      count,
      overwrites: role === "over",
      mayNest,
      maxDepth: format.maxDepth,
    });
  };
  return { separator: itemSeparator(style), fit };
}

function placeAround(block: Block, member: Member, { before, over, after }: Slot, format: Format): Cut[] {
  const { source } = block;
  const { separator, fit } = fitterFor(block, member, format);
  const insert = (piece: Piece, role: Role): Piece => {
    const { change } = piece.outcome;
    const text = fit(piece.text, role, change.kind === "insertAfter");
    if (change.kind !== "move") change.after = prefixOf(source, member) + text;
    return { ...piece, text };
  };
  const above = before.map((piece) => insert(piece, "before"));
  const below = after.map((piece) => insert(piece, "after"));
  const tail = tailOf(source, member);
  if (!over) {
    return [
      { start: member.start, end: member.start, parts: above.flatMap((piece) => [piece, separator]) },
      { start: tail, end: tail, parts: below.flatMap((piece) => [separator, piece]) },
    ].filter(({ parts }) => parts.length > 0);
  }
  const own = over.text === "" ? [] : [isHeaderRow(member) ? asHeader(over, source, member) : over];
  const parts = [...above, ...own, ...below].flatMap((piece) => [separator, piece]).slice(1);
  return [{ start: member.start, end: tail, parts }];
}

function asHeader(piece: Piece, source: string, header: Member): Piece {
  const { text, fitted } = withDelimiterRow(piece.text, source, header);
  const above = text.slice(0, lineEnd(text, 0));
  if (fitted !== undefined) noteSeam(piece.outcome, { kind: "columns", above, added: fitted, below: "" });
  return { ...piece, text };
}

/** Takes out the members from `first` to `last`, with their lines and the spacing that went with them. */
function removal(source: string, first: Member, last: Member): Cut {
  const top = lineStart(source, first.start);
  const ownsLine = /^[\s>]*$/.test(source.slice(top, first.start));
  const end = tailOf(source, last);
  if (last.next) {
    const { start } = last.next;
    return ownsLine
      ? { start: top, end: lineStart(source, start), parts: [] }
      : { start: first.start, end: start, parts: [] };
  }
  if (first.previous) return { start: tailOf(source, first.previous), end, parts: [] };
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

function headerError(member: Member): AgentDocsError {
  return new AgentDocsError(
    "invalid_input",
    `Row ${member.id} is the table's header, which must stay its first row. Update it, insert after it, or use the table's own ref.`,
    { nodeId: member.id },
  );
}

/** What the slots do to the block's source, in order. No slot may lie within one that is overwritten. */
export function cutsFor(block: Block, slots: ReadonlyMap<Member, Slot>, format: Format): Cut[] {
  const isEmptied = (member: Member | undefined): member is Member => {
    const slot = member && slots.get(member);
    return slot?.over?.text === "" && slot.before.length + slot.after.length === 0;
  };
  const cuts: Cut[] = [];
  // Later members first, so that what follows a last child comes before what follows its parent.
  for (const [member, slot] of [...slots].sort(([one], [other]) => other.position - one.position)) {
    if (!isEmptied(member)) {
      if (isHeaderRow(member) && (slot.before.length > 0 || slot.over?.text === ""))
        throw headerError(member);
      cuts.push(...placeAround(block, member, slot, format));
    } else if (!isEmptied(member.previous)) {
      let last = member;
      while (isEmptied(last.next)) last = last.next;
      if (isHeaderRow(member) && last.next) throw headerError(member);
      cuts.push(removal(block.source, member, last));
    }
  }
  return cuts.sort((one, other) => one.start - other.start || one.end - other.end);
}
