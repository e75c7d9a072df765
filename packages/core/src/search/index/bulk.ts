// A commit of many rows, such as an import, starts the indexing itself, so that the next search need not wait for it.
import { untilAborted } from "../../common/until-aborted.ts";
import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import type { Write } from "../../storage/contract.ts";
import type { Source } from "../source.ts";
import { catchUp } from "./catch-up.ts";
import { tailBudget } from "./changes.ts";
import { type Shelf, toShelf } from "./shelf.ts";

/** An import of several commits is left to finish first. */
const quietMilliseconds = 1000;

/** The shelves that wait to be indexed, by user and name, and how many commits have added to them. */
const waiting = perInstance(() => ({ shelves: new Map<string, [Handle, Shelf]>(), commits: 0 }));

/** The shelves of the rows that the operations put, if those are more than a search ranks as it reads them. */
function findBulkShelves(sources: readonly Source[], operations: readonly Write[]): Shelf[] {
  const shelves = new Map<string, Shelf>();
  let rows = 0;
  let size = 0;
  for (const write of operations) {
    for (const source of sources) {
      if (write.op !== "put" || write.table !== source.table) continue;
      for (const row of write.rows) {
        if ((row.type ?? source.type) !== source.type) continue;
        const shelf = toShelf(source, String(row.scope));
        shelves.set(shelf.name, shelf);
        rows++;
        size += Number(row.size ?? String(row.text).length);
      }
    }
  }
  // One long document is no sign of an import, and an app that only edits should not pay for an index.
  return rows >= tailBudget.rows || (rows > 1 && size >= tailBudget.characters) ? [...shelves.values()] : [];
}

async function pauseUnlessClosing({ closing }: Handle): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const pause = new Promise((resolve) => {
    timer = setTimeout(resolve, quietMilliseconds);
  });
  // A signal of its own, since Node warns of many listeners on one.
  await untilAborted(pause, AbortSignal.any([closing])).catch(() => clearTimeout(timer));
}

/** Call it after each commit, and keep the storage open until it resolves. What fails is left to a later search. */
export async function indexAfterBulkWrite(
  handle: Handle,
  sources: readonly Source[],
  operations: readonly Write[],
): Promise<void> {
  const found = findBulkShelves(sources, operations);
  if (found.length === 0) return;
  const wait = waiting(handle.instance);
  for (const shelf of found) wait.shelves.set(`${handle.userId}\0${shelf.name}`, [handle, shelf]);
  const commit = ++wait.commits;
  await pauseUnlessClosing(handle);
  if (commit !== wait.commits) return;
  const due = [...wait.shelves.values()];
  wait.shelves.clear();
  for (const [writer, shelf] of due) await catchUp(writer, shelf).catch(() => {});
}
