import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import { slotsPerPage } from "../rank/postings.ts";
import { type Changes, readChanges } from "./changes.ts";
import { openShelf, type Shelf } from "./shelf.ts";
import { ShelfUpdate } from "./update.ts";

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
  if (changes.revisions.size === 0 && changes.cursors === state.cursors) return changes;

  const update = new ShelfUpdate(transaction, { ...state, cursors: changes.cursors });
  await update.revise([...changes.revisions.values()]);
  await update.write();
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
 * Indexes every change made so far, unless `stop` aborts first. Each batch goes on from the stored state, so it does
 * no harm if another process does the same, or if this one stops halfway.
 */
export async function catchUp(handle: Handle, shelf: Shelf, stop?: AbortSignal): Promise<void> {
  for (let rows = firstBatchRows; !stop?.aborted; ) {
    const { isComplete, taken } = await writeIndex(handle, (transaction) =>
      indexBatch(transaction, shelf, rows),
    );
    if (isComplete) return;
    rows = Math.max(taken * 4, fewestBatchRows);
  }
}

/** A few changes wait for more to join them, since a commit rewrites a row for each of their terms. */
const fewChanges = 32;
const gatherMilliseconds = 1000;

const timers = perInstance(() => new Map<string, ReturnType<typeof setTimeout>>());

/** Catches up after the call at hand has answered. If that fails or never runs, a later search does the work. */
export function catchUpSoon(handle: Handle, shelf: Shelf, passageCount: number): void {
  const waiting = timers(handle.instance);
  const key = JSON.stringify([handle.userId, shelf.name]);
  const isUrgent = passageCount >= fewChanges;
  if (waiting.has(key) && !isUrgent) return;
  clearTimeout(waiting.get(key));
  const run = (): void => {
    waiting.delete(key);
    catchUp(handle, shelf, handle.closing).catch(() => {});
  };
  const timer = setTimeout(run, isUrgent ? 0 : gatherMilliseconds);
  waiting.set(key, timer);
  // A script that has finished does not wait for a few changes.
  if (!isUrgent) (timer as { unref?: () => void }).unref?.();
}
