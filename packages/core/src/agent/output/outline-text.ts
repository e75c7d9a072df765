import type { Heading } from "../../api/documents.ts";
import { type Meter, pageTokens } from "./budget.ts";

/** Deeper levels are left out of an outline that would have more lines. */
const comfortableLines = 30;

/** The deepest level to show. The first level that has several headings is always shown. */
function chooseDepth(headings: readonly Heading[]): number {
  const countTo = (level: number): number => headings.filter((heading) => heading.level <= level).length;
  let depth = 1;
  while (depth < 6 && (countTo(depth) < 3 || countTo(depth + 1) <= comfortableLines)) depth++;
  return depth;
}

const formatSize = (length: number): string =>
  length < 1000 ? `${length}` : `${Math.round(length / 1000)}k`;

/** A heading and those under it. */
export function sliceSection(headings: readonly Heading[], id: number | undefined): Heading[] {
  const [top, ...rest] = headings.slice(headings.findIndex((heading) => heading.id === id));
  if (!top || top.id !== id) return [];
  const end = rest.findIndex(({ level }) => level <= top.level);
  return [top, ...(end < 0 ? rest : rest.slice(0, end))];
}

/** One line for each heading, with its id and the size of its section. `hidden` counts the deeper ones left out. */
export function layOutOutline(
  headings: readonly Heading[],
  { fromId, limit, meter }: { fromId: number | undefined; limit: number | undefined; meter: Meter },
): { text: string; hidden: number; nextId: number | undefined } {
  const depth = limit === undefined ? chooseDepth(headings) : 6;
  const shown = headings.filter(({ level }) => level <= depth);
  const start = shown.findIndex(({ id }) => id === fromId);
  const rest = shown.slice(Math.max(start, 0));
  const lines: string[] = [];
  const left = { tokens: pageTokens, characters: limit ?? Number.POSITIVE_INFINITY };
  for (const { id, level, text, length } of rest) {
    const line = `${id} ${"#".repeat(level)} ${meter.clip(text, 60)} ${formatSize(length)}`;
    left.tokens -= meter.count(line) + 1;
    left.characters -= line.length;
    if (lines.length > 0 && (left.tokens < 0 || left.characters < 0)) break;
    lines.push(line);
  }
  return { text: lines.join("\n"), hidden: headings.length - shown.length, nextId: rest[lines.length]?.id };
}
