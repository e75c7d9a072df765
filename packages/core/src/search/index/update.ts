import { groupBy } from "../../group-by.ts";
import { hashText } from "../../hash.ts";
import { pace } from "../../kernel/pace.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Key } from "../../storage/contract.ts";
import { type Passage, passageWords, type Revision } from "../source.ts";
import { replaceVectors } from "../vectors/store.ts";
import { PageDrafts, pageOf } from "./pages.ts";
import { type PassageRow, type ShelfState, saveShelf } from "./shelf.ts";

/** A passage as the index should hold it. */
interface Wanted {
  passage: Passage;
  row: Omit<PassageRow, "shelf" | "slot" | "buckets" | "model">;
}

const keysPerRead = 1024;

function toWanted({ owner, part }: Revision, passage: Passage): Wanted {
  const { kind, heading, speaker, group, position, facets, nodeId, piece, expiresAt = null } = passage;
  const context = `${kind} ${group} ${position} ${speaker} ${heading} ${facets?.at} ${facets?.sessionId} ${facets?.tags}`;
  const digest = hashText(passageWords(passage));
  return {
    passage,
    row: { owner, part, nodeId, piece, digest, contextDigest: hashText(context), expiresAt },
  };
}

/** Gathers changes to one shelf's passages, then rewrites only the rows that they touch. */
export class ShelfUpdate {
  readonly state: ShelfState;
  readonly #transaction: Transaction;
  /** Pages from here on are new, so they need no read. */
  readonly #firstNewPage: number;
  readonly #pages: PageDrafts;
  readonly #rows: PassageRow[] = [];
  /** The slots whose rows go, and those whose vectors go. */
  readonly #freed: Key[] = [];
  readonly #unembedded = new Set<number>();

  constructor(transaction: Transaction, state: ShelfState) {
    this.#transaction = transaction;
    this.state = { ...state };
    this.#firstNewPage = pageOf(state.nextSlot - 1) + 1;
    this.#pages = new PageDrafts(state.shelf);
  }

  /** The stored passages of some owners, or of some of their parts. */
  async readPassages(keys: readonly Key[]): Promise<PassageRow[]> {
    const found: PassageRow[][] = [];
    for (let start = 0; start < keys.length && this.#firstNewPage > 0; start += keysPerRead) {
      const slice = keys.slice(start, start + keysPerRead).map((key) => [this.state.shelf, ...key]);
      found.push(
        ...(await this.#transaction.readLatest([{ table: "searchPassages", index: "owner", keys: slice }])),
      );
      await pace();
    }
    return found.flat();
  }

  async revise(revisions: readonly Revision[]): Promise<void> {
    const stored = groupBy(
      await this.readPassages(revisions.map(({ owner, part }) => [owner, part])),
      (row) => row.owner,
    );
    for (const [owner, parts] of groupBy(revisions, (revision) => revision.owner)) {
      const wanted = parts.flatMap((part) => part.passages.map((passage) => toWanted(part, passage)));
      await this.replace(stored.get(owner) ?? [], wanted);
    }
  }

  /** Turns stored passages into `wanted`. One that only moved keeps its postings and its vector. */
  async replace(stored: readonly PassageRow[], wanted: readonly Wanted[]): Promise<void> {
    const byDigest = groupBy(
      stored.toSorted((a, b) => b.slot - a.slot),
      (row) => row.digest,
    );
    const matched = wanted.map((each) => byDigest.get(each.row.digest)?.pop());
    const spare = [...byDigest.values()].flat();
    this.state.passageCount += wanted.length - stored.length;
    for (const [index, { slot, buckets, model }] of spare.entries()) {
      this.#pages.holding(slot).remove(slot, buckets);
      if (model !== 0) this.#unembedded.add(slot);
      if (index % keysPerRead === 0) await pace();
    }
    for (const [index, each] of wanted.entries()) {
      const same = matched[index];
      if (same) this.#keep(same, each);
      else this.#add(each, spare.pop()?.slot ?? this.state.nextSlot++, 0);
      if (index % 16 === 15 || this.#rows.length % 16 === 0) await pace();
    }
    for (const { shelf, slot } of spare) this.#freed.push([shelf, slot]);
  }

  #keep(stored: PassageRow, wanted: Wanted): void {
    if (stored.contextDigest !== wanted.row.contextDigest) {
      this.#pages.holding(stored.slot).remove(stored.slot, stored.buckets);
      this.#add(wanted, stored.slot, stored.model);
    } else if (
      Object.entries(wanted.row).some(([column, value]) => stored[column as keyof PassageRow] !== value)
    ) {
      this.#rows.push({ ...stored, ...wanted.row });
    }
  }

  #add({ passage, row }: Wanted, slot: number, model: number): void {
    const buckets = this.#pages.holding(slot).add(slot, passage);
    this.#rows.push({ shelf: this.state.shelf, slot, buckets, model, ...row });
  }

  async write(): Promise<void> {
    const transaction = this.#transaction;
    const { shelf } = this.state;
    for (const [page, draft] of this.#pages) {
      const keys = Array.from(draft.buckets.keys(), (bucket) => [shelf, bucket, page]);
      const [found] =
        page < this.#firstNewPage ? await transaction.readLatest([{ table: "searchPostings", keys }]) : [[]];
      const stored = new Map(found.map((row) => [row.bucket, row]));
      const rows = Array.from(draft.buckets.keys(), (bucket) => ({
        shelf,
        ...draft.merge(bucket, stored.get(bucket)),
      }));
      transaction.delete(
        "searchPostings",
        keys.filter((_, index) => rows[index]?.postings.length === 0),
      );
      transaction.put(
        "searchPostings",
        rows.filter((row) => row.postings.length > 0),
      );
      this.#pages.delete(page);
      await pace();
    }
    await replaceVectors(transaction, shelf, this.#unembedded);
    transaction.delete("searchPassages", this.#freed);
    transaction.put("searchPassages", this.#rows);
    saveShelf(transaction, this.state);
  }
}
