// Searches by meaning read the same sketches and many of the same vectors, so an instance keeps them. The shelf's
// state, which each search reads, tells which of them have changed.
import { perInstance } from "../../kernel/instance.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import type { ShelfState } from "../index/shelf.ts";
import { parseStamps, sketchPage } from "./store.ts";

const mostBytes = 32 * 1024 * 1024;
/** What an array costs beyond its bytes. */
const arrayBytes = 256;
const nothing = new Uint8Array();
/** Stands for a page's sketches among its slots. */
const sketchesKey = -1;

/** What has been read of one page while it had `stamp`: its sketches, and vectors by slot. */
interface CachedPage {
  stamp: number;
  known: Map<number, Uint8Array>;
}

/** `size` counts all that was put in since the cache was last emptied. */
const caches = perInstance(() => ({ shelves: new Map<string, CachedPage[]>(), size: 0 }));

/** Reads pages of sketches, or the vectors of slots, in one round trip at most. What the model has not made is empty or left out. */
export async function readCached(
  snapshot: Snapshot,
  state: ShelfState,
  model: number,
  table: "searchSketches" | "searchVectors",
  numbers: Iterable<number>,
): Promise<Map<number, Uint8Array>> {
  const cache = caches(snapshot.instance);
  if (cache.size > mostBytes) Object.assign(cache, { shelves: new Map(), size: 0 });
  const name = `${model} ${snapshot.userId}\0${state.shelf}`;
  const pages = cache.shelves.get(name) ?? [];
  const stamps = parseStamps(state);
  const found = new Map<number, Uint8Array>();
  const unknown: [number: number, page: CachedPage, key: number][] = [];
  for (const number of numbers) {
    const [index, key] = table === "searchVectors" ? [sketchPage(number), number] : [number, sketchesKey];
    const stamp = stamps[index];
    if (!stamp) continue;
    if (pages[index]?.stamp !== stamp) pages[index] = { stamp, known: new Map() };
    const page = pages[index] as CachedPage;
    const known = page.known.get(key);
    found.set(number, known ?? nothing);
    if (!known) unknown.push([number, page, key]);
  }
  if (unknown.length === 0) return found;

  cache.shelves.set(name, pages);
  const [rows] = await snapshot.read([{ table, keys: unknown.map(([number]) => [state.shelf, number]) }]);
  for (const row of rows as (Row<"searchVectors"> | Row<"searchSketches">)[]) {
    if (row.model !== model) continue;
    if ("slot" in row) found.set(row.slot, row.vector);
    else found.set(row.page, row.sketches);
  }
  for (const [number, page, key] of unknown) {
    const bytes = found.get(number) ?? nothing;
    page.known.set(key, bytes);
    cache.size += bytes.length + arrayBytes;
  }
  return found;
}
