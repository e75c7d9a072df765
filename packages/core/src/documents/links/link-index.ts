// The link index says which documents answer to a name, and which link to it. A write does no work for it: the next
// question about links first brings it up to date.

import { splitIntoBatches } from "../../common/batches.ts";
import { digestText } from "../../common/hash.ts";
import { pace } from "../../common/pace.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import type { Block } from "../../markdown/block.ts";
import { findLinks, type SourceLink } from "../../markdown/links.ts";
import type { Row } from "../../storage/tables.ts";
import { decodeChunk } from "../body/chunk.ts";
import { joinSegments } from "../body/segments.ts";
import { liveDocuments } from "../partitions.ts";
import { groupChunks } from "../rows.ts";
import { noteColumns } from "./note-loader.ts";
import { type LinkTarget, listNames, listTargetNames, toNote } from "./paths.ts";

/** What a document has to do with a name. */
export type Relation = "named" | "links";

const bytesPerCommit = 1024 * 1024;
/** What a document counts as beside its text. */
const bytesPerRow = 2048;

/** A link, and the block that holds it. */
export interface FoundLink {
  block: Block;
  link: SourceLink;
}

export function toTarget({ block, link: { kind, target, start } }: FoundLink): LinkTarget {
  const opening = block.source.slice(Math.max(0, start - 10), start).trimEnd();
  return { isWikilink: kind === "wikilink" || (kind === "embed" && opening.endsWith("[[")), text: target };
}

/** The links of each of the documents, in order, each with its block. */
export async function readLinks(
  snapshot: Snapshot,
  ids: readonly string[],
): Promise<Map<string, FoundLink[]>> {
  const found = new Map(ids.map((id): [string, FoundLink[]] => [id, []]));
  if (ids.length === 0) return found;
  const [chunks] = await snapshot.read([{ table: "chunks", keys: Array.from(found.keys(), (id) => [id]) }]);
  for (const [id, own] of groupChunks(chunks)) {
    if (!own.some(({ text }) => text.includes("]"))) continue;
    for (const block of joinSegments(own.flatMap(decodeChunk))) {
      for (const link of findLinks(block)) found.get(id)?.push({ block, link });
      await pace();
    }
  }
  return found;
}

/** The ids of the documents in the handle's subtree, deleted ones too, that have this to do with any of the names. */
export async function lookUpNames(
  snapshot: Snapshot,
  relation: Relation,
  names: Iterable<string>,
): Promise<string[]> {
  const keys = [...new Set(Array.from(names, digestText))].map((name) => [name, relation]);
  if (keys.length === 0) return [];
  const [rows] = await snapshot.read([{ table: "linkNames", keys, columns: ["documentId"] }]);
  const subtree = await snapshot.subtree();
  return [...new Set(rows.map((row) => row.documentId))].filter((id) => subtree?.has(id) ?? true);
}

export async function removeFromLinkIndex(transaction: Transaction, ids: readonly string[]): Promise<void> {
  const [old, [state]] = await transaction.read([
    { table: "linkNames", index: "document", keys: ids.map((id) => [id]) },
    { table: "linkState", prefix: [] },
  ]);
  const where = state && { revision: state.revision };
  transaction.restsOn({ range: { table: "linkState", prefix: [], where }, exists: state !== undefined });
  transaction.delete(
    "linkNames",
    old.map(({ name, relation, documentId }) => [name, relation, documentId]),
  );
}

async function indexDocuments(transaction: Transaction, ids: readonly string[], upTo: number): Promise<void> {
  const [[rows, [state]], links] = await Promise.all([
    transaction.read([
      { table: "documents", keys: ids.map((id) => [id]), columns: noteColumns },
      { table: "linkState", prefix: [] },
    ]),
    readLinks(transaction, ids),
    removeFromLinkIndex(transaction, ids),
  ]);
  const entries = (documentId: string, relation: Relation, names: string[]): Row<"linkNames">[] =>
    Array.from(new Set(names.map(digestText)), (name) => ({ name, relation, documentId }));
  const linked = (id: string): string[] =>
    links.get(id)?.flatMap((found) => listTargetNames(toTarget(found))) ?? [];
  transaction.kind = "derived";
  transaction.put(
    "linkNames",
    rows.flatMap((row) => [
      ...entries(row.id, "named", listNames(toNote(row))),
      ...entries(row.id, "links", linked(row.id)),
    ]),
  );
  transaction.put("linkState", [
    { id: 0, seq: Math.max(state?.seq ?? 0, upTo), revision: (state?.revision ?? 0) + 1 },
  ]);
}

/** Indexes the documents that have changed since the last call, from any process. */
export async function catchUpLinks(handle: Handle): Promise<void> {
  const { changed, seq } = await handle.read(async (snapshot) => {
    const [[state], [newest]] = await snapshot.read([
      { table: "linkState", prefix: [] },
      { ...liveDocuments, reverse: true, limit: 1, columns: ["seq"] },
    ]);
    const from = (state?.seq ?? 0) + 1;
    const isBehind = newest !== undefined && newest.seq >= from;
    const [rows] = isBehind
      ? await snapshot.read([{ ...liveDocuments, from, columns: ["id", "size"] }])
      : [[]];
    return { changed: rows, seq: snapshot.seq ?? 0 };
  });
  const batches = splitIntoBatches(changed, bytesPerCommit, ({ size }) => size + bytesPerRow);
  for (const batch of batches) {
    const ids = batch.map((row) => row.id);
    await handle.write(
      (transaction) => indexDocuments(transaction, ids, batch === batches.at(-1) ? seq : 0),
      { queue: "links" },
    );
  }
}
