import type { DocumentType } from "../../api/values.ts";
import type { InfoRow } from "../../documents/rows.ts";
import { groupBy } from "../../group-by.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import { sleep } from "../../sleep.ts";
import type { Range } from "../../storage/contract.ts";
import { indexDocuments, indexMemories } from "./batch.ts";
import { slotsPerPage } from "./postings.ts";
import { stateOf } from "./rows.ts";
import { IndexUpdate } from "./update.ts";

/** The most that one commit indexes, so that other calls get their turn. */
const batchCharacters = 512 * 1024;
const batchSizes = { memory: slotsPerPage, document: 256 };
const indexers = { memory: indexMemories, document: indexDocuments };

/** The memories in the index that have expired. */
export function expiredBy(now: number) {
  return {
    table: "searchPassages",
    index: "expiry",
    prefix: [],
    to: now,
    columns: ["documentId"],
  } as const satisfies Range;
}

/** A type's live or deleted documents, in the order of their last change. */
export function byChange(type: DocumentType, deleted: 0 | 1) {
  return { table: "documents", index: "recent", prefix: [deleted, type] } as const satisfies Range;
}

/** The documents whose passages may be out of date, oldest first. */
async function listChanged(snapshot: Snapshot, type: DocumentType): Promise<string[]> {
  const state = await snapshot.row("searchState", [type]);
  const since = { from: (state?.seq ?? 0) + 1, columns: ["id", "createdSeq"] } as const;
  const [live, deleted, expired] = await snapshot.read([
    { ...byChange(type, 0), ...since },
    { ...byChange(type, 1), ...since },
    expiredBy(snapshot.now),
  ]);
  const changed = [...deleted, ...live].sort((a, b) => a.createdSeq - b.createdSeq).map((row) => row.id);
  return [...new Set(type === "memory" ? [...expired.map((row) => row.documentId), ...changed] : changed)];
}

/**
 * Indexes every change made so far. Each batch compares the index with the documents as they are then,
 * so it does no harm if another process does the same, or if this one stops halfway.
 */
export async function catchUp(handle: Handle, type: DocumentType): Promise<void> {
  const { ids, seq } = await handle.read(async (snapshot) => ({
    ids: await listChanged(snapshot, type),
    seq: snapshot.seq ?? 0,
  }));
  for (let next = 0, share = 1; next < ids.length; share = Math.min(1, share * 4)) {
    next += await handle.write(async (transaction) => {
      const batch = ids.slice(next, next + Math.ceil(batchSizes[type] * share));
      const budget = batchCharacters * share;
      // After a lost race the next try is smaller, so that it fits between a busy rival's writes.
      share = Math.max(share / 2, 1 / slotsPerPage);
      const { update, done } = await indexers[type](transaction, batch, budget);
      if (next + done === ids.length) update.state.seq = Math.max(update.state.seq, seq);
      await update.write(transaction);
      transaction.kind = "derived";
      return done;
    });
    // A storage in this process never waits, so the rest of the program would get no turn.
    if (next < ids.length) await sleep(0);
  }
}

/** Takes purged documents out of the index, in the transaction that erases them. */
export async function removeFromIndex(
  transaction: Transaction,
  rows: readonly Pick<InfoRow, "id">[],
): Promise<void> {
  const keys = rows.map((row) => [row.id]);
  const [states, passages] = await transaction.read([
    { table: "searchState", prefix: [] },
    { table: "searchPassages", index: "document", keys },
  ]);
  for (const [type, stored] of groupBy(passages, (row) => row.type as DocumentType)) {
    const update = new IndexUpdate(stateOf(states, type));
    update.replace(stored, []);
    await update.write(transaction);
  }
  transaction.delete("searchOutlines", keys);
}
