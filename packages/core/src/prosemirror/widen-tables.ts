import { splitLines } from "../diff/index.ts";
import { splitCells } from "../edit/index.ts";
import type { BlockSource } from "./parse.ts";

const closingPipe = /(?<!\\)\|$/;

function addCells(line: string, count: number, cell: string): string {
  const text = line.trimEnd();
  return `${text}${closingPipe.test(text) ? "" : " |"}${` ${cell} |`.repeat(count)}${line.slice(text.length)}`;
}

/**
 * The block's source, with each table's header as wide as its widest row. Markdown hides the cells past the header's
 * last, and an editor that did so too would erase them unseen.
 */
export function widenTables({ source, inner = [] }: BlockSource): string {
  const rows = inner.filter(({ type }) => type === "tableRow");
  let widened = source;
  let widest = 0;
  for (let index = rows.length - 1; index >= 0; index--) {
    const { start = 0, end = 0 } = rows[index] ?? {};
    const row = source.slice(start, end);
    const cells = splitCells(row);
    const [ending = "", next = ""] = splitLines(source.slice(end, rows[index + 1]?.start));
    // The line after a header is its delimiter row, and so not the start of the next row.
    const isHeader = /^[\s>]*[-|:][-|:\s]*[\r\n]$/.test(next);
    if (!isHeader) {
      widest = Math.max(widest, cells.findLastIndex((cell) => cell.trim() !== "") + 1);
      continue;
    }
    const missing = widest - cells.length;
    if (missing > 0) {
      const head = addCells(row, missing, "") + ending + addCells(next, missing, "---");
      widened = widened.slice(0, start) + head + widened.slice(end + ending.length + next.length);
    }
    widest = 0;
  }
  return widened;
}
