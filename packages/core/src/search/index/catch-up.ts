import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { slotsPerPage } from "../rank/postings.ts";
import { type Changes, readChanges } from "./changes.ts";
import { ShelfDraft } from "./draft.ts";
import { openShelf, type Shelf } from "./shelf.ts";
import { readPassages, writeDraft } from "./update.ts";

/** The most text that one commit indexes, so that other calls get their turn. */
const batchCharacters = 512 * 1024;
/** Rows may be large, so a batch reads few at first, and then a few times as many as the last one took. */
const firstBatchRows = 512;
const fewestBatchRows = 16;

/** A commit to the index. It waits for no write of content, and holds none up. */
export function writeIndex<Result>(
  handle: Handle,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  const derive = (transaction: Transaction): Promise<Result> => {
    transaction.kind = "derived";
    return work(transaction);
  };
  return handle.write(derive, { queue: "index" });
}

async function indexBatch(transaction: Transaction, shelf: Shelf, mostRows: number): Promise<Changes> {
  const state = await openShelf(transaction, shelf.name);
  // A batch that ends with a page spares the next one from rewriting that page.
  const room = slotsPerPage - (state.nextSlot % slotsPerPage);
  const rows = Math.min(mostRows, room < firstBatchRows ? room + slotsPerPage : room);
  const changes = await readChanges(transaction, shelf, state, { rows, characters: batchCharacters });
  // An empty shelf gets no row, which would name a scope or a user that has just been erased.
  const hasMoved = state.revision !== 0 && changes.cursors !== state.cursors;
  if (changes.revisions.length === 0 && !hasMoved) return changes;

  const draft = new ShelfDraft({ ...state, cursors: changes.cursors });
  const parts = changes.revisions.map(({ owner, part }) => [owner, part]);
  await draft.revise(await readPassages(transaction, state, parts), changes.revisions);
  await writeDraft(transaction, state, draft);
  const notes = [...changes.notes];
  transaction.delete(
    "searchNotes",
    notes.flatMap(([owner, note]) => (note === null ? [[shelf.name, owner]] : [])),
  );
  transaction.put(
    "searchNotes",
    notes.flatMap(([owner, note]) => (note === null ? [] : { shelf: shelf.name, owner, note })),
  );
  return changes;
}

/**
 * Indexes every change made so far, and yields between batches. Each batch goes on from the stored state, so it does
 * no harm if another process does the same, or if this one stops halfway.
 */
export async function* indexInBatches(handle: Handle, shelf: Shelf): AsyncGenerator<void> {
  for (let rows = firstBatchRows; ; yield) {
    const { isComplete, taken } = await writeIndex(handle, (transaction) =>
      indexBatch(transaction, shelf, rows),
    );
    if (isComplete) return;
    rows = Math.max(taken * 4, fewestBatchRows);
  }
}

/** Indexes every change made so far, unless `stop` aborts first. */
export async function catchUp(handle: Handle, shelf: Shelf, stop?: AbortSignal): Promise<void> {
  if (stop?.aborted) return;
  for await (const _ of indexInBatches(handle, shelf)) if (stop?.aborted) return;
}

/** A few changes wait for more to join them, since a commit rewrites a row for each of their terms. */
const fewChanges = 32;
const gatherMilliseconds = 1000;
/** Long enough for the turn at hand to commit and reach its model. */
const urgentMilliseconds = 250;

/** The shelves that are due to catch up, each with when. */
const dueTimes = perInstance(() => new Map<string, number>());

/** Catches up after the call at hand has answered. If that fails or never runs, a later search does the work. */
export function catchUpSoon(handle: Handle, shelf: Shelf, passageCount: number): void {
  const due = dueTimes(handle.instance);
  const key = JSON.stringify([handle.userId, shelf.name]);
  const now = Date.now();
  const time = now + (passageCount < fewChanges ? gatherMilliseconds : urgentMilliseconds);
  // A time long past is that of a timer which a frozen host never ran.
  const planned = due.get(key) ?? 0;
  if (planned <= time && planned > now - gatherMilliseconds) return;
  due.set(key, time);
  const timer = setTimeout(() => {
    if (due.get(key) === time) due.delete(key);
    return catchUp(handle, shelf, handle.closing).catch(() => {});
  }, time - now);
  // A script that has finished does not wait for it.
  (timer as { unref?: () => void }).unref?.();
}
