import { cutBefore, type NodePassage } from "./passages.ts";
import { tokenize } from "./tokenize.ts";

/** A node up to this long is shown whole. */
export const snippetLength = 600;
const pieceLength = 150;
const piecesPerSnippet = snippetLength / pieceLength;

function termsIn(text: string, terms: ReadonlySet<string>): string[] {
  return tokenize(text)
    .map((token) => token.term)
    .filter((term) => terms.has(term));
}

/** The index of the first list that is worth most. A term is worth less the more lists have it. */
function richest(lists: readonly string[][]): number {
  const sets = lists.map((list) => new Set(list));
  const holders = new Map<string, number>();
  for (const set of sets) for (const term of set) holders.set(term, (holders.get(term) ?? 0) + 1);
  const worths = sets.map((set) =>
    [...set].sort().reduce((sum, term) => sum + 1 / Math.sqrt(holders.get(term) ?? 1), 0),
  );
  return worths.indexOf(worths.reduce((most, worth) => Math.max(most, worth), 0));
}

export function bestMatch<Item extends { text: string }>(
  items: readonly Item[],
  terms: ReadonlySet<string>,
): Item | undefined {
  return items[items.length > 1 ? richest(items.map(({ text }) => termsIn(text, terms))) : 0];
}

/** The stretch of a passage that best shows `terms`, with `…` where it is cut. */
export function snippetOf({ text, part, continues }: NodePassage, terms: ReadonlySet<string>): string {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; start += pieces.at(-1)?.length ?? 0) {
    pieces.push(text.slice(start, cutBefore(text, start, start + pieceLength)));
  }
  const found = pieces.map((piece) => termsIn(piece, terms));
  // The match goes in the middle pieces, with one more on each side.
  const middle = richest(found.map((_, index) => found.slice(index, index + piecesPerSnippet - 2).flat()));
  const first = Math.max(0, Math.min(middle - 1, pieces.length - piecesPerSnippet));
  const end = first + piecesPerSnippet;
  return `${first > 0 || part > 0 ? "…" : ""}${pieces.slice(first, end).join("").trim()}${end < pieces.length || continues ? "…" : ""}`;
}
