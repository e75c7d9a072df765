import type { DocumentInfo, ListInput } from "../api/documents.ts";
import { documentType, type Page } from "../api/values.ts";
import { noScope, visibleScopes } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { type Paging, slicePage, toPage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { countShelf } from "./counts.ts";
import { findVisible, type InfoRow, infoColumns, infoRows, toInfo } from "./rows.ts";

type Ranked = Pick<InfoRow, "seq" | "ordinal">;

/** The documents of one type and scope, live or deleted, in the order of their last change. */
export interface DocumentShelf {
  table: "documents";
  index: "changes";
  prefix: [scope: string, type: string, deleted: number];
}

interface Listed {
  rows: InfoRow[];
  total: number;
}

export function lastChangedFirst(a: Ranked, b: Ranked): number {
  return b.seq - a.seq || b.ordinal - a.ordinal;
}

/** The shelves that the handle sees. */
function chooseShelves(snapshot: Snapshot, { type, deleted = false }: ListInput): DocumentShelf[] {
  return (type ? [type] : documentType.options).flatMap((name) =>
    (name === "memory" ? visibleScopes(snapshot) : [noScope]).map(
      (scope): DocumentShelf => ({
        table: "documents",
        index: "changes",
        prefix: [scope, name, Number(deleted)],
      }),
    ),
  );
}

/** Reads only as far down each shelf as the page goes. */
async function listAll(
  handle: Handle,
  snapshot: Snapshot,
  shelves: DocumentShelf[],
  paging: Paging,
): Promise<Listed> {
  const skipped = shelves.length === 1 ? paging.offset : 0;
  const offset = paging.offset - skipped;
  const window = { reverse: true, offset: skipped, limit: offset + paging.limit };
  // Whole rows save a round trip, unless most of them are for earlier pages.
  const columns = offset === 0 ? infoColumns : (["id", "seq", "ordinal"] as const);
  const [heads, tallies] = await Promise.all([
    snapshot.read(shelves.map((shelf) => ({ ...shelf, ...window, columns }))),
    snapshot.read(shelves.map(({ prefix }) => ({ table: "tallies" as const, keys: [prefix] }))),
  ]);
  const counting = shelves.map((shelf, index) => {
    const length = heads[index]?.length ?? 0;
    const hasEnded = length < window.limit && (length > 0 || skipped === 0);
    return hasEnded ? skipped + length : countShelf(handle, snapshot, shelf, tallies[index]?.[0]);
  });
  const page = slicePage((heads.flat() as InfoRow[]).sort(lastChangedFirst), { ...paging, offset });
  const [rows, counts] = await Promise.all([
    offset === 0
      ? page
      : infoRows(
          snapshot,
          page.map((row) => row.id),
        ),
    Promise.all(counting),
  ]);
  return { rows, total: counts.reduce((sum, count) => sum + count, 0) };
}

async function findIdsWithKeyword(
  snapshot: Snapshot,
  shelves: DocumentShelf[],
  text: string,
): Promise<Set<string>> {
  const contains = { column: "title", text };
  const [titled, [chunks]] = await Promise.all([
    snapshot.read(shelves.map((shelf) => ({ ...shelf, contains, columns: ["id"] as const }))),
    snapshot.read([
      { table: "chunks", prefix: [], contains: { column: "text", text }, columns: ["documentId"] },
    ]),
  ]);
  return new Set([...titled.flat().map((row) => row.id), ...chunks.map((chunk) => chunk.documentId)]);
}

/** The ids that the filters, or else the handle's subtree, narrow the list to. Some may not be visible. */
async function findCandidates(
  snapshot: Snapshot,
  shelves: DocumentShelf[],
  keyword?: string,
  tag?: string,
): Promise<string[]> {
  const withKeyword = keyword ? await findIdsWithKeyword(snapshot, shelves, keyword) : undefined;
  if (tag) {
    const [tagged] = await snapshot.read([{ table: "tags", prefix: [tag], columns: ["documentId"] }]);
    return tagged.map((row) => row.documentId).filter((id) => withKeyword?.has(id) ?? true);
  }
  if (withKeyword) return [...withKeyword];
  const ofMemories = shelves.filter(({ prefix }) => prefix[1] === "memory");
  const memories = await snapshot.read(ofMemories.map((shelf) => ({ ...shelf, columns: ["id"] as const })));
  return [...((await snapshot.subtree()) ?? []), ...memories.flat().map((row) => row.id)];
}

async function listAmong(
  snapshot: Snapshot,
  ids: string[],
  input: ListInput,
  paging: Paging,
): Promise<Listed> {
  if (ids.length === 0) return { rows: [], total: 0 };
  const { type, deleted = false } = input;
  const columns = ["id", "seq", "ordinal", "type", "scope", "parentId", "deleted"] as const;
  const [rows] = await snapshot.read([{ table: "documents", keys: ids.map((id) => [id]), columns }]);
  const matches = (await findVisible(snapshot, rows)).filter(
    (row) => row.deleted === Number(deleted) && (!type || row.type === type),
  );
  const page = slicePage(matches.sort(lastChangedFirst), paging);
  return {
    rows: await infoRows(
      snapshot,
      page.map((row) => row.id),
    ),
    total: matches.length,
  };
}

export async function listDocuments(
  handle: Handle,
  snapshot: Snapshot,
  input: ListInput,
  paging: Paging,
): Promise<Page<DocumentInfo>> {
  const keyword = input.keyword?.trim();
  const shelves = chooseShelves(snapshot, input);
  const isNarrowed = keyword || input.tag || (snapshot.access.under !== null && input.type !== "memory");
  const { rows, total } = isNarrowed
    ? await listAmong(snapshot, await findCandidates(snapshot, shelves, keyword, input.tag), input, paging)
    : await listAll(handle, snapshot, shelves, paging);
  return toPage(rows.map(toInfo), total, paging);
}
