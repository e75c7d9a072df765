import type { Block } from "../../markdown/block.ts";
import { checkbox } from "../../markdown/dialect.ts";
import {
  hasBlankLine,
  lineBreak,
  lineStart,
  splitBlankLines,
  withEndings,
} from "../../markdown/whitespace.ts";
import { isList, type LinkedInnerNode, linePrefix, listOutermost } from "../nodes/inner-nodes.ts";
import { splitDraft } from "./draft.ts";

/** A marker, and the space after it that sets where the item's content starts. */
const itemHead = /^(?:[-+*]|(\d{1,9})[.)])(?:( {1,4}|\t)(?=\S)|[ \t]|(?=[\r\n]|$))/;
const largestNumber = 999_999_999;

export const startsWithMarker = (text: string): boolean => itemHead.test(text);

/** How the items around one are written. */
export interface ListStyle {
  /** The item that new ones follow, as it is written. */
  text: string;
  prefix: string;
  marker: string;
  padding: string;
  /** The item's number as it is written; empty for a bullet. */
  digits: string;
  /** 0 in a list whose items all have the same number. */
  step: number;
  loose: boolean;
  eol: string;
}

export function isLoose(source: string, { previous, next, start, end }: LinkedInnerNode): boolean {
  const between = next ? source.slice(end, next.start) : source.slice(previous?.end ?? start, start);
  return hasBlankLine(between);
}

export function readListStyle({ source }: Block, innerNode: LinkedInnerNode, eol: string): ListStyle {
  const text = source.slice(innerNode.start, innerNode.end);
  const [head = "", digits = "", padding = " "] = itemHead.exec(text) ?? [];
  const neighbour = innerNode.next ?? innerNode.previous;
  const marker = head.trimEnd();
  const step = neighbour && source.startsWith(marker, neighbour.start) ? 0 : 1;
  return {
    text,
    prefix: linePrefix(source, innerNode),
    marker,
    padding,
    digits,
    step,
    loose: isLoose(source, innerNode),
    eol,
  };
}

/** What goes between two items of the list. */
export function itemSeparator({ prefix, loose, eol }: ListStyle): string {
  return (loose ? eol + prefix.trimEnd() : "") + eol + prefix;
}

function countColumns(text: string): number {
  let columns = 0;
  for (const character of text) columns += character === "\t" ? 4 - (columns % 4) : 1;
  return columns;
}

const leadingSpace = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";

/** Takes off as much of the prefix as the line has, be it written with tabs or spaces. */
export function withoutPrefix(line: string, prefix: string): string {
  let shared = 0;
  while (shared < prefix.length && line[shared] === prefix[shared]) shared++;
  if (shared === prefix.length) return line.slice(shared);
  const indent = leadingSpace(line.slice(shared));
  const spare = countColumns(line.slice(0, shared) + indent) - countColumns(prefix);
  return " ".repeat(Math.max(spare, 0)) + line.slice(shared + indent.length);
}

/** Moves a line of an item's content sideways. */
function shiftLine(line: string, columns: number): string {
  if (columns === 0 || line === "") return line;
  if (columns < 0) return withoutPrefix(line, " ".repeat(-columns));
  return leadingSpace(line).includes("\t") && columns < 4
    ? line.replace(/^[ \t]*/, `$&${" ".repeat(columns)}`)
    : " ".repeat(columns) + line;
}

/**
 * Content comes with its container's indentation and quote marks on every line, on none, or, as a node's own
 * source has them, on all but the first. This gives the lines without them, and what the first line had.
 */
function standalone(content: string, prefix: string, overwritten: string): { lines: string[]; own: string } {
  const [first = "", ...rest] = splitBlankLines(content).lines.split(lineBreak);
  const quoted = prefix.includes(">");
  const own = quoted ? (/^[ \t>]*/.exec(first)?.[0] ?? "") : leadingSpace(first);
  const width = itemHead.exec(first)?.[0].length ?? 2;
  const known = new Set(rest.length > 0 ? overwritten.split(lineBreak) : []);
  const hasPrefix = (line: string): boolean =>
    line.trim() === "" ||
    known.has(line) ||
    (quoted
      ? line.startsWith(prefix.trimEnd())
      : countColumns(leadingSpace(line)) >= countColumns(prefix) + width);
  const strip = own === "" && rest.every(hasPrefix) ? prefix : own;
  return { lines: [first.slice(own.length), ...rest.map((line) => withoutPrefix(line, strip))], own };
}

/** Makes one item of content that has no marker. Beside or in place of a task, it is a task. */
function asItem([first = "", ...rest]: string[], style: ListStyle, overwrites: boolean): string[] {
  const box = checkbox.exec(withEndings(style.text, "\n").replace(itemHead, ""))?.[0].trimEnd();
  const task = box === undefined || checkbox.test(first) ? "" : `${overwrites ? box : "[ ]"} `;
  const isIndented = rest.every((line) => /^(?:\s*$| {2}|\t)/.test(line));
  return [`- ${task}${first}`, ...(isIndented ? rest : rest.map((line) => shiftLine(line, 2)))];
}

