// A message is ranked with those around it. The words of a question are spread over several turns, since an answer
// seldom repeats what was asked.
import type { Clause, SearchQuery } from "../text/query.ts";
import { byScore, type Corpus, type Ranked, takeBest } from "./corpus.ts";
import { Dates } from "./dates.ts";
import type { Matches } from "./matches.ts";
import { decodeSize, marks, placeDay, placePosition, sizeCode } from "./postings.ts";
import { weighWording } from "./wording.ts";

/** The seeds are the best passages by their own words: at least this many. They and their neighbours are ranked anew. */
const fewestSeeds = 60;
/** An assistant's passage is a seed for the message before it too, so it weighs more here than it will. */
const assistantSeedWeight = 0.8;
const reach = 2;
const assistantWeight = 0.35;
/** Past this many words, a message stands more and more by itself. */
const briefLength = 13;
/** What the other matches of a clause add to a message's best. */
const echo = 0.65;
/** The part of a score that comes from how well the whole conversation matches. */
const topicShare = 0.18;
/** For a message that has no match of its own. */
const borrowedWeight = 0.85;
/** Statements that hold the same clauses and score this closely are taken to repeat or correct each other. */
const closeScore = 0.8;

// Shares say how much of a match counts for each message from two before its own to two after it.
/** Who speaks says nothing of the messages around. */
const speakerShares = [0, 0, 1, 0, 0];
/** An assistant's words tell what the user asked, so they count as much for that message as for their own. */
const assistantShares = [0, assistantWeight, assistantWeight, 0, 0];
/** By size code, and then again for a question, whose reply gets more. */
const userShares = [0.65, 1.1].map((next) =>
  Array.from({ length: 256 }, (_, code) => {
    const leaning = Math.min(1, briefLength / decodeSize(code).length);
    return [0.35 * leaning, 0.45 * leaning, 1, next * leaning, 0.55 * leaning];
  }),
);

function findShares(head: number): readonly number[] {
  if (head & marks.naming) return speakerShares;
  return head & marks.assistant
    ? assistantShares
    : (userShares[head & marks.asks ? 1 : 0]?.[sizeCode(head)] as number[]);
}

/** How well a conversation matches: the sum of its best match of each clause, and that best for the clause at hand. */
interface Topic {
  score: number;
  best: number;
}

/** A seed's message, or one near it. A long message has several passages. */
class Turn implements Ranked {
  slot: number;
  shift: number;
  score = 0;
  readonly topic: Topic;
  /** Of its own matches: their marks, their clauses as bits, and the total of the passage in `slot`. */
  marks = 0;
  clauses = 0;
  own = 0;
  /** A word that is not vague counts for it. */
  isOnTopic = false;
  /** For the clause at hand: its own best match, the best share of another's, and the sum of those shares. */
  match = 0;
  best = 0;
  sum = 0;

  constructor(slot: number, shift: number, topic: Topic) {
    this.slot = slot;
    this.shift = shift;
    this.topic = topic;
  }
}

/** Neighbours have keys one apart. A key stays a small integer, which a map finds fastest. */
const toKey = (group: number, position: number): number => (group + position) & 0x3fffffff;
const sieveSize = 1 << 14;

/** The seeds and their neighbours, which take the matches of one clause after another. */
class Neighbourhood {
  readonly turns = new Map<number, Turn>();
  readonly #topics = new Map<number, Topic>();
  /** These rule most matches out before a map is asked: by key, and by group. */
  readonly #nearTurn = new Uint8Array(sieveSize);
  readonly #inTopic = new Uint8Array(sieveSize);
  readonly #matches: Matches;

  constructor(matches: Matches, seeds: readonly Ranked[]) {
    this.#matches = matches;
    for (const { slot } of seeds) {
      const group = matches.groups[matches.matchAt(slot)] as number;
      const position = placePosition(matches.places[matches.matchAt(slot)] as number);
      const topic = this.#topics.get(group) ?? { score: 0, best: 0 };
      this.#topics.set(group, topic);
      this.#inTopic[group & (sieveSize - 1)] = 1;
      for (let shift = -2 * reach; shift <= 2 * reach; shift++) {
        const key = toKey(group, position + shift);
        this.#nearTurn[key & (sieveSize - 1)] = 1;
        if (Math.abs(shift) <= reach && position + shift >= 0 && !this.turns.has(key))
          this.turns.set(key, new Turn(slot, shift, topic));
      }
    }
  }

