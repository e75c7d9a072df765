// Messages, and memories learned together, are ranked with those around them. The words of a question are spread
// over several turns, since an answer seldom repeats what was asked.
import type { Clause, Query } from "../text/query.ts";
import { byScore, type Corpus, type Ranked, takeBest } from "./corpus.ts";
import { Dates } from "./dates.ts";
import type { Matches } from "./matches.ts";
import { decodeSize, marks, placeDay, placePosition, sizeCode } from "./postings.ts";

interface Manner {
  /** How much of a match counts for each item from two before its own to two after it. */
  shares(head: number): readonly number[];
  /** What the other matches of a clause add to an item's best. */
  echo: number;
  /** The part of a score that comes from how well the whole group matches. */
  topicShare: number;
  /** Its position in its group. */
  position(matches: Matches, match: number): number;
  /** The weight of an item that has no match of its own; 0 if it is not found. */
  borrowedWeight: number;
  /** At least this many of the best by their own words are ranked anew. They are the seeds. */
  seeds: number;
}

const reach = 2;
const assistantWeight = 0.35;
/** Past this many words, a message stands more and more by itself. */
const briefLength = 13;

const factShares = [0, 0.3, 1, 0.3, 0];
/** An assistant's words tell what the user asked, so they count more for that message than for their own. */
const answerShares = [0, 0.35, assistantWeight, 0, 0];
const userShares = Array.from({ length: 512 }, (_, code) => {
  const leaning = Math.min(1, briefLength / decodeSize(code & 255).length);
  return [0.35 * leaning, 0.45 * leaning, 1, (code > 255 ? 1.1 : 0.65) * leaning, 0.55 * leaning];
});

const manners: Record<string, Manner> = {
  memory: {
    shares: () => factShares,
    // Memories follow each other as they were indexed.
    position: (matches, match) => matches.slots[match] as number,
    echo: 0,
    topicShare: 0.3,
    borrowedWeight: 0,
    seeds: 150,
  },
  conversation: {
    shares: (head) =>
      head & marks.assistant
        ? answerShares
        : (userShares[sizeCode(head) + (head & marks.asks ? 256 : 0)] as number[]),
    position: (matches, match) => placePosition(matches.places[match] as number),
    echo: 0.65,
    topicShare: 0.15,
    borrowedWeight: 0.85,
    seeds: 60,
  },
};

/** Who speaks says nothing of the items around. */
const ownShare = [0, 0, 1, 0, 0];

/** A memory or a message. A long message has several passages. */
interface Item extends Ranked {
  group: Topic;
  /** Of its own matches: their marks, and the total of the passage in `slot`. */
  marks: number;
  own: number;
  /** The clauses that it holds, as bits. */
  subject: number;
  /** A word that is not vague counts for it. */
  isOnTopic: boolean;
  /** For the clause at hand: its own best match, the best share of another's, and the sum of those shares. */
  match: number;
  best: number;
  sum: number;
}

/** How well a group matches: the sum of its best match of each clause. */
interface Topic {
  score: number;
  best: number;
}

function weighMarks(bits: number, asksWhen: boolean): number {
  return (
    (bits & marks.naming ? 1.6 : 1) *
    (bits & marks.timed ? (asksWhen ? 1.3 : 1) : 1) *
    (bits & marks.personal ? 1.15 : 1) *
    (bits & marks.lasting ? 1.35 : 1)
  );
}

/** Neighbours have keys one apart. It stays a small integer, which a map finds fastest. */
const toKey = (group: number, position: number): number => (group + position) & 0x3fffffff;
const sieveSize = 1 << 14;

/** The seeds and their neighbours, which take the matches of one clause after another. */
class Neighbourhood {
  readonly items = new Map<number, Item>();
  readonly #topics = new Map<number, Topic>();
  /** These rule most matches out before a map is asked: by key, and by group. */
  readonly #nearItem = new Uint8Array(sieveSize);
  readonly #inTopic = new Uint8Array(sieveSize);
  readonly #matches: Matches;
  readonly #manner: Manner;

  constructor(matches: Matches, manner: Manner, seeds: readonly Ranked[]) {
    this.#matches = matches;
    this.#manner = manner;
    const span = manner.borrowedWeight > 0 ? reach : 0;
    for (const { slot } of seeds) {
      const id = matches.groups[matches.matchAt(slot)] as number;
      const position = manner.position(matches, matches.matchAt(slot));
      const group = this.#topics.get(id) ?? { score: 0, best: 0 };
      this.#topics.set(id, group);
      this.#inTopic[id & (sieveSize - 1)] = 1;
      for (let shift = -span - reach; shift <= span + reach; shift++) {
        const key = toKey(id, position + shift);
        this.#nearItem[key & (sieveSize - 1)] = 1;
        if (Math.abs(shift) > span || position + shift < 0 || this.items.has(key)) continue;
        this.items.set(key, {
          slot,
          shift,
          score: 0,
          subject: 0,
          group,
          marks: 0,
          own: 0,
          isOnTopic: false,
          match: 0,
          best: 0,
          sum: 0,
        });
      }
    }
  }

