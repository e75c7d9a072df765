import type { TextReplacement } from "../body/replacements.ts";

/** Replacements in a text, ascending, with offsets from before any of them. */
export type Delta = [offset: number, length: number, text: string][];

const longestPiece = 16_384;

/** The delta that takes the replacements back. */
export function invertReplacements(replacements: readonly TextReplacement[]): Delta {
  let shift = 0;
  return replacements.map(({ offset, before, after }) => {
    const start = offset + shift;
    shift += after.length - before.length;
    return [start, after.length, before];
  });
}

function cut(text: string): string[] {
  const count = Math.max(1, Math.ceil(text.length / longestPiece));
  const length = Math.ceil(text.length / count);
  return Array.from({ length: count }, (_, index) => text.slice(index * length, (index + 1) * length));
}

/** Applies the deltas in turn. The text is held in pieces, so that each copies only what is near it. */
export function applyDeltas(text: string, deltas: readonly Delta[]): string {
  const pieces = cut(text);
  const lengthAt = (index: number): number => pieces[index]?.length ?? Number.POSITIVE_INFINITY;
  for (const [offset, length, inserted] of deltas.flatMap((delta) => delta.toReversed())) {
    let first = 0;
    let start = offset;
    while (start > lengthAt(first)) start -= lengthAt(first++);
    let last = first;
    let end = start + length;
    while (end > lengthAt(last)) end -= lengthAt(last++);
    const joined = (pieces[first] ?? "").slice(0, start) + inserted + (pieces[last] ?? "").slice(end);
    pieces.splice(first, last - first + 1, ...cut(joined));
  }
  return pieces.join("");
}
