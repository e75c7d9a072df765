import type { Clause } from "../text/query.ts";
import type { Corpus, WeighedRun } from "./corpus.ts";
import {
  decodeSize,
  everySentence,
  marks,
  sentenceCount,
  sentenceShift,
  sizeCode,
  slotsPerPage,
} from "./postings.ts";

// BM25, but against a fixed length instead of the mean: short texts then differ little by length, long ones do,
// and memories and documents are on one scale. Length counts for more in a message, where a long one is mostly
// pasted or quoted text.
const saturation = 0.3;
const saturationPerWord = 0.002;
const messageSaturation = 1.1;
const messageSaturationPerWord = 0.009;
/** What a term counts for that is only part of a name in code. */
const partCount = 0.25;
const aboveWeight = 0.5;
/** The part of a score that comes from the passage's best sentence, where the query's words stand together. */
const sentenceShare = 0.35;

/** What a term's uses are worth, by their size code. */
function tabulate(base: number, perWord: number): Float32Array {
  return Float32Array.from({ length: 256 }, (_, code) => {
    const { count, length } = decodeSize(code);
    const uses = count || partCount;
    return (uses * (1 + base)) / (uses + base + perWord * length);
  });
}

const saturated = [
  tabulate(saturation, saturationPerWord),
  tabulate(messageSaturation, messageSaturationPerWord),
];

/** How telling it is to be one of `holding` passages among `total`. */
export function rarity(holding: number, total: number): number {
  return Math.log(1 + (Math.max(total - holding, 0) + 0.5) / (holding + 0.5));
}

/** A match is one clause in one passage. These are all of a query's in one corpus, in columns, clause by clause. */
export class Matches {
  /** For each clause, where its matches end, and about how many passages hold it. */
  readonly ends: number[] = [];
  readonly holders: number[] = [];
  readonly slots: Int32Array;
  readonly heads: Int32Array;
  readonly groups: Int32Array;
  readonly places: Int32Array;
  readonly scores: Float32Array;
  /** The same passage's match of an earlier clause, plus one. */
  readonly #earlier: Int32Array;
  /** By slot: its last match, plus one. */
  readonly #last: Int32Array;
  /** By slot, once `weigh` has run: the score for its own words, and the marks of all its matches. */
  readonly totals: Float32Array;
  readonly marks: Int32Array;
  /** The slots that have a score. */
  readonly scored: number[] = [];
  /** The slots that have more than one match. */
  readonly #several: number[] = [];
  count = 0;

  constructor(corpus: Corpus, clauses: readonly Clause[], lenient: ReadonlySet<Clause>) {
    const runs = clauses.map((clause) => corpus.findRuns(clause, lenient.has(clause)));
    let most = 0;
    for (const list of runs)
      for (const { start, end, postingSize } of list) most += (end - start) / postingSize;
    // One allocation costs less than nine.
    const words = new Int32Array(6 * most + 3 * corpus.size);
    let used = 0;
    const take = (length: number): Int32Array => {
      used += length;
      return words.subarray(used - length, used);
    };
    const asFloats = ({ byteOffset, length }: Int32Array): Float32Array =>
      new Float32Array(words.buffer, byteOffset, length);
    this.slots = take(most);
    this.heads = take(most);
    this.groups = take(most);
    this.places = take(most);
    this.scores = asFloats(take(most));
    this.#earlier = take(most);
    this.#last = take(corpus.size);
    this.totals = asFloats(take(corpus.size));
    this.marks = take(corpus.size);
    for (const list of runs) this.#addClause(list, corpus);
  }

  #addClause(runs: WeighedRun[], { admits, type }: Corpus): void {
    const { slots, heads, groups, places, scores } = this;
    const table = saturated[Number(type === "conversation")] as Float32Array;
    const last = this.#last;
    const first = this.count;
    let count = first;
    let holders = 0;
    for (const { view, start, end, postingSize, firstSlot, likeness } of runs.sort(
      (a, b) => b.likeness - a.likeness,
    )) {
      for (let at = start; at < end; at += postingSize) {
        const head = view.getInt32(at, true);
        const slot = firstSlot + (head & (slotsPerPage - 1));
        const group = view.getInt32(at + 4, true);
        if (admits && !admits(slot, group)) continue;
        const isAbove = (head & marks.above) !== 0;
        const score = likeness * (table[sizeCode(head)] as number) * (isAbove ? aboveWeight : 1);
        let match = (last[slot] as number) - 1;
        if (match < first) {
          this.#earlier[count] = match + 1;
          if (match >= 0 && this.#earlier[match] === 0) this.#several.push(slot);
          match = count++;
          last[slot] = count;
          slots[match] = slot;
          groups[match] = group;
          if (postingSize > 8) places[match] = view.getInt32(at + 8, true);
          if (!isAbove) holders += likeness;
        } else if (score <= (scores[match] as number)) {
          heads[match] = (heads[match] as number) | (head & everySentence);
          continue;
        }
        heads[match] = head | ((heads[match] as number) & everySentence);
        scores[match] = score;
      }
    }
    this.count = count;
    this.ends.push(count);
    this.holders.push(holders);
  }

  /** Scores the matches, given what each clause is worth. */
  weigh(worths: readonly number[]): void {
    const { slots, heads, scores, totals } = this;
    let match = 0;
    for (const [clause, end] of this.ends.entries()) {
      const worth = worths[clause] as number;
      for (; match < end; match++) scores[match] = (scores[match] as number) * worth;
    }
    for (const slot of this.#several) this.#favourBestSentence(slot);
    for (match = this.count - 1; match >= 0; match--) {
      const slot = slots[match] as number;
      const head = heads[match] as number;
      const score = scores[match] as number;
      totals[slot] = (totals[slot] as number) + score;
      // A heading adds to the passages under it that match by themselves, and finds no others.
      if (head & marks.above) continue;
      if (this.marks[slot] === 0) this.scored.push(slot);
      this.marks[slot] = (this.marks[slot] as number) | head | 1;
    }
  }

  /** Lowers the matches of a passage that are not in its best sentence. */
  #favourBestSentence(slot: number): void {
    const { heads, scores } = this;
    const earlier = this.#earlier;
    const last = this.matchAt(slot);
    let shared = -1;
    for (let match = last; match >= 0; match = (earlier[match] as number) - 1)
      shared &= heads[match] as number;
    if (shared >>> sentenceShift !== 0) return;
    let best = 0;
    let bestBit = 0;
    for (let sentence = 0; sentence < sentenceCount; sentence++) {
      const bit = 1 << (sentenceShift + sentence);
      let sum = 0;
      for (let match = last; match >= 0; match = (earlier[match] as number) - 1)
        if ((heads[match] as number) & bit) sum += scores[match] as number;
      if (sum <= best) continue;
      best = sum;
      bestBit = bit;
    }
    for (let match = last; match >= 0; match = (earlier[match] as number) - 1)
      if (!((heads[match] as number) & bestBit))
        scores[match] = (scores[match] as number) * (1 - sentenceShare);
  }

  /** One of the slot's matches, to look its group and place up by. */
  matchAt(slot: number): number {
    return (this.#last[slot] as number) - 1;
  }
}
