import { align, type Hunk, longestRise } from "../../diff/index.ts";
import { mapPausing, type Pausable } from "../../markdown/pausable.ts";
import { maxChanges } from "../types.ts";

/** A node as matching sees it. Only nodes of one `kind` can be the same node, changed. */
export interface Pairable {
  kind: string;
  text: string;
}

/** How many old nodes a new one is compared with. It keeps matching linear when everything differs. */
const lookAhead = 16;
const sampleLength = 256;
/** How alike two nodes must be to count as one: near the same place, and anywhere else. */
const likeInPlace = 0.4;
const likeElsewhere = 0.6;

/** One bit for each run of three characters near the start, or of two in a script without spaces. */
function makeSignature(text: string): Int32Array {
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
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** From 0, for nothing in common, to 1. */
function overlap(first: Int32Array, second: Int32Array): number {
  let shared = 0;
  let total = 0;
  for (let word = 0; word < first.length; word++) {
    const one = first[word] as number;
    const other = second[word] as number;
    shared += countBits(one & other);
    total += countBits(one) + countBits(other);
  }
  return total === 0 ? 0 : (2 * shared) / total;
}

/** Returns a function that says how alike a text is to this one, from 0 to 1. */
export function likenessTo(text: string): (other: string) => number {
  const signature = makeSignature(text);
  return (other) => overlap(signature, makeSignature(other));
}

/** Pairs up old and new nodes in passes. Each pass sees only the nodes that are still unpaired. */
class Pairer {
  readonly sources: Int32Array;
  readonly #taken: Uint8Array;
  readonly #old: readonly Pairable[];
  readonly #next: readonly Pairable[];
  readonly #signatures = new Map<Pairable, Int32Array>();

  constructor(old: readonly Pairable[], next: readonly Pairable[]) {
    this.sources = new Int32Array(next.length).fill(-1);
    this.#taken = new Uint8Array(old.length);
    this.#old = old;
    this.#next = next;
  }

  pair(from: number, to: number): void {
    this.sources[to] = from;
    this.#taken[from] = 1;
  }

  /** Pairs equal nodes, wherever they are, given the numbers of their texts. */
  pairEqual(oldKeys: readonly number[], newKeys: readonly number[]): void {
    // For each text, a chain of the old nodes that have it and are still unpaired.
    const [first, following] = [new Int32Array(oldKeys.length).fill(-1), new Int32Array(oldKeys.length)];
    for (let from = oldKeys.length - 1; from >= 0; from--) {
      const key = oldKeys[from] as number;
      if (key < 0 || this.#taken[from] === 1) continue;
      following[from] = first[key] as number;
      first[key] = from;
    }
    newKeys.forEach((key, to) => {
      const from = key < 0 ? -1 : (first[key] as number);
      if (from < 0 || this.sources[to] !== -1) return;
      this.pair(from, to);
      first[key] = following[from] as number;
    });
  }

  /** Pairs, in order, the nodes that are more alike than `least`. */
  *pairAlike(range: Hunk, least: number): Pausable {
    const [from, to] = this.#unpaired(range);
    const likeness = (one: number, other: number): number =>
      this.#likeness(this.#old[from[one] ?? -1], this.#next[to[other] ?? -1]);
    let [oldDone, newDone] = [0, 0];
    for (let index = 0; index < to.length && oldDone < from.length; index++) {
      if (index % 256 === 255) yield;
      let [best, score] = [-1, least];
      const consider = (at: number): void => {
        const value = at >= oldDone ? likeness(at, index) : 0;
        if (value > score) [best, score] = [at, value];
      };
      // The nodes that line up from either end come first, so that they win a tie.
      consider(oldDone + index - newDone);
      consider(from.length - to.length + index);
      for (let at = oldDone; at < oldDone + lookAhead; at++) consider(at);
      if (best < 0 || [1, 2, 3].some((ahead) => likeness(best, index + ahead) > score)) continue;
      this.pair(from[best] as number, to[index] as number);
      [oldDone, newDone] = [best + 1, index + 1];
    }
  }

  /** Pairs nodes of one kind, however different, if as many went as came. */
  pairInPlace(range: Hunk): void {
    const [from, to] = this.#unpaired(range);
    if (from.length !== to.length) return;
    to.forEach((index, order) => {
      const source = from[order] as number;
      if (this.#old[source]?.kind === this.#next[index]?.kind) this.pair(source, index);
    });
  }

  #unpaired({ oldStart, oldEnd, newStart, newEnd }: Hunk): [from: number[], to: number[]] {
    const [from, to]: [number[], number[]] = [[], []];
    for (let index = oldStart; index < oldEnd; index++) if (this.#taken[index] === 0) from.push(index);
    for (let index = newStart; index < newEnd; index++) if (this.sources[index] === -1) to.push(index);
    return [from, to];
  }

  #likeness(one: Pairable | undefined, other: Pairable | undefined): number {
    return one && other && one.kind === other.kind
      ? overlap(this.#signature(one), this.#signature(other))
      : 0;
  }

  #signature(node: Pairable): Int32Array {
    if (this.#signatures.size > 64 * lookAhead) this.#signatures.clear();
    const bits = this.#signatures.get(node) ?? makeSignature(node.text);
    this.#signatures.set(node, bits);
    return bits;
  }
}

/** What lies before each of the new nodes at `kept`, which are old ones in order, and after the last. */
export function stretchesBetween(kept: readonly number[], sources: Int32Array, oldLength: number): Hunk[] {
  let [oldStart, newStart] = [0, 0];
  return [...kept, sources.length].map((newEnd) => {
    const stretch = { oldStart, oldEnd: sources[newEnd] ?? oldLength, newStart, newEnd };
    [oldStart, newStart] = [stretch.oldEnd + 1, newEnd + 1];
    return stretch;
  });
}

/** Equal texts as equal numbers. Those that only the old nodes have are all -1, and those of the new ones alone -2. */
function* numberTexts(old: readonly Pairable[], next: readonly Pairable[]): Pausable<[number[], number[]]> {
  const keys = new Map<string, number>();
  const oldKeys = yield* mapPausing(old, ({ text }) => keys.get(text) ?? keys.set(text, keys.size).size - 1);
  const isShared = new Uint8Array(keys.size);
  const newKeys = yield* mapPausing(next, ({ text }) => keys.get(text) ?? -2);
  for (const key of newKeys) if (key >= 0) isShared[key] = 1;
  return [oldKeys.map((key) => (isShared[key] ? key : -1)), newKeys];
}

function* pairAll(old: readonly Pairable[], next: readonly Pairable[]): Pausable<Int32Array> {
  const [oldKeys, newKeys] = yield* numberTexts(old, next);
  const hunks = align(oldKeys, newKeys);
  yield;
  const pairer = new Pairer(old, next);
  let done = 0;
  for (const { oldStart, newStart, newEnd } of hunks) {
    for (; done < newStart; done++) pairer.pair(done + oldStart - newStart, done);
    done = newEnd;
  }
  for (; done < next.length; done++) pairer.pair(done + old.length - next.length, done);

  const whole = { oldStart: 0, oldEnd: old.length, newStart: 0, newEnd: next.length };
  pairer.pairEqual(oldKeys, newKeys);
  if (pairer.sources.filter((source) => source < 0).length <= maxChanges) {
    for (const hunk of hunks) yield* pairer.pairAlike(hunk, likeInPlace);
    if (hunks.length > 1) yield* pairer.pairAlike(whole, likeElsewhere);
  }
  for (const stretch of stretchesBetween(longestRise(pairer.sources), pairer.sources, old.length)) {
    if (stretch.newStart < stretch.newEnd) pairer.pairInPlace(stretch);
  }
  return pairer.sources;
}

/** For each new node, the index of the old one that it is, or -1: an equal one, else one like it, else the one in its place. */
export function* pairByText(old: readonly Pairable[], next: readonly Pairable[]): Pausable<Int32Array> {
  // Mostly, all but a few nodes in the middle are as they were.
  const sources = new Int32Array(next.length);
  let [start, oldEnd, newEnd] = [0, old.length, next.length];
  const areEqual = (from: number, to: number): boolean =>
    start < oldEnd && start < newEnd && old[from]?.text === next[to]?.text;
  for (; areEqual(start, start); start++) sources[start] = start;
  while (areEqual(oldEnd - 1, newEnd - 1)) sources[--newEnd] = --oldEnd;
  if (start === newEnd) return sources;
  const middle = yield* pairAll(old.slice(start, oldEnd), next.slice(start, newEnd));
  sources.set(
    middle.map((source) => (source < 0 ? -1 : source + start)),
    start,
  );
  return sources;
}
