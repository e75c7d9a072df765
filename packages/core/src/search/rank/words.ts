import { type Clause, isSpelt, type SearchQuery } from "../text/query.ts";
import { rankMessages } from "./conversations.ts";
import type { Corpus, Ranked } from "./corpus.ts";
import { rankDocuments } from "./documents.ts";
import { rankFacts } from "./facts.ts";
import { Matches, rarity } from "./matches.ts";

/** Neighbours and topics change the order, so more passages are scored in full than are asked for. */
const fewestWanted = 32;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export interface RankedByWords {
  /** The best of each corpus, best first. Their scores compare with each other. */
  ranked: Ranked[][];
  /** The words that no passage holds in any form. */
  missing: Clause[];
}

/** `lenient` are the clauses that are also looked for under doubtful spellings. */
export function rankByWords(
  corpora: readonly Corpus[],
  query: SearchQuery,
  lenient: ReadonlySet<Clause>,
  limit: number,
): RankedByWords {
  const wanted = Math.max(2 * limit, fewestWanted);
  const match = (clauses: Clause[]) => {
    const matches = corpora.map((corpus) => new Matches(corpus, clauses, lenient, wanted));
    const holders = clauses.map((_, index) => sum(matches.map((each) => each.spans[index]?.holders ?? 0)));
    return { clauses, matches, holders };
  };
  let found = match(query.clauses);
  const missing = query.clauses.filter((_, index) => found.holders[index] === 0);
  if (missing.length > 0 && query.fallback.length > 0) found = match(query.fallback);

  const { clauses, holders } = found;
  const total = sum(corpora.map(({ passageCount }) => passageCount));
  const worths = clauses.map(({ weight }, index) => weight * rarity(holders[index] as number, total));
  const ranked = corpora.map((corpus, index) => {
    const matches = found.matches[index] as Matches;
    matches.weigh(worths);
    if (corpus.type === "document") return rankDocuments(matches, limit);
    return (corpus.type === "memory" ? rankFacts : rankMessages)(
      corpus,
      matches,
      { ...query, clauses },
      limit,
    );
  });
  return { ranked, missing: missing.filter(isSpelt) };
}
