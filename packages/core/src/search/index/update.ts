import { groupBy } from "../../group-by.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import { rewriteTurns, type Turn } from "../rank/sessions.ts";
import { postingsOf, traitsOf } from "../text/analyze.ts";
import { replaceVectors } from "../vectors/store.ts";
import type { Entry } from "./entries.ts";
import { bucketCount, keyOf, pageOf, pushPosting, rewritePostings } from "./postings.ts";
import { type IndexState, type PassageRow, writePages } from "./rows.ts";

function listIn<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  let list = lists.get(key);
  if (!list) {
    list = [];
    lists.set(key, list);
  }
  return list;
}

/** One number for a page of a bucket, and one for a page of a session. */
const bucketPage = (bucket: number, page: number): number => page * bucketCount + bucket;
const familyCount = 2 ** 30;
const sessionPage = (family: number, page: number): number => page * familyCount + family;

/** Gathers changes to one type's passages, then rewrites only the pages that they touch. */
export class IndexUpdate {
  readonly state: IndexState;
  /** Pages from here on are new, so they need no read. */
  readonly #firstNewPage: number;
  readonly #rows: PassageRow[] = [];
  /** Slots whose postings and turns go, whose vectors go, and whose rows go. */
  readonly #unlisted = new Set<number>();
  readonly #unembedded = new Set<number>();
  readonly #freed: number[] = [];
  /** What to add to each page that changes. */
  readonly #postings = new Map<number, number[]>();
  readonly #turns = new Map<number, Turn[]>();

  constructor(state: IndexState) {
    this.state = { ...state };
    this.#firstNewPage = pageOf(state.nextSlot - 1) + 1;
  }

  /** Turns some of one document's passages into `wanted`. A passage that only moved keeps its postings. */
  replace(stored: readonly PassageRow[], wanted: readonly Entry[]): void {
    const byDigest = groupBy(
      stored.toSorted((a, b) => b.slot - a.slot),
      (row) => row.digest,
    );
    const added = wanted.filter((entry) => {
      const same = byDigest.get(entry.row.digest)?.pop();
      if (same) this.#keep(same, entry);
      return !same;
    });
    const spare = [...byDigest.values()].flat();
    this.state.passageCount += added.length - spare.length;
    for (const row of spare) {
      this.#unlist(row);
      if (row.model !== 0) this.#unembedded.add(row.slot);
    }
    for (const entry of added) this.#list(entry, spare.pop()?.slot ?? this.state.nextSlot++, 0);
    for (const row of spare) this.#freed.push(row.slot);
  }

  #keep(row: PassageRow, entry: Entry): void {
    if (row.contextDigest !== entry.row.contextDigest) {
      this.#unlist(row);
      this.#list(entry, row.slot, row.model);
    } else if (
      Object.entries(entry.row).some(([column, value]) => row[column as keyof PassageRow] !== value)
    ) {
      this.#rows.push({ ...row, ...entry.row });
    }
  }

  #unlist({ slot, buckets, family, type }: PassageRow): void {
    this.#unlisted.add(slot);
    for (let index = 0; index < buckets.length; index += 2) {
      const bucket = (buckets[index] as number) | ((buckets[index + 1] as number) << 8);
      listIn(this.#postings, bucketPage(bucket, pageOf(slot)));
    }
    if (type === "memory" && family !== 0) listIn(this.#turns, sessionPage(family, pageOf(slot)));
  }

  #list({ passage, row }: Entry, slot: number, model: number): void {
    const page = pageOf(slot);
    const postings = postingsOf(passage);
    const used = new Set<number>();
    for (const [term, posting] of postings) {
      const { bucket, fingerprint } = keyOf(term);
      used.add(bucket);
      pushPosting(listIn(this.#postings, bucketPage(bucket, page)), slot, fingerprint, posting);
    }
    const buckets = new Uint8Array(used.size * 2);
    let offset = 0;
    for (const bucket of used) {
      buckets[offset++] = bucket;
      buckets[offset++] = bucket >> 8;
    }
    this.#rows.push({ type: this.state.type, slot, buckets, model, ...row });
    if (passage.kind !== "memory" || row.family === 0) return;
    const turn = {
      slot,
      traits: traitsOf(passage.text, postings.size),
      createdAt: row.createdAt,
      createdSeq: row.createdSeq,
    };
    listIn(this.#turns, sessionPage(row.family, page)).push(turn);
  }

  async write(transaction: Transaction): Promise<void> {
    const { type } = this.state;
    const postingKey = (id: number): [string, number, number] => [
      type,
      id % bucketCount,
      Math.floor(id / bucketCount),
    ];
    const sessionKey = (id: number): [number, number] => [id % familyCount, Math.floor(id / familyCount)];
    const [postingRows, sessionRows] = await transaction.read([
      {
        table: "searchPostings",
        keys: [...this.#postings.keys()].map(postingKey).filter((key) => key[2] < this.#firstNewPage),
      },
      {
        table: "searchSessions",
        keys: [...this.#turns.keys()].map(sessionKey).filter((key) => key[1] < this.#firstNewPage),
      },
    ]);

    const oldPostings = new Map(postingRows.map((row) => [bucketPage(row.bucket, row.page), row.entries]));
    const postings = Array.from(this.#postings, ([id, words]): Row<"searchPostings"> => {
      const [, bucket, page] = postingKey(id);
      return {
        type,
        bucket,
        page,
        entries: rewritePostings(oldPostings.get(id), page, this.#unlisted, words),
      };
    });
    const oldTurns = new Map(sessionRows.map((row) => [sessionPage(row.family, row.page), row.entries]));
    const sessions = Array.from(this.#turns, ([id, turns]): Row<"searchSessions"> => {
      const [family, page] = sessionKey(id);
      return { family, page, entries: rewriteTurns(oldTurns.get(id), this.#unlisted, turns) };
    });

    writePages(transaction, "searchPostings", postings);
    writePages(transaction, "searchSessions", sessions);
    await replaceVectors(transaction, type, this.#unembedded);
    transaction.delete(
      "searchPassages",
      this.#freed.map((slot) => [type, slot]),
    );
    transaction.put("searchPassages", this.#rows);
    transaction.put("searchState", [this.state]);
  }
}