  addClause(clause: Clause, index: number): void {
    const { ends, groups, heads, scores } = this.#matches;
    for (let match = ends[index - 1] ?? 0; match < (ends[index] as number); match++) {
      const group = groups[match] as number;
      const topic = this.#inTopic[group & (sieveSize - 1)] ? this.#topics.get(group) : undefined;
      if (!topic) continue;
      const weight = (heads[match] as number) & marks.assistant ? assistantWeight : 1;
      topic.best = Math.max(topic.best, (scores[match] as number) * weight);
      const key = toKey(group, this.#manner.position(this.#matches, match));
      if (this.#nearItem[key & (sieveSize - 1)]) this.#spread(match, key, index);
    }
    for (const topic of this.#topics.values()) {
      topic.score += topic.best;
      topic.best = 0;
    }
    for (const item of this.items.values()) {
      const best = Math.max(item.match, item.best);
      if (best === 0) continue;
      item.score += best + this.#manner.echo * (item.match + item.sum - best);
      item.isOnTopic ||= !clause.isVague;
      item.match = item.best = item.sum = 0;
    }
  }

  #spread(match: number, key: number, clause: number): void {
    const matches = this.#matches;
    const head = matches.heads[match] as number;
    const slot = matches.slots[match] as number;
    const shares = head & marks.naming ? ownShare : this.#manner.shares(head);
    for (let step = -reach; step <= reach; step++) {
      const share = (matches.scores[match] as number) * (shares[step + reach] as number);
      const item = share > 0 ? this.items.get(toKey(key, step)) : undefined;
      if (!item) continue;
      if (step !== 0) {
        // Each passage of a long answer has the same words, so only the best counts.
        item.sum = head & marks.assistant ? Math.max(item.sum, share) : item.sum + share;
        item.best = Math.max(item.best, share);
        continue;
      }
      item.match = Math.max(item.match, share);
      item.marks |= head;
      item.subject |= 1 << clause;
      if ((matches.totals[slot] as number) <= item.own) continue;
      item.own = matches.totals[slot] as number;
      item.slot = slot;
      item.shift = 0;
    }
  }
}

/** Two statements that hold the same clauses and score this closely are taken to say the same thing, or to correct it. */
const closeScore = 0.8;

/** Among the user's statements on the best one's subject, hands the best scores to the newest. `ranked` is in order. */
function favourNewer(ranked: readonly Item[], matches: Matches): void {
  const statements = ranked.filter((item) => item.own > 0 && !(item.marks & marks.assistant));
  const [best] = statements;
  if (!best) return;
  const rivals = statements.filter(
    ({ subject, score }) => subject === best.subject && score >= best.score * closeScore,
  );
  const scores = rivals.map(({ score }) => score);
  const day = ({ slot }: Item): number => placeDay(matches.places[matches.matchAt(slot)] as number);
  rivals.sort((a, b) => day(b) - day(a) || b.slot - a.slot);
  // The small step keeps equal scores in this order.
  for (const [index, item] of rivals.entries()) item.score = (scores[index] as number) * (1 - index * 1e-9);
}

/** `clauses` are those that `matches` were made for. */
export function rankSequences(
  corpus: Corpus,
  matches: Matches,
  { clauses, period, asksWhen }: Query,
  limit: number,
): Ranked[] {
  const manner = manners[corpus.type] as Manner;
  const dates = period && new Dates(corpus, period);
  const ownScore = (slot: number): number => {
    const bits = matches.marks[slot] as number;
    const score = (matches.totals[slot] as number) * (bits & marks.assistant ? 0.8 : 1);
    return (dates ? dates.add(slot, score) : score) * weighMarks(bits, asksWhen);
  };
  const seeds = takeBest(matches.scored, ownScore, Math.max(limit, manner.seeds));
  const neighbourhood = new Neighbourhood(matches, manner, seeds);
  for (const [index, clause] of clauses.entries()) neighbourhood.addClause(clause, index);

  const ranked: Item[] = [];
  for (const item of neighbourhood.items.values()) {
    if (item.score === 0) continue;
    const { slot } = item;
    const isAnswer = (item.marks & marks.assistant) !== 0;
    const topic = item.group.score * (isAnswer ? assistantWeight : 1);
    let score = item.score + manner.topicShare * Math.max(topic - item.score, 0);
    score *= item.own > 0 ? weighMarks(item.marks, asksWhen) : manner.borrowedWeight;
    if (dates) score = item.isOnTopic ? dates.add(slot, score) : dates.addToVague(slot, score);
    item.score = score;
    if (score > 0) ranked.push(item);
  }
  if (corpus.type === "conversation") favourNewer(ranked.sort(byScore), matches);
  return [...ranked, ...(dates?.bestByDateAlone(limit) ?? [])].sort(byScore).slice(0, limit);
}
