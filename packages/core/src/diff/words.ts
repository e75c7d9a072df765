import type { Span } from "../api/edits.ts";
import { characterBoundary } from "../common/character-boundary.ts";
import { align, type Hunk, toOffsets } from "./align.ts";

/** Scripts that put no spaces between words. Each of their characters is compared on its own. */
const unspaced = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const word = new RegExp(
  `(?:(?![${unspaced}])[\\p{L}\\p{N}]\\p{M}*|(?<=\\d)[.,](?=\\d)){1,200}|\\r\\n|[ \\t]+|\\p{RI}{2}|.(?:[\\p{M}\\p{EMod}]|\\u200d.){0,30}`,
  "gsu",
);
/** What two changes may have in common by chance. It reads better as part of one change. */
const coincidence = new RegExp(`^(?:[ \\t]+|[${unspaced}])$`, "u");

/** Past this many characters in all, changed lines are shown whole and not word by word. */
const wordBudget = 200_000;
/** Of the text that two long lines share at each end, only this much is cut into words. */
const margin = 1000;

/** Words, runs of spaces and single signs, which join to give the text back. */
export const splitWords = (text: string): string[] => text.match(word) ?? [];

/** Lines, each with its line ending. */
export const splitLines = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/** How many code units two texts share at the start, and how many more at the end. */
export function sharedEnds(one: string, other: string): { head: number; tail: number } {
  const most = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  // Comparing slices is far quicker than comparing code units, so long texts are passed in strides first.
  for (const stride of [4096, 64, 1]) {
    while (head + stride <= most && one.slice(head, head + stride) === other.slice(head, head + stride))
      head += stride;
  }
  const fromEnd = (text: string, stride: number): string =>
    text.slice(text.length - tail - stride, text.length - tail);
  for (const stride of [4096, 64, 1]) {
    while (head + tail + stride <= most && fromEnd(one, stride) === fromEnd(other, stride)) tail += stride;
  }
  return { head, tail };
}

/** Where two texts, or the stretches of them that `within` names, differ in the pieces that `split` cuts them into. */
export function alignPieces(
  before: string,
  after: string,
  split: (text: string) => string[],
  within: Hunk = { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length },
): Hunk[] {
  const old = split(before.slice(within.oldStart, within.oldEnd));
  const next = split(after.slice(within.newStart, within.newEnd));
  return toOffsets(
    align(old, next),
    { old: (index) => (old[index] as string).length, next: (index) => (next[index] as string).length },
    { old: within.oldStart, next: within.newStart },
  );
}

/** The hunk without the ends that its texts share, but for a margin in which to find where words start. */
function trimToMargin(before: string, after: string, { oldStart, oldEnd, newStart, newEnd }: Hunk): Hunk {
  const shared = sharedEnds(before.slice(oldStart, oldEnd), after.slice(newStart, newEnd));
  const head = characterBoundary(before, oldStart + Math.max(shared.head - margin, 0)) - oldStart;
  const tail = oldEnd - characterBoundary(before, oldEnd - Math.max(shared.tail - margin, 0));
  return {
    oldStart: oldStart + head,
    oldEnd: oldEnd - tail,
    newStart: newStart + head,
    newEnd: newEnd - tail,
  };
}

const isReplacement = (hunk: Hunk): boolean => hunk.oldStart < hunk.oldEnd && hunk.newStart < hunk.newEnd;

/** A change to the end of a line that goes on to add or remove whole lines, as those two changes. */
function partAtLineEnd(before: string, after: string, hunk: Hunk): Hunk[] {
  const ending = /^\r?\n/.exec(before.slice(hunk.oldEnd, hunk.oldEnd + 2))?.[0];
  if (ending === undefined || !after.startsWith(ending, hunk.newEnd) || !isReplacement(hunk)) return [hunk];
  const [oldEnd, newEnd] = [before.indexOf(ending, hunk.oldStart), after.indexOf(ending, hunk.newStart)];
  if ((oldEnd === hunk.oldEnd) === (newEnd === hunk.newEnd)) return [hunk];
  const { length } = ending;
  return [
    { ...hunk, oldEnd, newEnd },
    {
      oldStart: oldEnd + length,
      oldEnd: hunk.oldEnd + length,
      newStart: newEnd + length,
      newEnd: hunk.newEnd + length,
    },
  ];
}

/** Where two texts differ, as offsets: first by lines, and then by words within the lines that differ. */
export function alignText(before: string, after: string): Hunk[] {
  const hunks: Hunk[] = [];
  let budget = wordBudget;
  for (const lines of alignPieces(before, after, splitLines)) {
    const changed = trimToMargin(before, after, lines);
    const cost = changed.oldEnd - changed.oldStart + changed.newEnd - changed.newStart;
    const byWords = isReplacement(changed) && cost <= budget;
    if (byWords) budget -= cost;
    const words = byWords ? alignPieces(before, after, splitWords, changed) : [changed];
    for (const hunk of words.flatMap((each) => partAtLineEnd(before, after, each))) {
      const last = hunks.at(-1);
      const between = last && before.slice(last.oldEnd, hunk.oldStart);
      if (last && (between === "" || (isReplacement(last) && coincidence.test(between ?? ""))))
        Object.assign(last, { oldEnd: hunk.oldEnd, newEnd: hunk.newEnd });
      else hunks.push(hunk);
    }
  }
  return hunks;
}

/** The `same` and `removed` spans join to give `before`; the `same` and `added` ones, `after`. */
export function wordSpans(before: string, after: string): Span[] {
  const spans: Span[] = [];
  const push = (kind: Span["kind"], text: string): void => {
    if (text !== "") spans.push({ kind, text });
  };
  let done = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of alignText(before, after)) {
    push("same", before.slice(done, oldStart));
    push("removed", before.slice(oldStart, oldEnd));
    push("added", after.slice(newStart, newEnd));
    done = oldEnd;
  }
  push("same", before.slice(done));
  return spans;
}
