import { pace } from "../../common/pace.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import type { Key } from "../../storage/contract.ts";
import { replaceVectors } from "../vectors/store.ts";
import type { ShelfDraft } from "./draft.ts";
import { findPage } from "./pages.ts";
import { type PassageRow, type ShelfState, saveShelf } from "./shelf.ts";

const keysPerRead = 512;

/** The stored passages of some owners, or of some of their parts. */
export async function readPassages(
  snapshot: Snapshot,
  { shelf, passageCount }: ShelfState,
  keys: readonly Key[],
): Promise<PassageRow[]> {
  const found: PassageRow[][] = [];
  for (let start = 0; start < keys.length && passageCount > 0; start += keysPerRead) {
    if (start > 0) await pace();
    const slice = keys.slice(start, start + keysPerRead).map((key) => [shelf, ...key]);
    found.push(...(await snapshot.read([{ table: "searchPassages", index: "owner", keys: slice }])));
  }
  return found.flat();
}

/** Rewrites only the rows that the draft touches. `before` is the state that it started from. */
export async function writeDraft(
  transaction: Transaction,
  before: ShelfState,
  draft: ShelfDraft,
): Promise<void> {
  const { shelf } = before;
  for (const [page, changes] of draft.pages) {
    const buckets = changes.listChangedBuckets();
    const keys = buckets.map((bucket) => [shelf, bucket, page]);
    const isNew = page > findPage(before.nextSlot - 1);
    const [found] = isNew ? [[]] : await transaction.read([{ table: "searchPostings", keys }]);
    const stored = new Map(found.map((row) => [row.bucket, row]));
    const rows = buckets.map((bucket) => changes.merge(bucket, stored.get(bucket)));
    transaction.delete(
      "searchPostings",
      keys.filter((_, index) => rows[index]?.postings.length === 0),
    );
    transaction.put(
      "searchPostings",
      rows.filter((row) => row.postings.length > 0),
    );
    draft.pages.delete(page);
    await pace();
  }
  transaction.delete(
    "searchPassages",
    draft.freed.map((slot) => [shelf, slot]),
  );
  transaction.put("searchPassages", draft.rows);
  saveShelf(transaction, await replaceVectors(transaction, draft.state, draft.unembedded));
}
