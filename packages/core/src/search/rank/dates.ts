import type { Period } from "../text/period.ts";
import { byScore, type Corpus, type Ranked } from "./corpus.ts";
import { rarity } from "./matches.ts";
import { forEachPosting, marks } from "./postings.ts";

/** What matches by its date alone comes after all that matches a word of the topic. */
const dateOnlyScore = 0.001;

/** How the memories or messages stand to the time that a query names. */
export class Dates {
  readonly #closeness: Float32Array;
  /** Being of that time counts as a word would, by how few are. */
  readonly #worth: number;
  /** Those within a narrow period. Each group's first comes before any group's second. */
  readonly #within: Ranked[] = [];

  constructor({ size, times, admits, passageCount }: Corpus, period: Period) {
    this.#closeness = new Float32Array(size);
    const counts = new Map<number, number>();
    let near = 0;
    forEachPosting(times, (slot, head, group, minute) => {
      const closeness = period.closeness(minute * 60_000);
      if (closeness === 0 || (admits && !admits(slot, group))) return;
      this.#closeness[slot] = closeness;
      if (closeness > 0.5) near++;
      if (closeness < 1 || !period.isNarrow) return;
      const isAnswer = (head & marks.assistant) !== 0;
      const place = (counts.get(group) ?? 0) + 1;
      if (!isAnswer) counts.set(group, place);
      const score = dateOnlyScore * (1 + 1 / (isAnswer ? place * 4 : place));
      this.#within.push({ slot, score, shift: 0 });
    });
    this.#worth = rarity(near, passageCount);
  }

  /** A score for words, with the date's part. One that only vague words gave goes below the period's own. */
  add(slot: number, score: number, isOnTopic: boolean): number {
    if (!isOnTopic && this.#within.length > 0) return (dateOnlyScore * score) / (1 + score);
    const closeness = this.#closeness[slot] as number;
    return (score + this.#worth * closeness) * (1 + closeness);
  }

  /** The best of `ranked` and of those that are found by their date alone. */
  addByDateAlone(ranked: readonly Ranked[], limit: number): Ranked[] {
    const byWords = new Set(
      ranked.flatMap(({ slot, shift, score }) => (shift === 0 && score > dateOnlyScore ? slot : [])),
    );
    return [...ranked, ...this.#within.filter(({ slot }) => !byWords.has(slot))]
      .sort(byScore)
      .slice(0, limit);
  }
}
