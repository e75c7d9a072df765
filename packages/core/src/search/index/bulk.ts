// Once a user has added more than a search ranks as it reads, in one commit or in many, the indexing starts by itself,
// so that the next search need not wait for it. It calls no embedder.
import { untilAborted } from "../../common/until-aborted.ts";
import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import type { Write } from "../../storage/contract.ts";
import type { Source } from "../source.ts";
import { indexInBatches } from "./catch-up.ts";
import { tailBudget } from "./changes.ts";
import { type Shelf, toShelf } from "./shelf.ts";

/** An import is left to finish: the indexing starts after this many pauses in a row in which the user commits nothing. */
const quietPauses = 4;
const pauseMilliseconds = 250;
/** It starts after this long in any case, since a team may never rest. */
const longestWaitMilliseconds = 30_000;
/** About ten times what a batch takes. */
const restMilliseconds = 2000;
/** An instance counts for this many users, those who wrote last. */
const mostUsers = 10_000;

/** What one user has added through this instance since the indexing last started by itself. */
interface Additions {
  shelves: Map<string, Shelf>;
  rows: number;
  size: number;
  pausesSinceCommit: number;
  /** Until then a call is waiting to index them. It is a time, since Workers drop that call with its request. */
  awaitedUntil: number;
}

const additionsByUser = perInstance(() => new Map<string, Additions>());

/** An edit puts no row, so an app that only edits does not pay for an index. */
function countRows(added: Additions, sources: readonly Source[], operations: readonly Write[]): void {
  for (const write of operations) {
    for (const source of sources) {
      if (write.op !== "put" || write.table !== source.table) continue;
      for (const row of write.rows) {
        if ((row.type ?? source.type) !== source.type) continue;
        const shelf = toShelf(source, String(row.scope));
        added.shelves.set(shelf.name, shelf);
        added.rows++;
        added.size += Number(row.size ?? String(row.text).length);
      }
    }
  }
}

/** Ends at once when the instance closes. */
async function pause(milliseconds: number, closing: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const passed = new Promise((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  // A signal of its own, since Node warns of many listeners on one.
  await untilAborted(passed, AbortSignal.any([closing])).catch(() => clearTimeout(timer));
}

async function waitForQuiet(added: Additions, closing: AbortSignal): Promise<void> {
  const deadline = Date.now() + longestWaitMilliseconds;
  added.awaitedUntil = deadline;
  while (added.pausesSinceCommit++ < quietPauses && Date.now() < deadline && !closing.aborted)
    await pause(pauseMilliseconds, closing);
}

/** Nobody is waiting for this work, so it rests after each batch that has held up a call. */
async function indexBesideCalls(handle: Handle, shelf: Shelf): Promise<void> {
  let calls = handle.countCalls();
  for await (const _ of indexInBatches(handle, shelf)) {
    if (handle.countCalls() > calls) await pause(restMilliseconds, handle.closing);
    calls = handle.countCalls();
  }
}

/** Call it after each commit, and keep the storage open until it resolves. What fails is left to a later search. */
export async function indexAfterBulkWrite(
  handle: Handle,
  sources: readonly Source[],
  operations: readonly Write[],
): Promise<void> {
  const { userId } = handle;
  const byUser = additionsByUser(handle.instance);
  const added = byUser.get(userId) ?? {
    shelves: new Map(),
    rows: 0,
    size: 0,
    pausesSinceCommit: 0,
    awaitedUntil: 0,
  };
  added.pausesSinceCommit = 0;
  countRows(added, sources, operations);
  if (added.rows === 0) return;
  byUser.delete(userId);
  byUser.set(userId, added);
  if (byUser.size > mostUsers) byUser.delete(byUser.keys().next().value as string);

  const isBulk = added.rows >= tailBudget.rows || added.size >= tailBudget.characters;
  if (!isBulk || Date.now() < added.awaitedUntil) return;
  await waitForQuiet(added, handle.closing);
  if (byUser.get(userId) === added) byUser.delete(userId);
  for (const shelf of added.shelves.values()) await indexBesideCalls(handle, shelf).catch(() => {});
}
