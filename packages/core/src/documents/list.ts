import type { ListInput } from "../api/documents.ts";
import { compareByCodePoint } from "../common/code-point-order.ts";
import { noScope, visibleScopes } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { type ListPart, readListPage } from "../kernel/lists.ts";
import type { Paging } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { lineBreak } from "../markdown/whitespace.ts";
import { containsPattern } from "../storage/contains.ts";
import { findLines } from "./body/find-lines.ts";
import { hasTag, type PartitionSelection, partitionTally, toPartition } from "./partitions.ts";
import { type InfoRow, infoColumns, infoRows } from "./rows.ts";

const listedColumns = ["id", "seq", "ordinal", "scope", "type", "deleted", "tags", "title", "size"] as const;

type Listed = Pick<InfoRow, (typeof listedColumns)[number]>;
type Ranked = Pick<InfoRow, "id" | "seq" | "ordinal">;

/** Past these, a scan inside the storage costs less than fetching rows by their ids. */
const mostFetchedBytes = 512 * 1024;
const mostFetchedRows = 2000;

export function lastChangedFirst(a: Ranked, b: Ranked): number {
  return b.seq - a.seq || b.ordinal - a.ordinal || compareByCodePoint(b.id, a.id);
}

function isInSubtree({ subtree }: PartitionSelection, row: Pick<Listed, "id" | "type">): boolean {
  return !subtree || row.type === "memory" || subtree.has(row.id);
}

/** Those of the documents that are in the partitions and in the subtree. */
async function lookUp(
  snapshot: Snapshot,
  selection: PartitionSelection,
  ids: Iterable<string>,
): Promise<Listed[]> {
  const keys = Array.from(ids, (id) => [id]);
  if (keys.length === 0) return [];
  const [rows] = await snapshot.read([{ table: "documents", keys, columns: listedColumns }]);
  const isInPartitions = (row: Listed): boolean =>
    selection.partitions.some(
      ({ prefix: [scope, type, deleted] }) =>
        row.scope === scope && row.type === type && row.deleted === deleted,
    );
  return rows.filter((row) => isInPartitions(row) && isInSubtree(selection, row));
}

/** The ids of the documents and memories whose body holds the text. With `among`, others may be left out. */
async function findInBodies(snapshot: Snapshot, text: string, among?: Listed[]): Promise<Set<string>> {
  if (lineBreak.test(text)) {
    const wanted = among && new Set(among.map(({ id }) => id));
    const choose = (ids: string[]): string[] => ids.filter((id) => wanted?.has(id) ?? true);
    const found = new Set<string>();
    for await (const { chunk } of findLines(snapshot, text, choose)) found.add(chunk.documentId);
    return found;
  }
  if (
    !among ||
    among.length > mostFetchedRows ||
    among.reduce((sum, row) => sum + row.size, 0) > mostFetchedBytes
  ) {
    const [found] = await snapshot.read([
      { table: "chunks", prefix: [], contains: { column: "text", text }, columns: ["documentId"] },
    ]);
    return new Set(found.map((chunk) => chunk.documentId));
  }
  const keys = among.map(({ id }) => [id]);
  const [chunks] = await snapshot.read([{ table: "chunks", keys, columns: ["documentId", "text"] }]);
  const pattern = containsPattern(text);
  return new Set(chunks.filter((chunk) => pattern.test(chunk.text)).map((chunk) => chunk.documentId));
}

/** A keyword has no index. With nothing else to narrow the list, all text is scanned. */
async function scanForKeyword(
  snapshot: Snapshot,
  { partitions }: PartitionSelection,
  text: string,
): Promise<Ranked[]> {
  const readPartitions = async (column?: string): Promise<Ranked[]> => {
    const narrowing = {
      columns: ["id", "seq", "ordinal"],
      contains: column ? { column, text } : undefined,
    } as const;
    return (await snapshot.read(partitions.map((partition) => ({ ...partition, ...narrowing })))).flat();
  };
  const readByBody = async (): Promise<Ranked[]> => {
    if (partitions.every(({ prefix }) => prefix[1] === "memory")) return readPartitions("text");
    const ids = await findInBodies(snapshot, text);
    if (ids.size <= mostFetchedRows) return lookUp(snapshot, { partitions }, ids);
    return (await readPartitions()).filter(({ id }) => ids.has(id));
  };
  const found = await Promise.all([readPartitions("title"), readByBody()]);
  return [...new Map(found.flat().map((row) => [row.id, row])).values()];
}

/** All of a narrowed selection. It starts from the tag's documents, or else the subtree's, or else the keyword's. */
async function readSelected(snapshot: Snapshot, selection: PartitionSelection): Promise<Ranked[]> {
  const { keyword, tag, subtree } = selection;
  const [tagged] = tag
    ? await snapshot.read([{ table: "tags", prefix: [tag], columns: ["documentId"] }])
    : [];
  const ids = tagged?.map((row) => row.documentId) ?? subtree;
  if (!ids) return scanForKeyword(snapshot, selection, keyword ?? "");
  const rows = await lookUp(snapshot, selection, ids);
  if (!keyword) return rows;
  const [inBodies, pattern] = [await findInBodies(snapshot, keyword, rows), containsPattern(keyword)];
  return rows.filter((row) => inBodies.has(row.id) || pattern.test(row.title));
}

function toListPart(
  snapshot: Snapshot,
  selection: PartitionSelection,
  columns: readonly string[],
): ListPart<Ranked> {
  const { partitions, keyword, tag, subtree } = selection;
  const ranges = partitions.map((partition) => ({ ...partition, columns }));
  const readAll = (): Promise<Ranked[]> => readSelected(snapshot, selection);
  if (keyword) return { ranges, filter: { readAll } };
  const keeps = (row: Listed): boolean => isInSubtree(selection, row) && (!tag || hasTag(row.tags, tag));
  return {
    ranges,
    filter: tag || subtree ? { readAll, keeps } : undefined,
    tally: partitionTally(snapshot, selection),
  };
}

/** A page of rows, last changed first. */
export async function listRows(
  handle: Handle,
  snapshot: Snapshot,
  input: ListInput,
  paging: Paging,
): Promise<{ rows: InfoRow[]; total: number }> {
  const { type, tag } = input;
  const [keyword, deleted] = [input.keyword?.trim(), Number(input.deleted === true)];
  const documents = type === "memory" ? [] : [toPartition(noScope, "document", deleted)];
  const memories =
    type === "document" ? [] : visibleScopes(snapshot).map((scope) => toPartition(scope, "memory", deleted));
  const subtree = type === "memory" ? undefined : await snapshot.subtree();
  const selections: PartitionSelection[] =
    subtree && !tag
      ? [
          { partitions: documents, keyword, subtree },
          { partitions: memories, keyword },
        ]
      : [{ partitions: [...documents, ...memories], keyword, tag, subtree }];
  // Whole rows save a round trip, unless most of those that are read are not for this page.
  const readsWholeRows = !keyword && !tag && !subtree && (paging.offset === 0 || type === "document");
  const columns = readsWholeRows ? infoColumns : listedColumns;
  const parts = selections.map((selection) => toListPart(snapshot, selection, columns));
  const { rows, total } = await readListPage<Ranked>(
    handle,
    snapshot,
    { parts, newestFirst: lastChangedFirst },
    paging,
  );
  const ids = rows.map((row) => row.id);
  return { rows: readsWholeRows ? (rows as InfoRow[]) : await infoRows(snapshot, ids), total };
}
