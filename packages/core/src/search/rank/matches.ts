import type { Clause } from "../text/query.ts";
import type { Corpus, WeighedRuns } from "./corpus.ts";
import {
  decodeSize,
  everySentence,
  marks,
  sentenceCount,
  sentenceShift,
  sizeCode,
  slotsPerPage,
} from "./postings.ts";

/** What a term counts for that is only part of a name in code. */
const partCount = 0.25;
const aboveWeight = 0.5;
/** The part of a score that comes from the passage's best sentence, where the query's words stand together. */
const sentenceShare = 0.35;
/** A clause with fewer postings than this is never passed over. */
const manyPostings = 800;

/**
 * What a term's uses are worth, by their size code. It is BM25, but against a fixed length instead of the mean:
 * short texts then differ little by length, long ones do, and memories and documents are on one scale.
 */
function tabulate(saturation: number, perWord: number): Float32Array {
  return Float32Array.from({ length: 256 }, (_, code) => {
    const { count, length } = decodeSize(code);
    const uses = count || partCount;
    return (uses * (1 + saturation)) / (uses + saturation + perWord * length);
  });
}

const inTexts = tabulate(0.3, 0.002);
/** Length counts for more in a message, where a long one is mostly pasted or quoted text. */
const inMessages = tabulate(1.1, 0.009);

/** How telling it is to be one of `holding` passages among `total`. */
export function rarity(holding: number, total: number): number {
  return Math.log(1 + (Math.max(total - holding, 0) + 0.5) / (holding + 0.5));
}

function countPostings({ runs }: WeighedRuns): number {
  let count = 0;
  for (const { start, end, postingSize } of runs) count += (end - start) / postingSize;
  return count;
}

/** A match is one clause in one passage. These are all of a query's in one corpus, in columns, clause by clause. */
export class Matches {
  /** For each clause, where its matches are, and about how many passages hold it. */
  readonly spans: { start: number; end: number; holders: number }[] = [];
  count = 0;
  readonly slots: Int32Array;
  readonly heads: Int32Array;
  readonly groups: Int32Array;
  readonly places: Int32Array;
  readonly scores: Float32Array;
  /** The same passage's match of an earlier clause, plus one. */
  readonly #earlier: Int32Array;
  /** By slot: its last match, plus one. */
  readonly #last: Int32Array;
  /** By a slot's last match, once `weigh` has run: the score for its own words, and the marks of all its matches. */
  readonly #totals: Float32Array;
  readonly #marks: Int32Array;
  /** The slots that have a score. */
  readonly scored: number[] = [];

  /**
   * The most telling clauses go first. Once they have found `wanted` passages, and the rest together are worth less
   * than the last of those, a common one only adds to the passages found. So common words cost little.
   */
  constructor(corpus: Corpus, clauses: readonly Clause[], lenient: ReadonlySet<Clause>, wanted: number) {
    const lists = clauses.map((clause, index) => {
      const runs = corpus.findRuns(clause, lenient.has(clause));
      const counts = runs.map(countPostings);
      const size = counts.reduce((sum, count) => sum + count, 0);
      const worth = clause.weight * (runs[0]?.likeness ?? 0) * rarity(counts[0] ?? 0, corpus.passageCount);
      return { index, runs, size, worth };
    });
    const most = lists.reduce((sum, { size }) => sum + size, 0);
    // One allocation costs less than nine.
    const buffer = new ArrayBuffer(4 * (8 * most + corpus.size));
    const integers = (column: number, length = most): Int32Array =>
      new Int32Array(buffer, 4 * column * most, length);
    this.slots = integers(0);
    this.heads = integers(1);
    this.groups = integers(2);
    this.places = integers(3);
    this.#earlier = integers(4);
    this.#marks = integers(5);
    this.scores = new Float32Array(buffer, 4 * 6 * most, most);
    this.#totals = new Float32Array(buffer, 4 * 7 * most, most);
    this.#last = integers(8, corpus.size);

    let rest = lists.reduce((sum, { worth }) => sum + worth, 0);
    let found = 0;
    let bar = 0;
    for (const { index, runs, size, worth } of lists.sort((a, b) => b.worth - a.worth)) {
      const start = this.count;
      const findsMore = size < manyPostings || rest >= bar;
      let holders = 0;
      for (const each of runs) holders += this.#addRuns(each, corpus, start, findsMore) * each.likeness;
      this.spans[index] = { start, end: this.count, holders };
      rest -= worth;
      found += holders;
      if (bar === 0 && found >= wanted) bar = worth;
    }
  }

