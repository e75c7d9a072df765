import type { Block } from "../../markdown/block.ts";
import { lineBreak, lineEnd, nextLineStart } from "../../markdown/whitespace.ts";
import { isHeaderRow, type LinkedInnerNode } from "../nodes/inner-nodes.ts";
import { startsWithMarker } from "./items.ts";

export function splitCells(row: string): string[] {
  const cells = row.trim().split(/(?<!\\)\|/);
  return cells.slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined);
}

export function isDelimiterRow(row = ""): boolean {
  return row.includes("|") && splitCells(row).every((cell) => /^:?-+:?$/.test(cell.trim()));
}

/** Where a node's lines end. A header's take in the delimiter row. */
export function endOfLines(source: string, innerNode: LinkedInnerNode): number {
  return isHeaderRow(innerNode) ? lineEnd(source, nextLineStart(source, innerNode.end)) : innerNode.end;
}

/** A pipe within a wikilink is meant as part of it, but would end the cell. */
export function escapeWikilinks(row: string): string {
  return row.replace(/\[\[[^[\]\r\n]*\]\]/g, (link) => link.replace(/(?<!\\)\|/g, "\\|"));
}

/** So is a pipe within code, if it gives the row more cells than the table has. The last of them would not be shown. */
function escapeCode(row: string, columns: number): string {
  if (!row.includes("`") || splitCells(row).length <= columns) return row;
  const escaped = row.replace(/(?<!`)(`{1,3})[^`]+\1(?!`)/g, (code) => code.replace(/(?<!\\)\|/g, "\\|"));
  return splitCells(escaped).length === columns ? escaped : row;
}

/** Whether rows are a whole table. A second row of single hyphens is more likely one of empty values. */
export const isWholeTable = (rows: readonly string[]): boolean =>
  rows.length > 2 && isDelimiterRow(rows[1]) && (rows[1] as string).includes("--");

/** Whether a row says nothing but what the header of this row's table does. */
export function repeatsHeader(row: string, source: string, innerNode: LinkedInnerNode): boolean {
  let header = innerNode;
  for (let above = header.previous; above; above = above.previous) header = above;
  const readWords = (text: string): string => text.replace(/[\s|*_]/g, "").toLowerCase();
  return ["", readWords(source.slice(header.start, header.end))].includes(readWords(row));
}

/** Content as rows like this one, without prefixes. A whole table that is put into the body loses a header that is a repeat. */
export function fitRows(
  content: string,
  { source }: Block,
  innerNode: LinkedInnerNode,
  overwrites: boolean,
): string[] {
  const hasOuterPipes = source[innerNode.start] === "|";
  const columns = splitCells(source.slice(innerNode.start, innerNode.end)).length;
  const rows = escapeWikilinks(content)
    .split(lineBreak)
    .map((line) => escapeCode(line.replace(/^[ \t>]*(?=\|)/, "").trim(), columns))
    .filter((line) => line !== "");
  const isHeader = overwrites && isHeaderRow(innerNode);
  if (isWholeTable(rows) && !isHeader) {
    const [header = ""] = rows.splice(0, 2);
    if (!repeatsHeader(header, source, innerNode)) rows.unshift(header);
  }
  return rows.map((row) => {
    if (row.startsWith("|")) return row;
    const standsBare = row.includes("|") && /^[\p{L}\p{N}]/u.test(row) && !startsWithMarker(row);
    if (standsBare && !hasOuterPipes) return row;
    return /(?<!\\)\|$/.test(row) ? `| ${row}` : `| ${row} |`;
  });
}

/**
 * A new header, with the delimiter row that must follow it: the one that it brings, or else the table's own, with as
 * many cells as the header now has. `fitted` is that row, if it had to change.
 */
export function withDelimiterRow(
  text: string,
  source: string,
  header: LinkedInnerNode,
): { text: string; fitted: string | undefined } {
  const [first = "", second] = text.split(lineBreak, 2);
  const columns = splitCells(first).length;
  const brought = second?.replace(/^[ \t>]*/, "");
  if (isDelimiterRow(brought) && splitCells(brought ?? "").length === columns)
    return { text, fitted: undefined };
  const line = source.slice(header.end, endOfLines(source, header));
  const row = line.replace(/^[\s>]*/, "");
  const cells = splitCells(row);
  const filler = (cells.at(-1) ?? "").replaceAll(":", "-");
  const fitted =
    cells.length === columns
      ? undefined
      : `|${Array.from({ length: columns }, (_, column) => cells[column] ?? filler).join("|")}|`;
  return { text: first + line.slice(0, -row.length) + (fitted ?? row) + text.slice(first.length), fitted };
}
