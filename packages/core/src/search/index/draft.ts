import { groupBy } from "../../common/group-by.ts";
import { hashText } from "../../common/hash.ts";
import { pace } from "../../common/pace.ts";
import { passageWords, type Revision, type SourcePassage } from "../source.ts";
import { PageDraft } from "./page-draft.ts";
import { findPage } from "./pages.ts";
import type { PassageRow, ShelfState } from "./shelf.ts";

/** About how many bytes of buckets are handled between two looks at the clock. */
const workPerPause = 4096;
const noBuckets = new Uint8Array();

/** The passage's row, still without a slot. */
function toRow(shelf: string, { owner, part }: Revision, passage: SourcePassage): PassageRow {
  const { kind, heading, speaker, group, place, facets, nodeId, piece, expiresAt = null } = passage;
  const context = `${kind} ${group} ${place?.[0]} ${place?.[1]} ${speaker} ${heading} ${facets?.at} ${facets?.sessionId} ${facets?.tags}`;
  const digest = hashText(passageWords(passage));
  const contextDigest = hashText(context);
  return {
    shelf,
    slot: 0,
    owner,
    part,
    nodeId,
    piece,
    digest,
    contextDigest,
    buckets: noBuckets,
    model: 0,
    expiresAt,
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

  /** `stored` are the passages that the revised parts have now. One that only moved keeps its postings and vector. */
  async revise(stored: readonly PassageRow[], revisions: Iterable<Revision>): Promise<void> {
    const storedByOwner = groupBy(
      stored.toSorted((a, b) => b.slot - a.slot),
      (row) => row.owner,
    );
    for (const [owner, parts] of groupBy(revisions, (revision) => revision.owner)) {
      const old = storedByOwner.get(owner);
      const byDigest = old && groupBy(old, (row) => row.digest);
      const wanted = [];
      for (const part of parts) {
        for (const passage of part.passages) {
          const row = toRow(this.state.shelf, part, passage);
          wanted.push({ passage, row, same: byDigest?.get(row.digest)?.pop() });
        }
      }
      const spare = byDigest ? [...byDigest.values()].flat() : [];
      if (spare.length > 0) await this.remove(spare);
      for (const { passage, row, same } of wanted) {
        if (same) this.#keep(same, row, passage);
        else {
          // The slots that were just freed are the last in `freed`.
          row.slot = (spare.pop() && this.freed.pop()) ?? this.state.nextSlot++;
          this.state.passageCount++;
          this.#list(row, passage);
        }
        if (this.#isDue()) await pace();
      }
    }
  }

  async remove(stored: readonly PassageRow[]): Promise<void> {
    this.state.passageCount -= stored.length;
    for (const row of stored) {
      this.#unlist(row);
      this.freed.push(row.slot);
      if (row.model !== 0) this.unembedded.add(row.slot);
      if (this.#isDue()) await pace();
    }
  }

  #isDue(): boolean {
    if (this.#work < workPerPause) return false;
    this.#work = 0;
    return true;
  }

  #page(slot: number): PageDraft {
    const page = findPage(slot);
    if (!this.pages.has(page)) this.pages.set(page, new PageDraft(this.state.shelf, page));
    return this.pages.get(page) as PageDraft;
  }

  /** `row` has the text of `stored`. */
  #keep(stored: PassageRow, row: PassageRow, passage: SourcePassage): void {
    const kept = { ...row, slot: stored.slot, buckets: stored.buckets, model: stored.model };
    if (stored.contextDigest !== row.contextDigest) {
      this.#unlist(stored);
      this.#list(kept, passage);
    } else if (
      (["part", "nodeId", "piece", "expiresAt"] as const).some((column) => stored[column] !== row[column])
    )
      this.rows.push(kept);
  }

  #unlist({ slot, buckets }: PassageRow): void {
    this.#page(slot).remove(slot, buckets);
    this.#work += buckets.length + 2;
  }

  #list(row: PassageRow, passage: SourcePassage): void {
    row.buckets = this.#page(row.slot).add(row.slot, passage);
    this.rows.push(row);
    this.#work += row.buckets.length + (passage.text.length >> 2);
  }
}
