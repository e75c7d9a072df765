import { groupBy } from "../common/group-by.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { type Filter, filterFor, passes } from "./filter.ts";
import { catchUp, catchUpSoon } from "./index/catch-up.ts";
import { notesReader, type Shelf, visibleShelves } from "./index/shelf.ts";
import { ShelfView } from "./index/view.ts";
import type { RankedRow } from "./ranking.ts";
import type { Location, Notes, Source } from "./source.ts";

/** The headings above a document's hit come from the index's notes. Gives those that the index lacks. */
async function readNewerNotes(handle: Handle, snapshot: Snapshot, shelf: Shelf): Promise<Notes | undefined> {
  const view = await ShelfView.read(snapshot, shelf, []);
  if (view.needsTail) await view.readTail(snapshot);
  if (view.needsTail) await catchUp(handle, shelf);
  else if (view.isBehind) catchUpSoon(handle, shelf, view.tailSize);
  return view.notes;
}

/** One page of the places that hold `text`, and the number of them all. */
export function findExact(
  handle: Handle,
  sources: readonly Source[],
  text: string,
  filter: Filter,
  { offset, limit }: { offset: number; limit: number },
): Promise<{ rows: RankedRow<unknown>[]; total: number }> {
  return handle.read(async (snapshot) => {
    const page: { shelf: Shelf; location: Location }[] = [];
    let total = 0;
    for (const shelf of sources.flatMap((source) => visibleShelves(handle, source))) {
      const own = filterFor(shelf.source, filter);
      for await (const locations of shelf.source.scan(snapshot, shelf.scope, text, (facets) =>
        passes(own, facets),
      )) {
        const start = Math.max(offset - total, 0);
        for (const location of locations.slice(start, start + limit - page.length))
          page.push({ shelf, location });
        total += locations.length;
      }
    }
    const loads = Array.from(
      groupBy(page, ({ shelf }) => shelf),
      async ([shelf, list]) => {
        const { source, scope } = shelf;
        const newer = source.type === "document" ? await readNewerNotes(handle, snapshot, shelf) : undefined;
        const options = { scope, isShown: true, readNotes: notesReader(snapshot, shelf.name, newer) };
        const found = await source.load(
          snapshot,
          list.map(({ location }) => location),
          options,
        );
        return found.flatMap((item) => (item ? { ...item, source, score: 1 } : []));
      },
    );
    return { rows: (await Promise.all(loads)).flat(), total };
  });
}
