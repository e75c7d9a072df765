import { marks, pageOf } from "./postings.ts";
import type { SearchQuery } from "./query.ts";
import { bestOf, type Matches, type Scored, type Scores, type Shelf } from "./scores.ts";
import { type Turn, traits } from "./sessions.ts";

export const W = {
  n1: 0.7,
  n2: 0.5,
  p1: 0.5,
  p2: 0.4,
  ans: 0.9,
  sess: 0.25,
  label: 1.6,
  timed: 1.6,
  dateAdd: 4,
  dateMul: 1,
  ask: 0.92,
  seeds: 30,
  rep: 1,
};

/** Ranks memories in two steps: by their own words, then with those around them in the sessions that matter. */
export class MemoryRanking {
  readonly #query: SearchQuery;
  readonly #own: Scores;
  /** By slot, for a query that names a time. */
  readonly #closeness: Float32Array | undefined;

  constructor(query: SearchQuery, own: Scores, shelf: Shelf) {
    this.#query = query;
    this.#own = own;
    const { period } = query;
    if (!period) return;
    this.#closeness = new Float32Array(shelf.nextSlot);
    for (const list of period.terms.map((term) => shelf.postings(term))) {
      for (let index = 0; index < list.size; index++) {
        const slot = list.slot(index);
        const closeness = period.closeness(list.family(index));
        this.#closeness[slot] = closeness;
        if (period.narrow && closeness === 1 && own.of(slot) === 0) own.set(slot, Number.MIN_VALUE);
      }
    }
  }

  best(limit: number): Scored[] {
    const own = this.#own;
    const timed = this.#query.asksWhen ? marks.timed : 0;
    const scoreOf = (slot: number): number => {
      const mark = own.marks[slot] as number;
      const closeness = this.#closeness?.[slot] ?? 0;
      const score = (own.of(slot) + W.dateAdd * closeness) * (1 + W.dateMul * closeness);
      return score * (mark & marks.label ? W.label : 1) * (mark & timed ? W.timed : 1);
    };
    return bestOf(own.slots, scoreOf, limit);
  }

  /** The pages of sessions to pass to `addSessions`: those around the best memories so far. */
  sessionPages(limit: number): [family: number, page: number][] {
    const pages = new Map<string, [number, number]>();
    for (const { slot } of this.best(Math.max(limit, W.seeds))) {
      const family = this.#own.families[slot] as number;
      if (family === 0) continue;
      for (const page of [pageOf(Math.max(0, slot - 64)), pageOf(slot + 64)])
        pages.set(`${family} ${page}`, [family, page]);
    }
    return [...pages.values()];
  }

  /** Scores each memory of these sessions anew. An answer seldom repeats the words of its question. */
  addSessions(sessions: readonly Turn[][]): void {
    const turns = sessions.flat();
    const sessionOf = sessions.flatMap((session, index) => session.map(() => index));
    const places = new Int32Array(this.#own.scores.length);
    for (const [place, { slot }] of turns.entries()) places[slot] = place + 1;

    const nearby = new Float64Array(turns.length);
    const topical = new Float64Array(sessions.length);
    const spread = ({ slots, scores, marks: marked }: Matches): void => {
      const best = new Map<number, number>();
      const inSession = new Map<number, [number, number]>();
      for (let index = 0; index < slots.length; index++) {
        const place = (places[slots[index] as number] as number) - 1;
        if (place < 0) continue;
        const score = scores[index] as number;
        const session = sessionOf[place] as number;
        const [top, count] = inSession.get(session) ?? [0, 0];
        inSession.set(session, [Math.max(top, score), count + 1]);
        const reach = (marked[index] as number) & marks.label ? 0 : 2;
        const asks = (turns[place] as Turn).traits & traits.asks;
        for (let step = -reach; step <= reach; step++) {
          const turn = turns[place + step];
          if (!turn || sessionOf[place + step] !== session) continue;
          const weight =
            step === 0
              ? 1
              : step === 1 && asks
                ? W.ans
                : turn.traits & traits.leans
                  ? ([W.p2, W.p1, 1, W.n1, W.n2][step + 2] ?? 0)
                  : 0;
          best.set(place + step, Math.max(best.get(place + step) ?? 0, score * weight));
        }
      }
      for (const [place, score] of best) nearby[place] = (nearby[place] as number) + score;
      for (const [session, [top, count]] of inSession)
        topical[session] = (topical[session] as number) + (top * count * (1 + W.rep)) / (count + W.rep);
    };
    for (const matches of this.#own.matches) spread(matches);

    for (const [place, turn] of turns.entries()) {
      const score = nearby[place] as number;
      if (score === 0) continue;
      const topic = turn.traits & traits.leans ? (topical[sessionOf[place] as number] as number) : score;
      this.#own.set(
        turn.slot,
        ((score + W.sess * topic) / (1 + W.sess)) * (turn.traits & traits.asks ? W.ask : 1),
      );
    }
  }
}
