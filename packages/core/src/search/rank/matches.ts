import type { Clause } from "../text/query.ts";
import type { Corpus, WeighedRun } from "./corpus.ts";
import { decodeSize, distance, marks, sizeCode, slotsPerPage } from "./postings.ts";

// BM25, but against a fixed length instead of the mean: short texts then differ little by length, long ones do,
// and all types are on one scale.
const saturation = 0.45;
const saturationPerWord = 0.004;
/** What a term counts for that is only part of a name in code. */
const partCount = 0.35;
const aboveWeight = 0.5;
/** What two of the query's words add when they stand side by side, as a share of the lesser. */
const pairWeight = 0.45;
const pairReach = 2;

const saturated = Float32Array.from({ length: 256 }, (_, code) => {
  const { count, length } = decodeSize(code);
  const uses = count || partCount;
  return (uses * (1 + saturation)) / (uses + saturation + saturationPerWord * length);
});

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
  #count = 0;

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

  #addClause(runs: WeighedRun[], { admits }: Corpus): void {
    const { slots, heads, groups, places, scores } = this;
    const last = this.#last;
    const first = this.#count;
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
        const score = likeness * (saturated[sizeCode(head)] as number) * (isAbove ? aboveWeight : 1);
        let match = (last[slot] as number) - 1;
        if (match < first) {
          this.#earlier[count] = match + 1;
          match = count++;
          last[slot] = count;
          slots[match] = slot;
          groups[match] = group;
          if (postingSize > 8) places[match] = view.getInt32(at + 8, true);
          if (!isAbove) holders += likeness;
        } else if (score <= (scores[match] as number)) continue;
        heads[match] = head;
        scores[match] = score;
      }
    }
    this.#count = count;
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
    // Backwards, so that the earlier match of a pair does not have its own bonus yet.
    for (match = this.#count - 1; match >= 0; match--) {
      const slot = slots[match] as number;
      const head = heads[match] as number;
      const earlier = (this.#earlier[match] as number) - 1;
      let score = scores[match] as number;
      if (earlier >= 0) {
        const gap = distance(head, heads[earlier] as number);
        if (gap > 0 && gap <= pairReach)
          score += (pairWeight * Math.min(score, scores[earlier] as number)) / gap;
        scores[match] = score;
      }
      totals[slot] = (totals[slot] as number) + score;
      // A heading adds to the passages under it that match by themselves, and finds no others.
      if (head & marks.above) continue;
      if (this.marks[slot] === 0) this.scored.push(slot);
      this.marks[slot] = (this.marks[slot] as number) | head | 1;
    }
  }

  /** One of the slot's matches, to look its group and place up by. */
  matchAt(slot: number): number {
    return (this.#last[slot] as number) - 1;
  }
}
