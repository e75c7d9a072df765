import type { SearchType } from "../../api/search.ts";
import type { Clause } from "../text/query.ts";
import type { PostingRun } from "./postings.ts";

export interface WeighedRuns {
  runs: readonly PostingRun[];
  /** How well their terms stand for a clause, up to 1. */
  likeness: number;
}

/** The passages of one type, as a ranking sees them. */
export interface Corpus {
  type: SearchType;
  /** Above every slot. */
  size: number;
  passageCount: number;
  /** The postings of the terms that stand for a clause, likest first. `isLenient` adds the typos of a short word. */
  findRuns(clause: Clause, isLenient: boolean): WeighedRuns[];
  /** A posting for each memory or message, whose last word is its minute. Only for a query that names a time. */
  times: readonly PostingRun[];
  /** Undefined if every passage may be found. */
  admits: ((slot: number, group: number) => boolean) | undefined;
}

export interface Ranked {
  slot: number;
  score: number;
  /** For a message that is found by its neighbour's words: how far it stands from the one in `slot`. */
  shift: number;
}

/** The `limit` slots with the highest scores above zero, best first. Of equals, the one with the higher `claim` wins. */
export function takeBest(
  slots: ArrayLike<number>,
  score: (slot: number) => number,
  limit: number,
  claim: (slot: number) => number = (slot) => slot,
): Ranked[] {
  const best: Ranked[] = [];
  let floor = Number.MIN_VALUE;
  for (let index = slots.length - 1; index >= 0; index--) {
    const slot = slots[index] as number;
    const value = score(slot);
    if (!(value >= floor)) continue;
    let place = 0;
    for (let end = best.length; place < end; ) {
      const middle = (place + end) >> 1;
      const rival = best[middle] as Ranked;
      if ((value - rival.score || claim(slot) - claim(rival.slot)) > 0) end = middle;
      else place = middle + 1;
    }
    if (place === limit) continue;
    best.splice(place, 0, { slot, score: value, shift: 0 });
    if (best.length > limit) best.pop();
    if (best.length === limit) floor = (best[limit - 1] as Ranked).score;
  }
  return best;
}

export function byScore(a: Ranked, b: Ranked): number {
  return b.score - a.score || b.slot - a.slot;
}
