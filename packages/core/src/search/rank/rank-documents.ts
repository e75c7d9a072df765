import { marks } from "../index/postings.ts";
import { bestOf, type Scored, type Scores } from "./scores.ts";

/** What the weaker of a passage and its document's title adds to the stronger. */
const supportWeight = 0.5;
/** The claim to a place of all but a document's best passage, so that one long document does not fill the page. */
const repeatWeight = 0.7;

/** The passages to show. A title is one only where nothing else in its document matches. */
export function rankDocuments(own: Scores, limit: number): Scored[] {
  const isTitle = (slot: number): boolean => (own.marksOf(slot) & marks.title) !== 0;
  const titles = new Map<number, number>();
  const leaders = new Map<number, number>();
  for (const slot of own.slots) {
    const best = isTitle(slot) ? titles : leaders;
    const rival = best.get(own.familyOf(slot));
    if (rival === undefined || own.of(slot) > own.of(rival)) best.set(own.familyOf(slot), slot);
  }
  const scoreOf = (slot: number): number => {
    const title = titles.get(own.familyOf(slot));
    if (title === undefined || title === slot) return own.of(slot);
    return Math.max(own.of(slot), own.of(title)) + supportWeight * Math.min(own.of(slot), own.of(title));
  };
  const claimOf = (slot: number): number => {
    const leader = leaders.get(own.familyOf(slot)) ?? slot;
    return scoreOf(slot) * (leader === slot ? 1 : isTitle(slot) ? 0 : repeatWeight);
  };
  return bestOf(own.slots, claimOf, limit).map(({ slot }) => ({ slot, score: scoreOf(slot) }));
}
