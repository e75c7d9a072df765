import { marks } from "./postings.ts";
import { bestOf, type Scored, type Scores } from "./scores.ts";

/** What the weaker of a passage and its document's title adds to the stronger. */
const supportWeight = 0.5;
/** For all but a document's best passage, so that one long document does not fill the page. */
const repeatWeight = 0.7;

/** The best passages. A title is one only where nothing else in its document matches. */
export function rankDocuments(own: Scores, limit: number): Scored[] {
  const titles = new Map<number, number>();
  const leaders = new Map<number, number>();
  const isTitle = (slot: number): boolean => ((own.marks[slot] as number) & marks.title) !== 0;
  for (const slot of own.slots) {
    const family = own.families[slot] as number;
    (isTitle(slot) ? titles : leaders).set(
      family,
      Math.max(own.of(slot), (isTitle(slot) ? titles : leaders).get(family) ?? 0),
    );
  }
  const scoreOf = (slot: number): number => {
    const family = own.families[slot] as number;
    const score = own.of(slot);
    if (isTitle(slot)) return leaders.has(family) ? 0 : score;
    const title = titles.get(family) ?? 0;
    if (score < (leaders.get(family) ?? 0)) return repeatWeight * (score + supportWeight * title);
    return Math.max(score, title) + supportWeight * Math.min(score, title);
  };
  return bestOf(own.slots, scoreOf, limit);
}
