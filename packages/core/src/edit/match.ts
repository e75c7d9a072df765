import { align } from "./align.ts";

/** A node as matching sees it. Only nodes of one `kind` can be the same node, changed. */
export interface Candidate {
  kind: string;
  text: string;
}

export interface Pairing {
  /** For each new node, the index of the old one that it is, or -1. */
  sources: Int32Array;
  /** The new nodes that are an old one, unchanged, but out of order. */
  moved: Set<number>;
}

/** How many old nodes a new one is compared with. It keeps matching linear when everything differs. */
const lookAhead = 16;
const sampleLength = 256;
const leastLikeness = 0.4;

/** One bit for each run of three characters near the start, or of two in a script without spaces. */
function signatureOf(text: string): Int32Array {
  const bits = new Int32Array(64);
  for (let at = 1; at < Math.min(text.length, sampleLength); at++) {
    const unit = text.charCodeAt(at);
    const third = unit < 0x2e80 && at > 1 ? text.charCodeAt(at - 2) : 0;
    const bit = Math.imul(unit + text.charCodeAt(at - 1) * 251 + third * 63_029, 0x9e3779b1) >>> 21;
    bits[bit >> 5] = (bits[bit >> 5] as number) | (1 << bit);
  }
  return bits;
}

function countBits(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** From 0, for nothing in common, to 1. */
function overlap(first: Int32Array, second: Int32Array): number {
  let shared = 0;
  let total = 0;
  for (let word = 0; word < first.length; word++) {
    const [one, other] = [first[word] as number, second[word] as number];
    shared += countBits(one & other);
    total += countBits(one) + countBits(other);
  }
  return total === 0 ? 0 : (2 * shared) / total;
}

/** Returns a function that says how alike a text is to this one, from 0 to 1. */
export function likenessTo(text: string): (other: string) => number {
  const signature = signatureOf(text);
  return (other) => overlap(signature, signatureOf(other));
}

/** Pairs, in order, the nodes that are alike; then those left between them, if they line up one for one. */
function pairChanged(old: readonly Candidate[], next: readonly Candidate[]): [number, number][] {
  const pairs: [number, number][] = [];
  let signatures = new Map<Candidate, Int32Array>();
  const signature = (node: Candidate): Int32Array => {
    if (signatures.size > 64 * lookAhead) signatures = new Map();
    const bits = signatures.get(node) ?? signatureOf(node.text);
    signatures.set(node, bits);
    return bits;
  };
  const likeness = (one?: Candidate, other?: Candidate): number =>
    one && other && one.kind === other.kind ? overlap(signature(one), signature(other)) : 0;

  let [oldFrom, newFrom] = [0, 0];
  const lineUp = (oldEnd: number, newEnd: number): void => {
    for (let step = 0; oldEnd - oldFrom === newEnd - newFrom && step < oldEnd - oldFrom; step++) {
      if (old[oldFrom + step]?.kind === next[newFrom + step]?.kind)
        pairs.push([oldFrom + step, newFrom + step]);
    }
  };
  const isOneForOne = old.length === 1 && next.length === 1;
  for (let index = 0; index < next.length && oldFrom < old.length && !isOneForOne; index++) {
    let [best, score] = [-1, leastLikeness];
    const consider = (at: number): void => {
      const value = at >= oldFrom ? likeness(old[at], next[index]) : 0;
      if (value > score) [best, score] = [at, value];
    };
    // The nodes that line up from either end come first, so that they win a tie.
    consider(oldFrom + index - newFrom);
    consider(old.length - next.length + index);
    for (let at = oldFrom; at < oldFrom + lookAhead; at++) consider(at);
    if (best < 0 || [1, 2, 3].some((ahead) => likeness(old[best], next[index + ahead]) > score)) continue;
    lineUp(best, index);
    pairs.push([best, index]);
    [oldFrom, newFrom] = [best + 1, index + 1];
  }
  lineUp(old.length, next.length);
  return pairs;
}

function indexesBetween(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, step) => start + step);
}

/** Finds which new node is which old one: equal and in order, else equal and moved, else plainly changed. */
export function pairNodes(old: readonly Candidate[], next: readonly Candidate[]): Pairing {
  const textsOf = (nodes: readonly Candidate[]): string[] => nodes.map((node) => node.text);
  const [oldTexts, newTexts] = [textsOf(old), textsOf(next)];
  const hunks = align(oldTexts, newTexts);
  const sources = new Int32Array(next.length).fill(-1);
  const displaced = new Map<string, number[]>();
  let done = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of hunks) {
    for (; done < newStart; done++) sources[done] = done + oldStart - newStart;
    done = newEnd;
    for (let index = oldStart; index < oldEnd; index++) {
      const text = oldTexts[index] as string;
      if (!displaced.get(text)?.push(index)) displaced.set(text, [index]);
    }
  }
  for (; done < next.length; done++) sources[done] = done + old.length - next.length;

  const moved = new Set<number>();
  const taken = new Set<number>();
  for (const { newStart, newEnd } of hunks) {
    for (let index = newStart; index < newEnd; index++) {
      const source = displaced.get(newTexts[index] as string)?.pop();
      if (source === undefined) continue;
      sources[index] = source;
      moved.add(index);
      taken.add(source);
    }
  }

  for (const { oldStart, oldEnd, newStart, newEnd } of hunks) {
    const oldLeft = indexesBetween(oldStart, oldEnd).filter((index) => !taken.has(index));
    const newLeft = indexesBetween(newStart, newEnd).filter((index) => !moved.has(index));
    const pairs = pairChanged(
      oldLeft.map((index) => old[index] as Candidate),
      newLeft.map((index) => next[index] as Candidate),
    );
    for (const [from, to] of pairs) sources[newLeft[to] as number] = oldLeft[from] as number;
  }
  return { sources, moved };
}
