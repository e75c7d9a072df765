import { marks, type PostingList } from "../index/postings.ts";
import type { Clause, SearchQuery } from "../text/query.ts";

/** What a query read of one type's index. */
export interface Shelf {
  passageCount: number;
  /** Above every slot. */
  nextSlot: number;
  postings(term: string): PostingList;
}

export interface Scored {
  slot: number;
  score: number;
}

/** The passages of one shelf that hold a clause, each once. */
export interface Matches {
  slots: number[];
  scores: number[];
  marks: number[];
}

// BM25, but against a fixed length instead of the mean: short texts then differ little by length, long ones do,
// and memories and passages of documents are on one scale.
const saturation = 0.5;
const saturationPerTerm = 0.003;
const headingWeight = 0.5;

/** How telling it is to be one of `holding` passages among `total`. */
export function rarity(holding: number, total: number): number {
  return Math.log(1 + (total - holding + 0.5) / (holding + 0.5));
}

function rarityOf(term: string, shelves: readonly Shelf[]): number {
  let total = 0;
  let holding = 0;
  for (const shelf of shelves) {
    total += shelf.passageCount;
    const list = shelf.postings(term);
    for (let index = 0; index < list.size; index++) if (!(list.marks(index) & marks.heading)) holding++;
  }
  return rarity(holding, total);
}

/** Each passage's score for its own words. A ranker may go on to change it. */
export class Scores {
  /** Above every slot. */
  readonly size: number;
  readonly #scores: Float64Array;
  readonly #marks: Uint8Array;
  readonly #families: Int32Array;
  /** The slots that have a score. */
  readonly slots: number[] = [];
  /** One for each clause. */
  readonly matches: Matches[];

  /** `shelves` are all that the search covers, `shelf` among them. */
  constructor(query: SearchQuery, shelf: Shelf, shelves: readonly Shelf[]) {
    this.size = shelf.nextSlot;
    this.#scores = new Float64Array(shelf.nextSlot);
    this.#marks = new Uint8Array(shelf.nextSlot);
    this.#families = new Int32Array(shelf.nextSlot);
    const isHeld = ([{ term }]: Clause): boolean => shelves.some((each) => each.postings(term).size > 0);
    const clauses = query.fallback.length > 0 && !query.clauses.some(isHeld) ? query.fallback : query.clauses;
    this.matches = clauses.map((clause) => this.#match(clause, shelf, shelves));
    // A heading adds to the passages under it that match by themselves, and finds no others.
    for (const inHeading of [0, marks.heading]) {
      for (const matches of this.matches) this.#sum(matches, inHeading);
    }
  }

  #match(clause: Clause, shelf: Shelf, shelves: readonly Shelf[]): Matches {
    const matches: Matches = { slots: [], scores: [], marks: [] };
    const places = clause.length > 1 ? new Map<number, number>() : undefined;
    // A stand-in is never worth more than the word itself, however rare it is.
    const asked = rarityOf(clause[0].term, shelves);
    for (const { term, weight } of clause) {
      const list = shelf.postings(term);
      if (list.size === 0) continue;
      const worth = term === clause[0].term ? asked : Math.min(asked, rarityOf(term, shelves));
      const full = weight * worth * (1 + saturation);
      for (let index = 0; index < list.size; index++) {
        const slot = list.slot(index);
        const count = list.count(index);
        const mark = list.marks(index);
        const share = count / (count + saturation + saturationPerTerm * list.length(index));
        const score = full * share * (mark & marks.heading ? headingWeight : 1);
        this.#families[slot] = list.family(index);
        const place = places?.get(slot) ?? matches.slots.length;
        if (place < matches.slots.length && score <= (matches.scores[place] as number)) continue;
        places?.set(slot, place);
        matches.slots[place] = slot;
        matches.scores[place] = score;
        matches.marks[place] = mark;
      }
    }
    return matches;
  }

  #sum(matches: Matches, inHeading: number): void {
    for (let index = 0; index < matches.slots.length; index++) {
      const slot = matches.slots[index] as number;
      const mark = matches.marks[index] as number;
      if ((mark & marks.heading) !== inHeading || (inHeading && this.of(slot) === 0)) continue;
      this.set(slot, this.of(slot) + (matches.scores[index] as number));
      this.#marks[slot] = this.marksOf(slot) | mark;
    }
  }

  of(slot: number): number {
    return this.#scores[slot] as number;
  }

  /** The marks of all the passage's postings that matched. */
  marksOf(slot: number): number {
    return this.#marks[slot] as number;
  }

  familyOf(slot: number): number {
    return this.#families[slot] as number;
  }

  set(slot: number, score: number): void {
    if (this.#scores[slot] === 0 && score > 0) this.slots.push(slot);
    this.#scores[slot] = score;
  }
}

/** The `limit` slots with the highest scores above zero, best first. Of equals, the later slot wins. */
export function bestOf(slots: readonly number[], scoreOf: (slot: number) => number, limit: number): Scored[] {
  const trim = (list: Scored[]): Scored[] =>
    list.sort((a, b) => b.score - a.score || b.slot - a.slot).slice(0, limit);
  let best: Scored[] = [];
  let floor: Scored = { slot: Number.POSITIVE_INFINITY, score: 0 };
  for (let index = slots.length - 1; index >= 0; index--) {
    const slot = slots[index] as number;
    const score = scoreOf(slot);
    if (score < floor.score || (score === floor.score && slot < floor.slot)) continue;
    if (best.push({ slot, score }) < limit * 2) continue;
    best = trim(best);
    floor = best.at(-1) ?? floor;
  }
  return trim(best);
}
