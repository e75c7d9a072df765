import { type CharacterForms, loadCharacterForms, otherWritings } from "./chinese.ts";
import { isVague } from "./english.ts";
import { fold } from "./fold.ts";
import { findPeriod, type Period } from "./period.ts";
import { isQuestionWord } from "./question-words.ts";
import { relatedTo } from "./related.ts";
import { isTypo, likeness } from "./spelling.ts";
import { stopCharacters, type Token, tokenize } from "./tokenize.ts";

/** One thing that a query asks for. A passage scores by the best of its terms that stands for it. */
export interface Clause extends Token {
  weight: number;
  /** It frames the question, and says little of its topic. */
  isVague: boolean;
  /** Terms that stand for it although they are spelt otherwise, each with its likeness. */
  standIns: ReadonlyMap<string, number>;
}

export interface SearchQuery {
  clauses: Clause[];
  /** For one word whose parts mean something else, such as `c++` or `预算`: the parts, in case nothing holds it. */
  fallback: Clause[];
  /** It has so few words that each must be found, so they are looked for under more spellings. */
  isShort: boolean;
  period: Period | undefined;
  asksWhen: boolean;
}

/** Of a longer query only the start and the end count, which is where a pasted text has its question. */
const maxQueryLength = 4000;
const maxClauses = 96;
const shortQueryClauses = 3;

const kindWeights = { word: 1, stop: 1, pair: 1, part: 0.5, character: 0.4 };
const vagueWeight = 0.3;
const vagueCharacters = new Set([...stopCharacters, ..."聊说谈讲做过些啥"]);
const asksWhen =
  /\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|week|day|date)\b|什么时候|何时|哪一?[天年]|多久|いつ/;

function toClause(token: Token, forms: CharacterForms, dateTerms: ReadonlySet<string>): Clause {
  const { term, kind } = token;
  const isSigns = kind === "pair" || kind === "character";
  const isVagueSign = (sign: string): boolean => vagueCharacters.has(sign) || dateTerms.has(sign);
  const vague = isSigns
    ? [...term].every(isVagueSign)
    : dateTerms.has(term) || isVague(term) || isQuestionWord(term);
  const standIns = new Map(relatedTo(term));
  if (isSigns) for (const writing of otherWritings(term, forms)) standIns.set(writing, 0.9);
  return { term, kind, weight: kindWeights[kind] * (vague ? vagueWeight : 1), isVague: vague, standIns };
}

function keepEnds<Item>(items: Item[], count: number): Item[] {
  return items.length > count ? [...items.slice(0, count / 2), ...items.slice(-count / 2)] : items;
}

/** Any text is a query: nothing in it is syntax. */
export async function parseQuery(input: string, now: number, timeZone: string): Promise<SearchQuery> {
  const half = maxQueryLength / 2;
  const ends = input.length > maxQueryLength ? `${input.slice(0, half)} ${input.slice(-half)}` : input;
  const text = ends.replaceAll("\0", " ").toWellFormed();
  const period = findPeriod(text, now, timeZone);
  const dateTerms = new Set(tokenize(period?.phrase ?? "").map(({ term }) => term));
  const forms = await loadCharacterForms(text);

  const all = [...new Map(tokenize(text).map((token) => [token.term, token])).values()];
  const telling = all.filter((token) => token.kind !== "stop");
  const clauses = keepEnds(telling.length > 0 ? telling : all, maxClauses).map((token) =>
    toClause(token, forms, dateTerms),
  );
  const folded = fold(text);
  const wholes = clauses.filter(({ term, kind }) => kind === "pair" || /[+#%]$/.test(term));
  const isOneWord = wholes.length === 1 && wholes[0]?.term === folded.trim();
  return {
    clauses: isOneWord ? wholes : clauses,
    fallback: isOneWord ? clauses : [],
    isShort: clauses.length <= shortQueryClauses,
    period,
    asksWhen: asksWhen.test(folded),
  };
}

export const typoLikeness = 0.5;
/** One letter turns a shorter word into too many others. */
const shortestMistyped = 6;

/** Words are compared by their spelling. Stop words and characters must be the same. */
export const isSpelt = ({ kind }: Token): boolean => kind === "word" || kind === "part";

/** How well a stored term stands for the clause, from 0 to 1. */
export function weighTerm(clause: Clause, term: string): number {
  const known = clause.term === term ? 1 : (clause.standIns.get(term) ?? 0);
  if (known === 1 || !isSpelt(clause)) return known;
  const isMistyped =
    Math.max(clause.term.length, term.length) >= shortestMistyped && isTypo(clause.term, term);
  return Math.max(known, likeness(clause.term, term), isMistyped ? typoLikeness : 0);
}
