import { isVague } from "./english.ts";
import { findPeriod, type Period } from "./period.ts";
import { relatedTo } from "./related.ts";
import { fold, type Token, tokenize } from "./tokenize.ts";

export interface WeightedTerm {
  term: string;
  weight: number;
}

/** One thing that a query asks for, then other words for it. A passage scores by the best that it holds. */
export type Clause = readonly [WeightedTerm, ...WeightedTerm[]];

export interface SearchQuery {
  clauses: Clause[];
  /** For one word whose parts mean something else, such as `c++` or `预算`: the parts, in case nothing holds it. */
  fallback: Clause[];
  period: Period | undefined;
  asksWhen: boolean;
}

/** Of a longer query only the start and the end count, which is where a pasted text has its question. */
const maxQueryLength = 4000;
const maxClauses = 96;

const characterWeight = 0.4;
const vagueWeight = 0.3;
const asksWhen =
  /\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|week|day|date)\b|什么时候|何时|哪一?[天年]|多久|いつ/;

function clauseOf({ term, kind }: Token): Clause {
  const weight = kind === "character" ? characterWeight : isVague(term) ? vagueWeight : 1;
  return [{ term, weight }, ...Array.from(relatedTo(term), ([term, weight]) => ({ term, weight }))];
}

function ends<Item>(items: Item[], count: number): Item[] {
  return items.length > count ? [...items.slice(0, count / 2), ...items.slice(-count / 2)] : items;
}

/** Any text is a query: nothing in it is syntax. */
export function parseQuery(text: string, now: number): SearchQuery {
  const half = maxQueryLength / 2;
  const folded = fold(text.length > maxQueryLength ? `${text.slice(0, half)} ${text.slice(-half)}` : text);
  const all = [...new Map(tokenize(folded).map((token) => [token.term, token])).values()];
  const telling = all.filter((token) => token.kind !== "stop");
  const tokens = ends(telling.length > 0 ? telling : all, maxClauses);
  const wholes = tokens.filter((token) => token.kind === "pair" || /[+#%]$/.test(token.term));
  const isOneWord = wholes.length === 1 && wholes[0]?.term === folded.trim();
  return {
    clauses: (isOneWord ? wholes : tokens).map(clauseOf),
    fallback: isOneWord ? tokens.map(clauseOf) : [],
    period: findPeriod(folded, now),
    asksWhen: asksWhen.test(folded),
  };
}

/** The terms that a passage may be found by. */
export function termsToFind({ clauses, fallback }: SearchQuery): string[] {
  return [...new Set([...clauses, ...fallback].flatMap((clause) => clause.map(({ term }) => term)))];
}
