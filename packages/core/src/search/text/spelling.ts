// One mechanism finds word forms, compounds, prefixes and typos, in any alphabet. A term is filed under its anchors,
// which are runs of three of its letters. A query reads the terms filed under its own, and compares their spelling.
import { nonAscii } from "./fold.ts";

export const anchorLength = 3;
/** The shortest end of a compound that has an anchor. */
const shortestEnd = 4;
/** Hebrew and Arabic join one or two particles to the front of a word. */
export const joinsParticles = (term: string): boolean => term >= "\u05d0" && term < "\u0700";
const isNumeric = /^[\d.]+$/;
const hasDigit = /\d/;
const isCompound = /[^\p{L}\p{M}]/u;

/** Where a word may start inside `term`, from 0. */
export function wordStarts(term: string): number[] {
  const starts = [0];
  if (term.length <= anchorLength || isCompound.test(term)) return starts;
  const hasParticles = joinsParticles(term);
  const last = term.length - (hasParticles ? anchorLength : shortestEnd);
  for (let start = hasParticles ? 1 : anchorLength; start <= last; start++) starts.push(start);
  return starts;
}

/** The fewest letters that two different words must share. Short English words share three by chance. */
export function leastShared(term: string): number {
  return nonAscii.test(term) ? anchorLength : anchorLength + 1;
}

/** What `term` would be if two of its first four letters were swapped, or one of its first three were left out. */
export function mendEarlyTypos(term: string): string[] {
  if (term.length <= anchorLength || isCompound.test(term)) return [];
  return [0, 1, 2].flatMap((at) => {
    const [before, rest] = [term.slice(0, at), term.slice(at + 2)];
    const next = term.charAt(at + 1);
    return [before + next + term.charAt(at) + rest, before + next + rest];
  });
}

function sharedRun(a: string, startInA: number, b: string, startInB: number): number {
  let length = 0;
  while (startInA + length < a.length && a[startInA + length] === b[startInB + length]) length++;
  return length;
}

/** One letter is added, left out or changed, or two are swapped. */
export function isTypo(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  const start = sharedRun(a, 0, b, 0);
  let [restOfA, restOfB] = [a.length - start, b.length - start];
  while (restOfA > 0 && restOfB > 0 && a[start + restOfA - 1] === b[start + restOfB - 1]) {
    restOfA--;
    restOfB--;
  }
  const isSwap = restOfA === 2 && restOfB === 2 && a[start] === b[start + 1] && a[start + 1] === b[start];
  return (isSwap || (restOfA <= 1 && restOfB <= 1)) && !hasDigit.test(a) && !hasDigit.test(b);
}

/** What a shared run is worth at the most, at the start of both words and elsewhere. */
const prefixLikeness = 0.9;
const innerLikeness = 0.7;
/** How much of the shorter word a shared run must cover. */
const leastCover = 0.65;

/** How far `stored` is a form of `asked`, or holds it, or is a part of it: from 0 for not at all, to 1 for the same. */
export function likeness(asked: string, stored: string): number {
  if (asked === stored) return 1;
  const share = (run: number): number => ((2 * run) / (asked.length + stored.length)) ** 2;
  const prefix = sharedRun(asked, 0, stored, 0);
  const isStart = prefix === asked.length && prefix >= anchorLength && !isNumeric.test(asked);
  if (isStart) return prefixLikeness * share(prefix);
  if (hasDigit.test(asked) || hasDigit.test(stored)) return 0;

  const shorter = Math.min(asked.length, stored.length);
  if (prefix === stored.length && prefix >= anchorLength) return prefixLikeness * share(prefix);
  const least = Math.max(Math.min(leastShared(asked), asked.length), anchorLength, shorter * leastCover);
  if (prefix >= least) return prefixLikeness * share(prefix);
  // Another run could only be longer in a compound of the same word twice.
  if (prefix > anchorLength) return 0;
  let longest = 0;
  const storedStarts = wordStarts(stored);
  for (const inAsked of wordStarts(asked)) {
    for (const inStored of storedStarts) {
      if (Math.min(inAsked, inStored) < anchorLength)
        longest = Math.max(longest, sharedRun(asked, inAsked, stored, inStored));
    }
  }
  return longest >= Math.max(least, leastShared(asked)) ? innerLikeness * share(longest) : 0;
}