  addClause(clause: Clause, index: number): void {
    const { spans, groups, heads, places, scores } = this.#matches;
    const { start = 0, end = 0 } = spans[index] ?? {};
    for (let match = start; match < end; match++) {
      const group = groups[match] as number;
      const topic = this.#inTopic[group & (sieveSize - 1)] ? this.#topics.get(group) : undefined;
      if (!topic) continue;
      const weight = (heads[match] as number) & marks.assistant ? assistantWeight : 1;
      topic.best = Math.max(topic.best, (scores[match] as number) * weight);
      const key = toKey(group, placePosition(places[match] as number));
      if (this.#nearTurn[key & (sieveSize - 1)]) this.#spread(match, key, index);
    }
    for (const topic of this.#topics.values()) {
      topic.score += topic.best;
      topic.best = 0;
    }
    for (const turn of this.turns.values()) {
      const best = Math.max(turn.match, turn.best);
      if (best === 0) continue;
      turn.score += best + echo * (turn.match + turn.sum - best);
      turn.isOnTopic ||= !clause.isVague;
      turn.match = turn.best = turn.sum = 0;
    }
  }

  #spread(match: number, key: number, clause: number): void {
    const matches = this.#matches;
    const head = matches.heads[match] as number;
    const slot = matches.slots[match] as number;
    const shares = findShares(head);
    for (let step = -reach; step <= reach; step++) {
      const share = (matches.scores[match] as number) * (shares[step + reach] as number);
      const turn = share > 0 ? this.turns.get(toKey(key, step)) : undefined;
      if (!turn) continue;
      if (step !== 0) {
        // Each passage of a long answer has the same words, so only the best counts.
        turn.sum = head & marks.assistant ? Math.max(turn.sum, share) : turn.sum + share;
        turn.best = Math.max(turn.best, share);
        continue;
      }
      turn.match = Math.max(turn.match, share);
      turn.marks |= head;
      turn.clauses |= 1 << clause;
      if (matches.total(slot) <= turn.own) continue;
      turn.own = matches.total(slot);
      turn.slot = slot;
      turn.shift = 0;
    }
  }
}

/** Among the user's statements that are close to the best one, hands the best scores to the newest. */
function favourNewer(ranked: readonly Turn[], matches: Matches): void {
  const statements = ranked.filter((turn) => turn.own > 0 && !(turn.marks & marks.assistant)).sort(byScore);
  const [best] = statements;
  if (!best) return;
  const rivals = statements.filter(
    ({ clauses, score }) => clauses === best.clauses && score >= best.score * closeScore,
  );
  const scores = rivals.map(({ score }) => score);
  const day = ({ slot }: Turn): number => placeDay(matches.places[matches.matchAt(slot)] as number);
  rivals.sort((a, b) => day(b) - day(a) || b.slot - a.slot);
  // The small step keeps equal scores in this order.
  for (const [index, turn] of rivals.entries()) turn.score = (scores[index] as number) * (1 - index * 1e-9);
}

/** `clauses` are those that `matches` were made for. */
export function rankMessages(
  corpus: Corpus,
  matches: Matches,
  { clauses, period, asksWhen }: SearchQuery,
  limit: number,
): Ranked[] {
  const dates = period && new Dates(corpus, period);
  const ownScore = (slot: number): number => {
    const bits = matches.marks(slot);
    const score = matches.total(slot) * (bits & marks.assistant ? assistantSeedWeight : 1);
    return (dates ? dates.add(slot, score, true) : score) * weighWording(bits, asksWhen);
  };
  const neighbourhood = new Neighbourhood(
    matches,
    takeBest(matches.scored, ownScore, Math.max(limit, fewestSeeds)),
  );
  for (const [index, clause] of clauses.entries()) neighbourhood.addClause(clause, index);

  const turns = [...neighbourhood.turns.values()].filter(({ score }) => score > 0);
  for (const turn of turns) {
    const topic = turn.topic.score * (turn.marks & marks.assistant ? assistantWeight : 1);
    const weight = turn.own > 0 ? weighWording(turn.marks, asksWhen) : borrowedWeight;
    const words = (turn.score + topicShare * Math.max(topic - turn.score, 0)) * weight;
    turn.score = dates ? dates.add(turn.slot, words, turn.isOnTopic) : words;
  }
  favourNewer(turns, matches);
  const ranked = turns.sort(byScore).slice(0, limit);
  return dates ? dates.addByDateAlone(ranked, limit) : ranked;
}
