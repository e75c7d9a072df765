import { type Clause, isSpelt, type Query } from "../text/query.ts";
import type { Corpus, Ranked } from "./corpus.ts";
import { rankDocuments } from "./documents.ts";
import { Matches, rarity } from "./matches.ts";
import { rankSequences } from "./sequences.ts";

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The best of each corpus by their words, best first. Their scores compare with each other. */
export function rankByWords(corpora: readonly Corpus[], query: Query, limit: number): Ranked[][] {
  const match = (clauses: Clause[], lenient: ReadonlySet<Clause> = new Set()) => {
    const matches = corpora.map((corpus) => new Matches(corpus, clauses, lenient));
    const holders = clauses.map((_, index) => sum(matches.map((each) => each.holders[index] as number)));
    return { clauses, matches, holders };
  };
  let found = match(query.clauses);
  const missing = query.clauses.filter((_, index) => found.holders[index] === 0);
  if (missing.length > 0 && query.fallback.length > 0) found = match(query.fallback);
  else if (query.isShort && missing.some(isSpelt)) found = match(query.clauses, new Set(missing));

  const { clauses, holders } = found;
  const total = sum(corpora.map(({ passageCount }) => passageCount));
  const worths = clauses.map(({ weight }, index) => weight * rarity(holders[index] as number, total));
  return corpora.map((corpus, index) => {
    const matches = found.matches[index] as Matches;
    matches.weigh(worths);
    if (corpus.type === "document") return rankDocuments(matches, limit);
    return rankSequences(corpus, matches, { ...query, clauses }, limit);
  });
}
