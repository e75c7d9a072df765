// Every search by meaning scans all of a shelf's sketches, and few of them change between two searches.
import { perInstance } from "../../kernel/instance.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { viewBytes } from "../index/pages.ts";
import type { ShelfState } from "../index/shelf.ts";
import { parseStamps } from "./store.ts";

const pagesPerRead = 256;
const mostBytes = 32 * 1024 * 1024;
/** What an entry costs beyond its bytes. */
const entryBytes = 256;

/** Holds pages, each with the stamp that it had. The first to be read is the first to go. */
class SketchCache {
  readonly #pages = new Map<string, { stamp: number; sketches: DataView }>();
  #bytes = 0;

  get(key: string, stamp: number): DataView | undefined {
    const entry = this.#pages.get(key);
    return entry?.stamp === stamp ? entry.sketches : undefined;
  }

  put(key: string, stamp: number, sketches: DataView): DataView {
    this.#drop(key);
    this.#pages.set(key, { stamp, sketches });
    this.#bytes += sketches.byteLength + entryBytes;
    for (const oldest of this.#pages.keys()) {
      if (this.#bytes <= mostBytes) break;
      this.#drop(oldest);
    }
    return sketches;
  }

  #drop(key: string): void {
    const entry = this.#pages.get(key);
    if (entry) this.#bytes -= entry.sketches.byteLength + entryBytes;
    this.#pages.delete(key);
  }
}

const caches = perInstance(() => new SketchCache());

/** A shelf's pages of one model's sketches, some at a time. Only those that are new to this instance are read. */
export async function* readSketches(
  snapshot: Snapshot,
  state: ShelfState,
  model: number,
): AsyncIterable<DataView[]> {
  const { shelf } = state;
  const cache = caches(snapshot.instance);
  const pages = parseStamps(state).flatMap((stamp, page) =>
    stamp === null ? [] : { page, stamp, key: `${page} ${model} ${snapshot.userId}\0${shelf}` },
  );
  for (let start = 0; start < pages.length; start += pagesPerRead) {
    const some = pages.slice(start, start + pagesPerRead);
    const known = some.map(({ key, stamp }) => cache.get(key, stamp));
    const keys = some.filter((_, index) => !known[index]).map(({ page }) => [shelf, page, model]);
    const [rows] = keys.length > 0 ? await snapshot.read([{ table: "searchSketches", keys }]) : [[]];
    const read = new Map(rows.map(({ page, sketches }) => [page, sketches]));
    yield some.map(
      ({ page, stamp, key }, index) =>
        known[index] ?? cache.put(key, stamp, viewBytes(read.get(page) ?? new Uint8Array())),
    );
  }
}
