import { alignPieces, findCounterparts, type Hunk, splitLines, splitWords } from "../diff/index.ts";

/** What puts a line in its quote and list: indentation, `>` and a marker. */
export const readLead = (text: string, at: number): string => {
  const lead = /[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?/y;
  lead.lastIndex = at;
  return lead.exec(text)?.[0] ?? "";
};

/** The lines that have letters or digits, by those alone. Blank lines and rules are too alike to tell a place by. */
function findWordedLines(lines: readonly string[]): { line: number; words: string }[] {
  return lines
    .map((text, line) => ({
      line,
      words: text.slice(readLead(text, 0).length).replace(/[^\p{L}\p{N}]+/gu, ""),
    }))
    .filter(({ words }) => words !== "");
}

export interface LinePair extends Hunk {
  isOneLine: boolean;
}

/** Both texts, cut into lines or groups of lines that stand for each other. */
export function pairLines(a: string, b: string): LinePair[] {
  const [linesA, linesB] = [splitLines(a), splitLines(b)];
  const pairs: LinePair[] = [];
  let [lineA, lineB] = [0, 0];
  const pair = (countA: number, countB: number): void => {
    const { oldEnd: oldStart = 0, newEnd: newStart = 0 } = pairs.at(-1) ?? {};
    const oldEnd = oldStart + linesA.slice(lineA, lineA + countA).join("").length;
    const newEnd = newStart + linesB.slice(lineB, lineB + countB).join("").length;
    pairs.push({ oldStart, oldEnd, newStart, newEnd, isOneLine: countA === 1 && countB === 1 });
    lineA += countA;
    lineB += countB;
  };
  const pairUpTo = (endA: number, endB: number): void => {
    if (endA - lineA !== endB - lineB) pair(endA - lineA, endB - lineB);
    while (lineA < endA) pair(1, 1);
  };
  const [wordedA, wordedB] = [findWordedLines(linesA), findWordedLines(linesB)];
  findCounterparts(
    wordedA.map(({ words }) => words),
    wordedB.map(({ words }) => words),
  ).forEach((indexA, indexB) => {
    const [matchA, matchB] = [wordedA[indexA], wordedB[indexB]];
    if (!matchA || !matchB) return;
    pairUpTo(matchA.line, matchB.line);
    pair(1, 1);
  });
  pairUpTo(linesA.length, linesB.length);
  return pairs;
}

/** The words that differ within one pair of lines, as offsets into the whole texts. */
export function alignWords(a: string, b: string, within: Hunk): Hunk[] {
  // Each space is a piece of its own, so that a source's padding differs only by the spaces that it adds.
  const split = (text: string): string[] =>
    splitWords(text).flatMap((word) => (word.trim() ? word : [...word]));
  return alignPieces(a, b, split, within);
}
