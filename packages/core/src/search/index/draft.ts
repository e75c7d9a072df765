import { groupBy } from "../../common/group-by.ts";
import { hashText } from "../../common/hash.ts";
import { pace } from "../../common/pace.ts";
import { passageWords, type Revision, type SourcePassage } from "../source.ts";
import { findPage, PageDraft } from "./pages.ts";
import type { PassageRow, ShelfState } from "./shelf.ts";

/** A passage as the index should hold it. */
interface Wanted {
  passage: SourcePassage;
  row: Omit<PassageRow, "shelf" | "slot" | "buckets" | "model">;
}

/** About how many bytes of buckets are handled between two looks at the clock. */
const workPerPause = 4096;

function toWanted({ owner, part }: Revision, passage: SourcePassage): Wanted {
  const { kind, heading, speaker, group, place, facets, nodeId, piece, expiresAt = null } = passage;
  const context = `${kind} ${group} ${place} ${speaker} ${heading} ${facets?.at} ${facets?.sessionId} ${facets?.tags}`;
  const digest = hashText(passageWords(passage));
  return {
    passage,
    row: { owner, part, nodeId, piece, digest, contextDigest: hashText(context), expiresAt },
  };
}

/** A change to a shelf, in memory. A commit stores it, and a search can rank by it before that. */
export class ShelfDraft {
  readonly state: ShelfState;
  readonly pages = new Map<number, PageDraft>();
  /** The passage rows to put. */
  readonly rows: PassageRow[] = [];
  /** The slots whose rows go, and those whose vectors go. */
  readonly freed: number[] = [];
  readonly unembedded = new Set<number>();
  #work = 0;

  constructor(state: ShelfState) {
    this.state = { ...state };
  }

  /** `stored` are the passages that the revised parts have now. */
  async revise(stored: readonly PassageRow[], revisions: Iterable<Revision>): Promise<void> {
    const byOwner = groupBy(stored, (row) => row.owner);
    for (const [owner, parts] of groupBy(revisions, (revision) => revision.owner)) {
      const wanted = parts.flatMap((part) => part.passages.map((passage) => toWanted(part, passage)));
      for (const _ of this.#replace(byOwner.get(owner) ?? [], wanted)) await pace();
    }
  }

  async remove(stored: readonly PassageRow[]): Promise<void> {
    for (const _ of this.#replace(stored, [])) await pace();
  }

  /** Turns stored passages into `wanted`, and yields now and then. One that only moved keeps its postings and vector. */
  *#replace(stored: readonly PassageRow[], wanted: readonly Wanted[]): Generator<void> {
    const byDigest = groupBy(
      wanted.length > 0 ? stored.toSorted((a, b) => b.slot - a.slot) : [],
      (row) => row.digest,
    );
    const matched = wanted.map((each) => byDigest.get(each.row.digest)?.pop());
    const spare = wanted.length > 0 ? [...byDigest.values()].flat() : [...stored];
    this.state.passageCount += wanted.length - stored.length;
    for (const row of spare) {
      this.#unlist(row);
      if (row.model !== 0) this.unembedded.add(row.slot);
      if (this.#isDue()) yield;
    }
    for (const [index, each] of wanted.entries()) {
      const same = matched[index];
      if (same) this.#keep(same, each);
      else this.#list(each, spare.pop()?.slot ?? this.state.nextSlot++, 0);
      if (this.#isDue()) yield;
    }
    for (const { slot } of spare) this.freed.push(slot);
  }

  #isDue(): boolean {
    if (this.#work < workPerPause) return false;
    this.#work = 0;
    return true;
  }

  #page(slot: number): PageDraft {
    const draft = this.pages.get(findPage(slot)) ?? new PageDraft(this.state.shelf, findPage(slot));
    this.pages.set(findPage(slot), draft);
    return draft;
  }

  #keep(stored: PassageRow, wanted: Wanted): void {
    if (stored.contextDigest !== wanted.row.contextDigest) {
      this.#unlist(stored);
      this.#list(wanted, stored.slot, stored.model);
    } else if (
      Object.entries(wanted.row).some(([column, value]) => stored[column as keyof PassageRow] !== value)
    ) {
      this.rows.push({ ...stored, ...wanted.row });
    }
  }

  #unlist({ slot, buckets }: PassageRow): void {
    this.#page(slot).remove(slot, buckets);
    this.#work += buckets.length + 2;
  }

  #list({ passage, row }: Wanted, slot: number, model: number): void {
    const buckets = this.#page(slot).add(slot, passage);
    const { owner, part, nodeId, piece, digest, contextDigest, expiresAt } = row;
    this.rows.push({
      shelf: this.state.shelf,
      slot,
      owner,
      part,
      nodeId,
      piece,
      digest,
      contextDigest,
      buckets,
      model,
      expiresAt,
    });
    this.#work += buckets.length + (passage.text.length >> 2);
  }
}
