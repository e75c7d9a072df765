// A memory stands by itself. Those learned together only lend it their topic.
import type { SearchQuery } from "../text/query.ts";
import { type Corpus, type Ranked, takeBest } from "./corpus.ts";
import { Dates } from "./dates.ts";
import type { Matches } from "./matches.ts";
import { weighWording } from "./wording.ts";

/** The part of a score that comes from how well the memory's whole group matches. */
const topicShare = 0.3;

/** For each match, the first match of its group. A hash table in arrays has several times the speed of a map. */
function numberGroups({ groups, count }: Matches): Int32Array {
  const size = 2 ** Math.ceil(Math.log2(2 * count + 1));
  const numbers = new Int32Array(count);
  /** Each entry is a match, plus one. */
  const firsts = new Int32Array(size);
  for (let match = 0; match < count; match++) {
    const group = groups[match] as number;
    let entry = group & (size - 1);
    while (firsts[entry] !== 0 && groups[(firsts[entry] as number) - 1] !== group)
      entry = (entry + 1) & (size - 1);
    firsts[entry] ||= match + 1;
    numbers[match] = (firsts[entry] as number) - 1;
  }
  return numbers;
}

/** `clauses` are those that `matches` were made for. */
export function rankFacts(
  corpus: Corpus,
  matches: Matches,
  { clauses, period, asksWhen }: SearchQuery,
  limit: number,
): Ranked[] {
  const { spans, scores } = matches;
  const numbers = numberGroups(matches);
  /** By group: the sum of its best match of each clause, and that best for the clause at hand. */
  const topics = new Float32Array(matches.count);
  const best = new Float32Array(matches.count);
  const isOnTopic = new Uint8Array(period ? corpus.size : 0);
  for (const [index, { start, end }] of spans.entries()) {
    for (let match = start; match < end; match++) {
      const group = numbers[match] as number;
      if ((scores[match] as number) > (best[group] as number)) best[group] = scores[match] as number;
    }
    for (let match = start; match < end; match++) {
      const group = numbers[match] as number;
      topics[group] = (topics[group] as number) + (best[group] as number);
      best[group] = 0;
    }
    if (period && !clauses[index]?.isVague)
      for (const slot of matches.slots.subarray(start, end)) isOnTopic[slot] = 1;
  }

  const dates = period && new Dates(corpus, period);
  const score = (slot: number): number => {
    const own = matches.total(slot);
    const topic = topics[numbers[matches.matchAt(slot)] as number] as number;
    const words = (own + topicShare * Math.max(topic - own, 0)) * weighWording(matches.marks(slot), asksWhen);
    return dates ? dates.add(slot, words, isOnTopic[slot] === 1) : words;
  };
  const ranked = takeBest(matches.scored, score, limit);
  return dates ? dates.addByDateAlone(ranked, limit) : ranked;
}
