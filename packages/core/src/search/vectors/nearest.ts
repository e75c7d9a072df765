import { splitIntoBatches } from "../../common/batches.ts";
import { pace } from "../../common/pace.ts";
import type { Handle } from "../../kernel/handle.ts";
import { type Snapshot, storageFailure } from "../../kernel/transaction.ts";
import { viewBytes } from "../index/pages.ts";
import type { ShelfState } from "../index/shelf.ts";
import { type Corpus, takeBest } from "../rank/corpus.ts";
import { readCached } from "./cache.ts";
import { cosineWith, quantize, sketchScanner } from "./sketch.ts";
import { type Embedding, parseStamps } from "./store.ts";

/** A scan reads this many pages at once. */
const pagesPerRead = 256;
/** Sketches only estimate, so this many more slots are given than are wanted. */
const spareSlots = 96;
/** The cosines of this many passages, spread over the shelf, tell what a cosine of no meaning is. */
const sampleSize = 32;

/** Slots among which the `limit` nearest likely are. A database that can rank vectors does, unless `admits` narrows them. */
export async function findNearest(
  handle: Handle,
  snapshot: Snapshot,
  state: ShelfState,
  { model, vector }: Embedding,
  limit: number,
  admits: Corpus["admits"],
): Promise<number[]> {
  const { shelf, nextSlot } = state;
  if (nextSlot === 0) return [];
  if (!admits && nextSlot > limit + spareSlots) {
    const range = {
      table: "searchVectors",
      prefix: [shelf],
      where: { model },
      columns: ["slot"],
      limit,
    } as const;
    const rows = await handle.storage.nearest?.(handle.userId, range, quantize(vector)).catch(storageFailure);
    if (rows) return rows.map(({ slot }) => Number(slot));
  }
  const scan = sketchScanner(vector);
  const estimates = new Float32Array(nextSlot);
  const slots: number[] = [];
  for (const pages of splitIntoBatches([...parseStamps(state).keys()], pagesPerRead)) {
    const found = await readCached(snapshot, state, model, "searchSketches", pages);
    for (const sketches of found.values()) {
      scan(viewBytes(sketches), (slot, group, estimate) => {
        if (slot >= nextSlot || (admits && !admits(slot, group))) return;
        estimates[slot] = estimate;
        slots.push(slot);
      });
    }
    await pace();
  }
  // An estimate may be below zero, and is never below -2.
  return takeBest(slots, (slot) => (estimates[slot] as number) + 2, limit + spareSlots).map(
    ({ slot }) => slot,
  );
}

export interface Cosines {
  bySlot: Map<number, number>;
  /** Those of some passages that were taken without regard to the query. */
  sample: number[];
}

/** One round trip at most. A slot with no vector of the query's model is left out. */
export async function readCosines(
  snapshot: Snapshot,
  state: ShelfState,
  { model, vector }: Embedding,
  slots: readonly number[],
): Promise<Cosines> {
  const sampled = new Set(
    Array.from({ length: sampleSize }, (_, index) => Math.floor((index * state.nextSlot) / sampleSize)),
  );
  const vectors = await readCached(snapshot, state, model, "searchVectors", new Set([...slots, ...sampled]));
  const cosine = cosineWith(vector);
  const bySlot = new Map<number, number>();
  for (const [slot, stored] of vectors) if (stored.length > 0) bySlot.set(slot, cosine(stored));
  return { bySlot, sample: [...sampled].flatMap((slot) => bySlot.get(slot) ?? []) };
}
