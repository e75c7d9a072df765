import { marks, pageOf } from "../index/postings.ts";
import type { SearchQuery } from "../text/query.ts";
import { addSessions } from "./rank-sessions.ts";
import { bestOf, rarity, type Scored, type Scores, type Shelf } from "./scores.ts";
import type { Turn } from "./sessions.ts";

/** For a memory whose label, such as its speaker, the query names. */
const labelWeight = 1.6;
/** For a memory that tells a time, when the query asks for one. */
const timedWeight = 1.5;
/** A memory that matches by its date alone comes after all that match a word. */
const dateOnlyScore = 0.001;

/** The sessions of this many of the best memories are read. */
const seedCount = 20;
/** How far from a memory, in slots, the rest of its session is looked for. */
const sessionReach = 64;

/** Ranks memories in two steps: by their own words, then with those around them in the sessions that matter. */
export class MemoryRanking {
  readonly #query: SearchQuery;
  readonly #own: Scores;
  /** By slot, for a query that names a time. */
  readonly #closeness: Float32Array | undefined;
  /** Being learned at that time counts as a word would, by how few memories were; and then doubles the score. */
  readonly #dateScore: number = 0;

  constructor(query: SearchQuery, own: Scores, shelf: Shelf) {
    this.#query = query;
    this.#own = own;
    const { period } = query;
    if (!period) return;
    this.#closeness = new Float32Array(shelf.nextSlot);
    let near = 0;
    for (const list of period.terms.map((term) => shelf.postings(term))) {
      for (let index = 0; index < list.size; index++) {
        const slot = list.slot(index);
        const closeness = period.closeness(list.family(index));
        this.#closeness[slot] = closeness;
        if (closeness > 0.5) near++;
        if (period.narrow && closeness === 1 && own.of(slot) === 0) own.set(slot, dateOnlyScore);
      }
    }
    this.#dateScore = rarity(near, shelf.passageCount);
  }

  /** The pages of the sessions around the best memories so far. */
  sessionPages(): [family: number, page: number][] {
    const pages = new Map<number, Set<number>>();
    for (const { slot } of this.#best(seedCount)) {
      const family = this.#own.familyOf(slot);
      if (family === 0) continue;
      const known = pages.get(family) ?? new Set();
      pages.set(family, known.add(pageOf(Math.max(0, slot - sessionReach))).add(pageOf(slot + sessionReach)));
    }
    return [...pages].flatMap(([family, set]) => Array.from(set, (page): [number, number] => [family, page]));
  }

  /** The best memories, given the sessions that `sessionPages` asked for. */
  finish(sessions: readonly Turn[][], limit: number): Scored[] {
    if (sessions.length > 0) addSessions(this.#own, sessions);
    return this.#best(limit);
  }

  #best(limit: number): Scored[] {
    const own = this.#own;
    const timed = this.#query.asksWhen ? marks.timed : 0;
    const scoreOf = (slot: number): number => {
      if (own.of(slot) === dateOnlyScore) return dateOnlyScore;
      const mark = own.marksOf(slot);
      const closeness = this.#closeness?.[slot] ?? 0;
      const score = (own.of(slot) + this.#dateScore * closeness) * (1 + closeness);
      return score * (mark & marks.label ? labelWeight : 1) * (mark & timed ? timedWeight : 1);
    };
    return bestOf(own.slots, scoreOf, limit);
  }
}
