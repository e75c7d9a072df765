import { characterBoundary } from "../../common/character-boundary.ts";
import { cutInto } from "./passages.ts";
import { type Clause, type SearchQuery, weighTerm } from "./query.ts";
import { tokenize } from "./tokenize.ts";

/** A text up to this long is shown whole. */
export const snippetLength = 600;
const piecesPerExcerpt = 4;

/** Chooses what to show of the texts that a search found. */
export interface Highlighter {
  /** The item whose text matches best; of equals, the first. */
  pick<Item extends { text: string }>(items: readonly Item[]): Item | undefined;
  /** The stretch of about `length` characters that matches best, with `…` where it is cut. */
  excerpt(text: string, length: number): string;
}

/** For each clause that a text holds, by its index, how well. */
type Held = Map<number, number>;

/** The index of the first that is worth most. A clause is worth less the more of them hold it. */
function findRichest(clauses: readonly Clause[], list: readonly Held[]): number {
  const holders = clauses.map((_, clause) => list.filter((held) => held.has(clause)).length);
  const worths = list.map((held) =>
    clauses.reduce(
      (sum, { weight }, clause) => sum + (weight * (held.get(clause) ?? 0)) / Math.sqrt(holders[clause] || 1),
      0,
    ),
  );
  return worths.indexOf(worths.reduce((most, worth) => Math.max(most, worth), 0));
}

function merge(list: readonly Held[]): Held {
  const merged: Held = new Map();
  for (const held of list)
    for (const [clause, weight] of held) merged.set(clause, Math.max(weight, merged.get(clause) ?? 0));
  return merged;
}

export function markCuts(text: string, isCutBefore: boolean, isCutAfter: boolean): string {
  const kept = text.trim();
  return `${isCutBefore && !kept.startsWith("…") ? "…" : ""}${kept}${isCutAfter && !kept.endsWith("…") ? "…" : ""}`;
}

export function highlightQuery(query: SearchQuery): Highlighter {
  const clauses = [...query.clauses, ...query.fallback];
  const known = new Map<string, Held>();
  const weigh = (term: string): Held => {
    let held = known.get(term);
    if (!held) {
      held = new Map();
      for (const [index, clause] of clauses.entries()) {
        const weight = weighTerm(clause, term);
        if (weight > 0) held.set(index, weight);
      }
      known.set(term, held);
    }
    return held;
  };
  const findHeld = (text: string): Held => merge(tokenize(text).map(({ term }) => weigh(term)));
  return {
    pick(items) {
      const found = items.length > 1 ? items.map(({ text }) => findHeld(text)) : [];
      return items[Math.max(findRichest(clauses, found), 0)];
    },
    excerpt(text, length) {
      if (text.length <= length) return text;
      const pieces = cutInto(text, Math.max(Math.floor(length / piecesPerExcerpt), 4));
      const found = pieces.map(findHeld);
      // The match goes in the middle pieces, with one more on each side.
      const middles = found.map((_, index) => merge(found.slice(index, index + piecesPerExcerpt - 2)));
      const first = Math.max(
        0,
        Math.min(findRichest(clauses, middles) - 1, pieces.length - piecesPerExcerpt),
      );
      const end = first + piecesPerExcerpt;
      return markCuts(pieces.slice(first, end).join(""), first > 0, end < pieces.length);
    },
  };
}

export function highlightPattern(pattern: RegExp): Highlighter {
  return {
    pick: (items) => items.find(({ text }) => pattern.test(text)) ?? items[0],
    excerpt(text, length) {
      if (text.length <= length) return text;
      const match = pattern.exec(text);
      const margin = Math.max(0, length - (match?.[0].length ?? 0)) >> 1;
      const start = characterBoundary(text, Math.max(0, (match?.index ?? 0) - margin));
      const end = characterBoundary(text, Math.min(start + length, text.length));
      return markCuts(text.slice(start, end), start > 0, end < text.length);
    },
  };
}
