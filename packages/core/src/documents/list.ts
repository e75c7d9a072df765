import type { DocumentInfo, FindInput, ListInput, TitleMatch, TreeNode } from "../api/documents.ts";
import type { Page } from "../api/values.ts";
import { documentType } from "../api/values.ts";
import { type Paging, pageOf, slicePage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { containsPattern } from "../storage/contains.ts";
import { byPosition } from "./places.ts";
import { type InfoRow, infoRows, toInfo } from "./rows.ts";

type Ranked = Pick<InfoRow, "id" | "seq" | "ordinal">;

const rankColumns = ["id", "seq", "ordinal"] as const;
const liveDocuments = { table: "documents", index: "recent", prefix: [0, "document"] } as const;

export function lastChangedFirst(a: Omit<Ranked, "id">, b: Omit<Ranked, "id">): number {
  return b.seq - a.seq || b.ordinal - a.ordinal;
}

/** One range of the `recent` index for each type asked for. */
function shelvesOf({
  type,
  deleted = false,
}: ListInput): { table: "documents"; index: "recent"; prefix: [number, string] }[] {
  return (type ? [type] : documentType.options).map((name) => ({
    table: "documents",
    index: "recent",
    prefix: [Number(deleted), name],
  }));
}

/** Reads only as far down the index as the page goes. */
async function unfiltered(
  snapshot: Snapshot,
  input: ListInput,
  paging: Paging,
): Promise<{ page: Ranked[]; total: number }> {
  const shelves = shelvesOf(input);
  const skipped = shelves.length === 1 ? paging.offset : 0;
  const window = {
    reverse: true,
    offset: skipped,
    limit: paging.offset - skipped + paging.limit,
    columns: rankColumns,
  };
  const [heads, counts] = await Promise.all([
    snapshot.read(shelves.map((shelf) => ({ ...shelf, ...window }))),
    snapshot.read(shelves.map((shelf) => ({ ...shelf, count: true as const }))),
  ]);
  return {
    page: slicePage(heads.flat().sort(lastChangedFirst), { ...paging, offset: paging.offset - skipped }),
    total: counts.reduce((sum, [{ count }]) => sum + count, 0),
  };
}

async function idsWithKeyword(snapshot: Snapshot, input: ListInput, text: string): Promise<Set<string>> {
  const contains = { column: "title", text };
  const titled = await snapshot.read(
    shelvesOf(input).map((shelf) => ({ ...shelf, contains, columns: ["id"] as const })),
  );
  const chunks = await snapshot.rows({
    table: "chunks",
    prefix: [],
    contains: { column: "text", text },
    columns: ["documentId"],
  });
  return new Set([...titled.flat().map((row) => row.id), ...chunks.map((chunk) => chunk.documentId)]);
}

async function filtered(
  snapshot: Snapshot,
  input: ListInput,
  paging: Paging,
): Promise<{ page: Ranked[]; total: number }> {
  const { keyword, tag, type, deleted = false } = input;
  const withKeyword = keyword ? await idsWithKeyword(snapshot, input, keyword) : undefined;
  const tagged = tag
    ? await snapshot.rows({ table: "tags", prefix: [tag], columns: ["documentId"] })
    : undefined;
  const ids = tagged?.map((row) => row.documentId).filter((id) => withKeyword?.has(id) ?? true) ?? [
    ...(withKeyword ?? []),
  ];
  if (ids.length === 0) return { page: [], total: 0 };
  const rows = await snapshot.rows({
    table: "documents",
    keys: ids.map((id) => [id]),
    columns: [...rankColumns, "type", "deleted"],
  });
  const matches = rows.filter((row) => row.deleted === Number(deleted) && (!type || row.type === type));
  return { page: slicePage(matches.sort(lastChangedFirst), paging), total: matches.length };
}

export async function listDocuments(
  snapshot: Snapshot,
  input: ListInput,
  paging: Paging,
): Promise<Page<DocumentInfo>> {
  const keyword = input.keyword?.trim();
  const { page, total } = await (keyword || input.tag ? filtered : unfiltered)(
    snapshot,
    { ...input, keyword },
    paging,
  );
  const rows = await infoRows(
    snapshot,
    page.map((row) => row.id),
  );
  return pageOf(rows.map(toInfo), total, paging);
}

export async function readTree(snapshot: Snapshot): Promise<TreeNode[]> {
  const rows = await snapshot.rows({ ...liveDocuments, columns: ["id", "title", "parentId", "position"] });
  const childrenById = new Map<string, TreeNode[]>();
  const childrenOf = (id: string): TreeNode[] =>
    childrenById.get(id) ?? (childrenById.set(id, []).get(id) as TreeNode[]);
  for (const { id, title, parentId } of rows.toSorted(byPosition))
    childrenOf(parentId).push({ id, title, children: childrenOf(id) });
  return childrenOf("");
}

export async function findByTitle(
  snapshot: Snapshot,
  text: string,
  { exact }: FindInput,
  paging: Paging,
): Promise<Page<TitleMatch>> {
  const found = await snapshot.rows({
    ...liveDocuments,
    contains: { column: "title", text },
    reverse: true,
    columns: ["id", "title", "parentId"],
  });
  const whole = new RegExp(`^${containsPattern(text).source}$`, "u");
  const matches = exact ? found.filter((row) => whole.test(row.title)) : found;
  const climbs = slicePage(matches, paging).map(({ id, title, parentId }) => ({
    match: { id, title, path: [title] },
    parentId,
  }));
  for (let open = climbs; open.some((climb) => climb.parentId); ) {
    open = open.filter((climb) => climb.parentId);
    const parents = await infoRows(
      snapshot,
      open.map((climb) => climb.parentId),
    );
    for (const [index, climb] of open.entries()) {
      climb.match.path.unshift(parents[index]?.title ?? "");
      climb.parentId = parents[index]?.parentId ?? "";
    }
  }
  return pageOf(
    climbs.map((climb) => climb.match),
    matches.length,
    paging,
  );
}
