// In a conversation the words of a question are spread over several turns: an answer seldom repeats them.
import { marks } from "../index/postings.ts";
import type { Matches, Scores } from "./scores.ts";
import { type Turn, traits } from "./sessions.ts";

/** How much of a match counts for the turns from two before it to two after it. */
const shares = [0.35, 0.45, 1, 0.7, 0.55];
const reach = 2;
const answerShare = 0.9;
/** The part of a turn's score that comes from how well its whole session matches. */
const topicShare = 0.2;
const topicSaturation = 0.7;

// Turns that tell something rank above small talk and questions.
const smallTalkWeight = 0.9;
const tellingWeight = 1.1;

function shareOf(turn: Turn, step: number, other: Turn): number {
  if (step === 1 && turn.traits & traits.asks) return answerShare;
  return step === 0 || other.traits & traits.leans ? (shares[step + reach] as number) : 0;
}

function substanceOf(turn: Turn, before: Turn | undefined): number {
  let weight = !before || before.traits & traits.asks ? tellingWeight : 1;
  if (turn.traits & traits.asks) weight *= smallTalkWeight;
  if (turn.traits & traits.brief) weight *= smallTalkWeight;
  if (turn.traits & traits.names) weight *= tellingWeight;
  if (turn.traits & traits.timed) weight *= tellingWeight;
  return weight;
}

/** A session's turns, scored one clause at a time. */
class Session {
  readonly #turns: readonly Turn[];
  readonly #scores: number[];
  #topic = 0;
  /** For the clause at hand: each turn's best share, the best match, and the number of matches. */
  readonly #best: number[];
  #top = 0;
  #count = 0;

  constructor(turns: readonly Turn[]) {
    this.#turns = turns;
    this.#scores = turns.map(() => 0);
    this.#best = turns.map(() => 0);
  }

  addMatch(place: number, score: number, distance: number): void {
    const turns = this.#turns;
    this.#top = Math.max(this.#top, score);
    this.#count++;
    for (
      let other = Math.max(0, place - distance);
      other <= place + distance && other < turns.length;
      other++
    ) {
      const share = score * shareOf(turns[place] as Turn, other - place, turns[other] as Turn);
      if (share > (this.#best[other] as number)) this.#best[other] = share;
    }
  }

  endClause(): void {
    if (this.#count === 0) return;
    this.#topic += (this.#top * this.#count * (1 + topicSaturation)) / (this.#count + topicSaturation);
    for (let place = 0; place < this.#best.length; place++) {
      this.#scores[place] = (this.#scores[place] as number) + (this.#best[place] as number);
      this.#best[place] = 0;
    }
    this.#top = 0;
    this.#count = 0;
  }

  rescore(own: Scores): void {
    this.#turns.forEach((turn, place) => {
      let score = this.#scores[place] as number;
      if (score === 0) return;
      const leans = turn.traits & traits.leans;
      if (leans) score += topicShare * (this.#topic - score);
      // With no word of its own, a turn takes the least weight, so it stays below the match that brought it.
      if (own.of(turn.slot) === 0) score *= smallTalkWeight ** 2;
      else if (leans) score *= substanceOf(turn, this.#turns[place - 1]);
      own.set(turn.slot, score);
    });
  }
}

/** Scores the memories of these sessions anew, each with the turns around it. */
export function addSessions(own: Scores, lists: readonly Turn[][]): void {
  const sessions = lists.map((turns) => new Session(turns));
  const sessionAt = new Uint16Array(own.size);
  const placeAt = new Uint32Array(own.size);
  lists.forEach((turns, index) => {
    turns.forEach(({ slot }, place) => {
      sessionAt[slot] = index + 1;
      placeAt[slot] = place;
    });
  });
  const addClause = (matches: Matches): void => {
    for (let index = 0; index < matches.slots.length; index++) {
      const slot = matches.slots[index] as number;
      if (sessionAt[slot] === 0) continue;
      // Who speaks says nothing of the turns around.
      const distance = (matches.marks[index] as number) & marks.label ? 0 : reach;
      sessions[(sessionAt[slot] as number) - 1]?.addMatch(
        placeAt[slot] as number,
        matches.scores[index] as number,
        distance,
      );
    }
    for (const session of sessions) session.endClause();
  };
  own.matches.forEach(addClause);
  for (const session of sessions) session.rescore(own);
}
