import { groupBy } from "../../group-by.ts";
import type { Transaction } from "../../kernel/transaction.ts";
import type { Key } from "../../storage/contract.ts";
import { memoryEntry, sourceColumns } from "./entries.ts";
import { Outline } from "./outline.ts";
import { chunksByDocument, stateOf, textOf } from "./rows.ts";
import { IndexUpdate } from "./update.ts";

/** The changes to write, and how many of the documents they finish. */
export interface Batch {
  update: IndexUpdate;
  done: number;
}

/** Brings the first of `ids` up to date, as many as hold about `budget` characters of changed text. */
export type Indexer = (transaction: Transaction, ids: readonly string[], budget: number) => Promise<Batch>;

/** The leading items whose costs fit `budget`, and at least one. */
function within<Item>(items: readonly Item[], budget: number, costOf: (item: Item) => number): Item[] {
  let spent = 0;
  return items.filter((item, index) => {
    spent += costOf(item);
    return index === 0 || spent <= budget;
  });
}

export const indexMemories: Indexer = async (transaction, ids, budget) => {
  const [states, found] = await transaction.read([
    { table: "searchState", prefix: [] },
    {
      table: "documents",
      keys: ids.map((id) => [id]),
      columns: [...sourceColumns, "type", "deleted", "size"],
    },
  ]);
  const shown = found.filter(
    (row) =>
      row.type === "memory" && !row.deleted && (row.expiresAt === null || row.expiresAt > transaction.now),
  );
  const sources = new Map(shown.map((row) => [row.id, row]));
  const taken = within(ids, budget, (id) => sources.get(id)?.size ?? 0);
  const [passages, chunks] = await transaction.read([
    { table: "searchPassages", index: "document", keys: taken.map((id) => [id]) },
    { table: "chunks", keys: taken.filter((id) => sources.has(id)).map((id) => [id]) },
  ]);

  const stored = groupBy(
    passages.filter((row) => row.type === "memory"),
    (row) => row.documentId,
  );
  const bodies = chunksByDocument(chunks);
  const update = new IndexUpdate(stateOf(states, "memory"));
  for (const id of taken) {
    const source = sources.get(id);
    update.replace(stored.get(id) ?? [], source ? [memoryEntry(source, textOf(bodies.get(id)))] : []);
  }
  return { update, done: taken.length };
};

export const indexDocuments: Indexer = async (transaction, ids, budget) => {
  const keys = ids.map((id) => [id]);
  const [states, found, storedOutlines] = await transaction.read([
    { table: "searchState", prefix: [] },
    { table: "documents", keys, columns: [...sourceColumns, "type", "deleted", "size", "layout"] },
    { table: "searchOutlines", keys },
  ]);
  const sources = new Map(found.filter((row) => row.type === "document").map((row) => [row.id, row]));
  const outlines = new Map(storedOutlines.map((row) => [row.documentId, row.chunks]));

  const live = new Map<string, Outline>();
  const deleted: Key[] = [];
  const chunkKeys: Key[] = [];
  const otherKeys: Key[] = [];
  let room = budget;
  let reached = 0;
  for (const id of ids) {
    if (room <= 0) break;
    reached++;
    const source = sources.get(id);
    if (!source || (source.deleted && !outlines.has(id))) continue;
    if (source.deleted) {
      deleted.push([id]);
      room -= source.size;
      continue;
    }
    const outline = new Outline(source, outlines.get(id));
    live.set(id, outline);
    for (const position of ["", ...outline.dropRemoved()]) otherKeys.push([id, position]);
    for (const { position, length } of outline.staleChunks()) {
      if (room <= 0) break;
      chunkKeys.push([id, position]);
      room -= length;
    }
  }
  const [chunks, changed, gone] = await transaction.read([
    { table: "chunks", keys: chunkKeys },
    { table: "searchPassages", index: "document", keys: [...chunkKeys, ...otherKeys] },
    { table: "searchPassages", index: "document", keys: deleted },
  ]);

  const stored = groupBy(changed, (row) => row.documentId);
  const bodies = chunksByDocument(chunks);
  const update = new IndexUpdate(stateOf(states, "document"));
  update.replace(gone, []);
  for (const [id, outline] of live) update.replace(stored.get(id) ?? [], outline.take(bodies.get(id) ?? []));
  transaction.delete("searchOutlines", deleted);
  transaction.put(
    "searchOutlines",
    Array.from(live, ([documentId, outline]) => ({ documentId, chunks: outline.encode() })),
  );
  const unfinished = ids.slice(0, reached).findIndex((id) => live.get(id)?.staleChunks().length);
  return { update, done: unfinished < 0 ? reached : unfinished };
};
