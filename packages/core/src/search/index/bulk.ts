// A commit of many rows, such as an import, starts the indexing itself, so that the next search need not wait for it.
import type { Handle } from "../../kernel/handle.ts";
import { perInstance } from "../../kernel/instance.ts";
import type { Write } from "../../storage/contract.ts";
import type { Source } from "../source.ts";
import { catchUp } from "./catch-up.ts";
import { tailBudget } from "./changes.ts";
import { type Shelf, toShelf } from "./shelf.ts";

/** An import of several commits is left to finish first. */
const quietMilliseconds = 1000;

/** The shelves that wait to be indexed, by user and name, and the function that ends the wait. */
const waiting = perInstance(() => ({
  shelves: new Map<string, [Handle, Shelf]>(),
  end: (_isDue: boolean): void => {},
}));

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

/** True after a quiet moment, or when the instance closes. False if a later commit takes the wait over. */
function waitForQuiet({ instance, closing }: Handle): Promise<boolean> {
  const wait = waiting(instance);
  wait.end(false);
  return new Promise((resolve) => {
    const start = (): void => wait.end(true);
    const timer = setTimeout(start, closing.aborted ? 0 : quietMilliseconds);
    closing.addEventListener("abort", start);
    wait.end = (isDue) => {
      clearTimeout(timer);
      closing.removeEventListener("abort", start);
      resolve(isDue);
    };
  });
}

/** Call it after each commit, and keep the storage open until it resolves. What fails is left to a later search. */
export async function indexAfterBulkWrite(
  handle: Handle,
  sources: readonly Source[],
  operations: readonly Write[],
): Promise<void> {
  const found = findBulkShelves(sources, operations);
  if (found.length === 0) return;
  const { shelves } = waiting(handle.instance);
  for (const shelf of found) shelves.set(`${handle.userId}\0${shelf.name}`, [handle, shelf]);
  if (!(await waitForQuiet(handle))) return;
  const due = [...shelves.values()];
  shelves.clear();
  for (const [writer, shelf] of due) await catchUp(writer, shelf).catch(() => {});
}
