import type { Block } from "../../markdown/block.ts";
import { footnoteOpener } from "../../markdown/block-rules.ts";
import { findLeaves, type Leaf } from "../../markdown/leaves.ts";
import { checkTextLimit } from "../../markdown/limits.ts";
import { isBreak, lineBreak, lineStart } from "../../markdown/whitespace.ts";
import { splitDraft } from "../apply/draft.ts";
import { escapeWikilinks } from "../apply/rows.ts";
import { findInnerNodeAround, isRow, lastAtOrBefore } from "../nodes/inner-nodes.ts";
import type { EditLimits } from "../types.ts";
import type { TextChange } from "./planned-change.ts";

/** Indentation, quote marks and list markers. */
const containerSyntax = /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])(?=[ \t]))*/;
const startsItemOrHeading = /^[ \t>]*(?:[-+*]|\d{1,9}[.)]|#{1,6})(?:[ \t]|$)/;
const notBareRow = /^[ \t]*(?:[|>]|(?:[-+*]|\d{1,9}[.)]|#{1,6})[ \t])/;
const barePipe = /(?<!\\)\|/;

/** A leaf, with what a new line needs at its start to lie in the same quotes and items. */
export type PlacedLeaf = Leaf & { prefix: string };

/** Finds the leaves of blocks. In a list or table it parses only the outermost item or row that is asked about. */
export class LeafFinder {
  readonly #byNode = new Map<number, PlacedLeaf[]>();

  /** The leaf that holds the offset, or ends just there. */
  at(block: Block, offset: number): PlacedLeaf | undefined {
    if (block.type === "frontMatter") return undefined;
    if (block.type === "paragraph") return { kind: "text", start: 0, end: block.source.length, prefix: "" };
    let node = block.type === "blockquote" ? undefined : findInnerNodeAround(block, offset, offset);
    while (node?.parent) node = node.parent;
    if (node && isRow(node)) return { kind: "row", start: node.start, end: node.end, prefix: "" };
    const { source } = block;
    const top = node ? lineStart(source, node.start) : 0;
    const leaves =
      this.#byNode.get((node ?? block).id) ??
      findLeaves(source.slice(top, node?.end)).map(({ kind, start, end }) => {
        const lead = source.slice(lineStart(source, top + start), top + start);
        const prefix = footnoteOpener.test(lead) ? "    " : (containerSyntax.exec(lead)?.[0] ?? "");
        return { kind, start: top + start, end: top + end, prefix: prefix.replace(/[^\s>]/g, " ") };
      });
    this.#byNode.set((node ?? block).id, leaves);
    const leaf = leaves[lastAtOrBefore(leaves, offset)];
    return leaf && offset <= leaf.end ? leaf : undefined;
  }
}

/** Text for one cell, in which a pipe or a line break would end the cell. */
export function fitToCell(text: string): string {
  const lines = text
    .split(lineBreak)
    .filter((line, index, all) => line !== "" || (index > 0 && index < all.length - 1));
  return lines.join("<br>").replace(new RegExp(barePipe, "g"), "\\|").replace(/\\$/, "\\ ");
}

/** Text whose later lines stay in the leaf's quotes and items. Lines that have the prefix already are left as they are. */
export function fitToLines(
  text: string,
  { kind, prefix }: PlacedLeaf,
  endsLine: boolean,
  { maxBytes }: EditLimits,
): string {
  const [first = "", ...rest] = text.split(/(?<=\n|\r(?!\n))/);
  if (isBreak(text.at(-1)) && !endsLine) rest.push("");
  checkTextLimit("documentBytes", maxBytes, rest.length * prefix.length);
  const quotes = prefix.slice(0, prefix.lastIndexOf(">") + 1);
  // A new item or heading says by its own indentation where it belongs, and so needs only the quote marks.
  const found = kind === "code" ? -1 : rest.findIndex((line) => startsItemOrHeading.test(line.trimEnd()));
  const within = found < 0 ? rest.length : found;
  const withPrefix = (lines: string[], own: string): string => {
    const needed = quotes === "" ? own : quotes;
    if (lines.every((line) => (line !== "" && line.trim() === "") || line.startsWith(needed)))
      return lines.join("");
    return lines.map((line) => (line !== "" && line.trim() === "" ? own.trimEnd() : own) + line).join("");
  };
  const [inside, beside] = [rest.slice(0, within), rest.slice(within)];
  const besideText = withPrefix(beside, quotes && `${quotes} `);
  const isOnlySpace =
    inside.every((line) => line !== "" && line.trim() === "") && besideText !== beside.join("");
  return (
    first +
    (isOnlySpace ? inside.map((line) => quotes + line).join("") : withPrefix(inside, prefix)) +
    besideText
  );
}

/** Changes to text that is to overwrite a node, each fitted to its place in that text. */
export function fitToNewText(
  text: string,
  isOfRow: boolean,
  changes: readonly TextChange[],
  limits: EditLimits,
): TextChange[] {
  if (isOfRow)
    return changes.map((change) =>
      barePipe.test(text.slice(change.start, change.end))
        ? change
        : { ...change, text: fitToCell(change.text) },
    );
  const { lead, blocks } = splitDraft(text, limits);
  let end = lead.length;
  const placed = blocks.map((block) => {
    const start = end;
    end += block.source.length + block.gap.length;
    return { start, block };
  });
  const leaves = new LeafFinder();
  return changes.map((change) => {
    const holder = placed[lastAtOrBefore(placed, change.start)];
    if (!holder) return change;
    const within = { start: change.start - holder.start, end: change.end - holder.start, text: change.text };
    return { ...change, text: fitText(holder.block, within, leaves, limits) };
  });
}

/**
 * The text of a change to a block's source, fitted to the cell, quote or item that it lies in. A change that takes in
 * a pipe, a marker or a line break is written as source by someone who has seen the syntax, and stays as it is.
 */
export function fitText(
  block: Block,
  { start, end, text }: TextChange,
  leaves: LeafFinder,
  limits: EditLimits,
): string {
  const { source } = block;
  // A row with no outer pipes needs one before a first cell that is empty, or that would start another block.
  const opensBareRow =
    block.type === "table" &&
    (start === 0 || isBreak(source[start - 1])) &&
    /^[^\s|][^|\r\n]*$/.test(source.slice(start, end));
  if (opensBareRow && notBareRow.test(text + source.slice(end, end + 80))) return `| ${fitToCell(text)}`;
  if (!/[|\r\n]|\\$/.test(text) || end > source.length) return text;
  const old = source.slice(start, end);
  const leaf = leaves.at(block, start);
  if (!leaf || lineBreak.test(old)) return text;
  if (leaf.kind === "row") return barePipe.test(old) ? escapeWikilinks(text) : fitToCell(text);
  const lead = source.slice(Math.max(start - leaf.prefix.length, 0), start);
  const takesInPrefix = lineBreak.test(lead) && /^[\s>]/.test(old);
  const addsBlocksBelow =
    end === source.length && text.startsWith(old) && /^(?:\r?\n){2}/.test(text.slice(old.length));
  if (leaf.prefix === "" || takesInPrefix || addsBlocksBelow) return text;
  return fitToLines(text, leaf, end === source.length || isBreak(source[end]), limits);
}
