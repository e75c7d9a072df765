import { type Ranked, takeBest } from "./corpus.ts";
import type { Matches } from "./matches.ts";
import { marks } from "./postings.ts";

/** What the weaker of a passage and its document's title adds to the stronger. */
const supportWeight = 0.5;
/** The weight of all but a document's best passage, so that one long document does not fill the page. */
const repeatWeight = 0.7;

/** A title is a hit only where nothing else in its document matches. */
export function rankDocuments(matches: Matches, limit: number): Ranked[] {
  const own = (slot: number): number => matches.total(slot);
  const document = (slot: number): number => matches.groups[matches.matchAt(slot)] as number;
  const place = (slot: number): number => matches.places[matches.matchAt(slot)] as number;
  const isTitle = (slot: number): boolean => (matches.marks(slot) & marks.naming) !== 0;
  const titles = new Map<number, number>();
  const leaders = new Map<number, number>();
  for (const slot of matches.scored) {
    const best = isTitle(slot) ? titles : leaders;
    const rival = best.get(document(slot));
    if (rival === undefined || (own(slot) - own(rival) || place(slot) - place(rival)) > 0)
      best.set(document(slot), slot);
  }
  const score = (slot: number): number => {
    const leader = leaders.get(document(slot)) ?? slot;
    if (isTitle(slot)) return leader === slot ? own(slot) : 0;
    const title = titles.get(document(slot));
    const support = title === undefined ? 0 : own(title);
    const supported = Math.max(own(slot), support) + supportWeight * Math.min(own(slot), support);
    return leader === slot ? supported : supported * repeatWeight;
  };
  return takeBest(matches.scored, score, limit, place);
}
