import type { DocumentType } from "../../api/values.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import type { Candidate, Reading } from "../index/lexical.ts";
import { writePages } from "../index/rows.ts";
import { bestOf } from "../rank/scores.ts";
import { comparerTo, encodeVector, rewriteVectors, vectorsPerPage } from "./packing.ts";

/** A vector, and a hash of the model that made it. Only one model's vectors compare. */
export interface Embedding {
  model: number;
  vector: number[];
}

/** A scan holds this many pages in memory at once. */
const pagesPerRead = 256;

const pageOf = (slot: number): number => Math.floor(slot / vectorsPerPage);

/** Drops the vectors of `slots`, whichever model made them, and stores `added`, which are among those slots. */
export async function replaceVectors(
  transaction: Transaction,
  type: string,
  slots: ReadonlySet<number>,
  added: readonly (Embedding & { slot: number })[] = [],
): Promise<void> {
  if (slots.size === 0) return;
  const keys = Array.from(new Set(Array.from(slots, pageOf)), (page) => [type, page]);
  const stored = await transaction.rows({ table: "searchVectors", keys });
  const pages = new Map<string, { row: Row<"searchVectors">; records: Uint8Array[] }>(
    stored.map((row) => [`${row.page} ${row.model}`, { row, records: [] }]),
  );
  for (const { slot, model, vector } of added) {
    const row = { type, page: pageOf(slot), model, dimensions: vector.length, entries: new Uint8Array() };
    const page = pages.get(`${row.page} ${model}`) ?? { row, records: [] };
    page.records.push(encodeVector(slot, vector));
    pages.set(`${row.page} ${model}`, page);
  }
  const rewritten = Array.from(pages.values(), ({ row, records }) => ({
    ...row,
    entries: rewriteVectors(row.entries, row.dimensions, slots, records),
  }));
  writePages(transaction, "searchVectors", rewritten);
}

async function nearestOf(
  snapshot: Snapshot,
  type: DocumentType,
  nextSlot: number,
  query: Embedding,
  limit: number,
): Promise<Candidate[]> {
  const cosines = new Float64Array(nextSlot);
  const compare = comparerTo(query.vector, cosines);
  for (let from = 0; from * vectorsPerPage < nextSlot; from += pagesPerRead) {
    const pages = await snapshot.rows({
      table: "searchVectors",
      prefix: [type],
      from,
      to: from + pagesPerRead - 1,
    });
    for (const page of pages) if (page.model === query.model) compare(page.entries);
  }
  return bestOf([...cosines.keys()], (slot) => cosines[slot] as number, limit).map((best) => ({
    type,
    ...best,
  }));
}

/** The passages nearest in meaning, best first. It compares every vector. */
export async function rankByMeaning(
  snapshot: Snapshot,
  { shelves }: Reading,
  query: Embedding,
  limit: number,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const [type, { nextSlot }] of shelves)
    candidates.push(...(await nearestOf(snapshot, type, nextSlot, query, limit)));
  return candidates.sort((a, b) => b.score - a.score).slice(0, limit);
}
