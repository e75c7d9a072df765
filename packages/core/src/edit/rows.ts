import type { Block } from "../markdown/block.ts";
import { isHeaderRow, type Member } from "./inner.ts";
import { startsWithMarker } from "./items.ts";
import { lineBreak, lineEnd, nextLineStart } from "./whitespace.ts";

export function cellsOf(row: string): string[] {
  const cells = row.trim().split(/(?<!\\)\|/);
  return cells.slice(cells[0] === "" ? 1 : 0, cells.at(-1) === "" ? -1 : undefined);
}

export function isDelimiterRow(row = ""): boolean {
  return row.includes("|") && cellsOf(row).every((cell) => /^:?-+:?$/.test(cell.trim()));
}

/** Where a node's lines end. A header's take in the delimiter row. */
export function tailOf(source: string, member: Member): number {
  return isHeaderRow(member) ? lineEnd(source, nextLineStart(source, member.end)) : member.end;
}

/** Content as rows like this one, without prefixes. Of a whole table that is put into the body, only its body. */
export function fitRows(content: string, { source }: Block, member: Member, overwrites: boolean): string[] {
  const hasOuterPipes = source[member.start] === "|";
  const rows = content
    .split(lineBreak)
    .map((line) => line.replace(/^[ \t>]*(?=\|)/, "").trim())
    .filter((line) => line !== "");
  const isHeader = overwrites && isHeaderRow(member);
  // A row of single hyphens is more likely a row of empty values.
  const hasHeader = isDelimiterRow(rows[1]) && rows[1]?.includes("--") && rows.length > 2;
  return rows.slice(hasHeader && !isHeader ? 2 : 0).map((row) => {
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
  header: Member,
): { text: string; fitted: string | undefined } {
  const [first = "", second] = text.split(lineBreak, 2);
  const columns = cellsOf(first).length;
  const brought = second?.replace(/^[ \t>]*/, "");
  if (isDelimiterRow(brought) && cellsOf(brought ?? "").length === columns)
    return { text, fitted: undefined };
  const line = source.slice(header.end, tailOf(source, header));
  const row = line.replace(/^[\s>]*/, "");
  const cells = cellsOf(row);
  const filler = (cells.at(-1) ?? "").replaceAll(":", "-");
  const fitted =
    cells.length === columns
      ? undefined
      : `|${Array.from({ length: columns }, (_, column) => cells[column] ?? filler).join("|")}|`;
  return { text: first + line.slice(0, -row.length) + (fitted ?? row) + text.slice(first.length), fitted };
}