  /** `first` is the clause's first match. Gives how many more passages hold the clause. */
  #addRuns(
    { runs, likeness }: WeighedRuns,
    { admits, type }: Corpus,
    first: number,
    findsMore: boolean,
  ): number {
    const { slots, heads, groups, places, scores } = this;
    const table = type === "conversation" ? inMessages : inTexts;
    const last = this.#last;
    const earlier = this.#earlier;
    let count = this.count;
    let held = 0;
    for (const { view, start, end, postingSize, firstSlot } of runs) {
      for (let at = start; at < end; at += postingSize) {
        const head = view.getInt32(at, true);
        const slot = firstSlot + (head & (slotsPerPage - 1));
        if (admits && !admits(slot, view.getInt32(at + 4, true))) continue;
        const isAbove = (head & marks.above) !== 0;
        let match = (last[slot] as number) - 1;
        if (match < first && !isAbove) held++;
        if (match < 0 && !findsMore && !(head & marks.naming)) continue;
        const score = likeness * (table[sizeCode(head)] as number) * (isAbove ? aboveWeight : 1);
        if (match < first) {
          earlier[count] = match + 1;
          match = count++;
          last[slot] = count;
          slots[match] = slot;
          groups[match] = view.getInt32(at + 4, true);
          if (postingSize > 8) places[match] = view.getInt32(at + 8, true);
        }
        const sentences = ((heads[match] as number) | head) & everySentence;
        if (score > (scores[match] as number)) {
          heads[match] = head;
          scores[match] = score;
        }
        heads[match] = (heads[match] as number) | sentences;
      }
    }
    this.count = count;
    return held;
  }

  /** Scores the matches, given what each clause is worth. */
  weigh(worths: readonly number[]): void {
    const { slots, heads, scores } = this;
    const earlier = this.#earlier;
    for (const [clause, { start, end }] of this.spans.entries()) {
      const worth = worths[clause] as number;
      for (let match = start; match < end; match++) scores[match] = (scores[match] as number) * worth;
    }
    for (let last = 0; last < this.count; last++) {
      const slot = slots[last] as number;
      if (this.#last[slot] !== last + 1) continue;
      if (earlier[last] !== 0) this.#favourBestSentence(last);
      let total = 0;
      let bits = 0;
      for (let match = last; match >= 0; match = (earlier[match] as number) - 1) {
        total += scores[match] as number;
        if (!((heads[match] as number) & marks.above)) bits |= (heads[match] as number) | 1;
      }
      // A heading adds to the passages under it that match by themselves, and finds no others.
      if (bits !== 0) this.scored.push(slot);
      this.#totals[last] = total;
      this.#marks[last] = bits;
    }
  }

  /** Lowers the matches of a passage that are not in its best sentence. */
  #favourBestSentence(last: number): void {
    const { heads, scores } = this;
    const earlier = this.#earlier;
    let shared = everySentence;
    for (let match = last; match >= 0; match = (earlier[match] as number) - 1)
      shared &= heads[match] as number;
    if (shared !== 0) return;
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

  /** The passage's score for its own words. */
  total(slot: number): number {
    return this.#totals[this.matchAt(slot)] as number;
  }

  /** The marks of all the passage's matches. */
  marks(slot: number): number {
    return this.#marks[this.matchAt(slot)] as number;
  }
}