/** The lines of each item with which the text starts, and the lines of whatever follows them. */
function cutIntoItems(lines: string[], maxDepth: number): { items: string[][]; rest: string[] } {
  if (lines.length === 1) return { items: [lines], rest: [] };
  const text = lines.join("\n");
  const items: string[][] = [];
  let offset = 0;
  for (const block of splitDraft(text, { maxDepth }).blocks) {
    if (!isList(block)) break;
    const indent = leadingSpace(block.source).length;
    const parent = indent >= 2 ? items.at(-1) : undefined;
    if (parent) {
      // A sublist that is indented, though not by enough for the marker above it.
      const width = itemHead.exec(parent[0] ?? "")?.[0].length ?? indent;
      for (const line of block.source.split("\n")) parent.push(shiftLine(line, width - indent));
    }
    for (const { start, end } of parent ? [] : listOutermost(block)) {
      const own = block.source.slice(lineStart(block.source, start), start);
      items.push((own + block.source.slice(start, end)).split("\n").map((line) => withoutPrefix(line, own)));
    }
    offset += block.source.length + block.gap.length;
  }
  return { items, rest: offset < text.length ? text.slice(offset).split("\n") : [] };
}

function withMarker([first = "", ...rest]: string[], marker: string, padding: string): string[] {
  const old = itemHead.exec(first)?.[0] ?? "";
  const body = first.slice(old.length);
  const head = marker + (/^\S/.test(body) ? padding : " ");
  const columns = countColumns(head) - Math.max(countColumns(old), old.trimEnd().length + 1);
  return [body === "" ? marker : head + body, ...rest.map((line) => shiftLine(line, columns))];
}

/** An ordered item with another number, padded to the old one's width so that its other lines need not move. */
export function withNumber(item: string, digits: string): string {
  return item.replace(/^(\d+)([.)])( *)/, (head, old: string, sign: string, padding: string) =>
    digits.length <= old.length && padding.length + old.length - digits.length <= 4
      ? (digits + sign).padEnd(head.length)
      : head,
  );
}

interface Placement {
  /** The number for the next item. It counts up as items are made. */
  count: { number: number };
  overwrites: boolean;
  /** The content is an item already, so whatever number it starts with is its marker. */
  isMoved: boolean;
  /** The item within which the content goes if it is indented under it. */
  parent: { text: string; hasChildren: boolean } | undefined;
  maxDepth: number;
}

/** Content as items of a list: with its marker, indentation and spacing. The first line has no prefix. */
export function fitItems(content: string, style: ListStyle, placement: Placement): string {
  const { prefix, marker, padding, digits, eol } = style;
  const { count, overwrites, isMoved, parent, maxDepth } = placement;
  const { lines, own } = standalone(content, prefix, overwrites ? style.text : "");
  const join = (part: string[], lead = prefix): string =>
    part.map((line, index) => (index === 0 ? line : line === "" ? lead.trimEnd() : lead + line)).join(eol);
  const opening = itemHead.exec(lines[0] ?? "");
  // A number far past the list's own, such as a year, is text that fitting must not take away.
  const head = !isMoved && (opening?.[1]?.length ?? 0) > Math.max(3, digits.length + 1) ? null : opening;
  const extra = countColumns(own) - countColumns(prefix);
  const width = countColumns(prefix + (itemHead.exec(parent?.text ?? "")?.[0] ?? "")) - countColumns(prefix);
  if (parent && head && own.startsWith(prefix) && extra >= 2 && extra < width + 4) {
    const indent = extra < width ? prefix + " ".repeat(width) : own;
    // Only a list that starts at 1 can follow a line of text.
    if (!parent.hasChildren) lines[0] = withNumber(lines[0] ?? "", "1");
    return indent.slice(prefix.length) + join(lines, indent);
  }
  // A heading among items parts the list in two.
  if (!overwrites && prefix === "" && /^#{1,6} /.test(lines[0] ?? "")) return join(lines);
  const { items, rest } = cutIntoItems(head ? lines : asItem(lines, style, overwrites), maxDepth);
  // Any list that a model writes starts at 1, so only another number is taken as a wish to renumber.
  if (overwrites && head?.[1] !== undefined && Number(head[1]) !== 1) count.number = Number(head[1]);
  const fitted = items.map((item) => {
    const number = String(Math.min(count.number, largestNumber));
    count.number += style.step;
    const written = number.padStart(digits.startsWith("0") ? digits.length : 0, "0") + marker.slice(-1);
    return join(withMarker(item, digits === "" ? marker : written, padding));
  });
  const text = fitted.join(itemSeparator(style));
  return rest.length === 0 ? text : join(text === "" ? rest : [text, "", ...rest]);
}
