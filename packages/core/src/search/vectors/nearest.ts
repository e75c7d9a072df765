import { pace } from "../../common/pace.ts";
import type { Handle } from "../../kernel/handle.ts";
import { type Snapshot, storageFailure } from "../../kernel/transaction.ts";
import type { ShelfState } from "../index/shelf.ts";
import { type Corpus, takeBest } from "../rank/corpus.ts";
import { cosineWith, quantize, sketchScanner } from "./sketch.ts";
import { readSketches } from "./sketch-cache.ts";
import type { Embedding } from "./store.ts";

/** The cosines of this many passages, spread over the shelf, tell what a cosine of no meaning is. */
const sampleSize = 32;

/** The slots that are likely the nearest. A database that can rank vectors does, unless `admits` narrows them. */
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
  if (!admits && nextSlot > limit) {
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
  for await (const pages of readSketches(snapshot, state, model)) {
    for (const page of pages) {
      scan(page, (slot, group, estimate) => {
        if (slot >= nextSlot || (admits && !admits(slot, group))) return;
        estimates[slot] = estimate;
        slots.push(slot);
      });
    }
    await pace();
  }
  // An estimate may be below zero, and is never below -2.
  return takeBest(slots, (slot) => (estimates[slot] as number) + 2, limit).map(({ slot }) => slot);
}

export interface Cosines {
  bySlot: Map<number, number>;
  /** Those of some passages that were taken without regard to the query. */
  sample: number[];
}

/** One round trip. A slot with no vector of the query's model is left out. */
export async function readCosines(
  snapshot: Snapshot,
  { shelf, nextSlot }: ShelfState,
  { model, vector }: Embedding,
  slots: readonly number[],
): Promise<Cosines> {
  const sampled = new Set(
    Array.from({ length: sampleSize }, (_, index) => Math.floor((index * nextSlot) / sampleSize)),
  );
  const keys = Array.from(new Set([...slots, ...sampled]), (slot) => [shelf, slot]);
  const [rows] = await snapshot.read([
    { table: "searchVectors", keys, columns: ["slot", "model", "vector"] },
  ]);
  const cosine = cosineWith(vector);
  const bySlot = new Map(
    rows.filter((row) => row.model === model).map((row) => [row.slot, cosine(row.vector)]),
  );
  return { bySlot, sample: [...sampled].flatMap((slot) => bySlot.get(slot) ?? []) };
}
