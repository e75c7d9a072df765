import type { FindInput, TitleMatch, TreeInput, TreeNode } from "../api/documents.ts";
import type { Page } from "../api/values.ts";
import { groupBy } from "../common/group-by.ts";
import { type Paging, slicePage, toPage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { containsPattern } from "../storage/contains.ts";
import { NoteLoader } from "./links/note-loader.ts";
import { listLineage } from "./links/paths.ts";
import { liveDocuments } from "./partitions.ts";
import { byPosition } from "./places.ts";
import { findVisible, type InfoRow, infoRows, liveDocument } from "./rows.ts";

const treeColumns = ["id", "title", "parentId", "position"] as const;

type TreeRow = Pick<InfoRow, (typeof treeColumns)[number]>;

/** The parents' live children. With `limit`, that many of each parent's are enough. */
async function readChildren(snapshot: Snapshot, parents: string[], limit?: number): Promise<TreeRow[]> {
  if (parents.length === 0) return [];
  const keys = parents.map((id) => [id]);
  const [rows] = await snapshot.read([
    { table: "documents", index: "children", keys, limit, columns: [...treeColumns, "deleted"] },
  ]);
  const live = rows.filter((row) => !row.deleted);
  if (limit === undefined) return live;
  // A deleted child may have taken the place of a live one.
  const unsure = new Set(rows.filter((row) => row.deleted).map((row) => row.parentId));
  return [...live, ...(await readChildren(snapshot, [...unsure]))];
}

/** The live rows of the first `depth` levels under a parent, and enough of the next to say who has children. */
async function readLevels(snapshot: Snapshot, parentId: string, depth: number): Promise<TreeRow[]> {
  const levels: TreeRow[][] = [];
  for (let parents = [parentId]; parents.length > 0 && levels.length <= depth; ) {
    const rows = await readChildren(snapshot, parents, levels.length === depth ? 1 : undefined);
    levels.push(rows);
    parents = rows.map((row) => row.id);
  }
  return levels.flat();
}

function nest(rows: readonly TreeRow[], parentId: string, depth: number): TreeNode[] {
  const byParent = groupBy(rows, (row) => row.parentId);
  const children = (id: string, levels: number): TreeNode[] =>
    byParent
      .get(id)
      ?.sort(byPosition)
      .map(({ id, title }) =>
        levels > 1 || !byParent.has(id)
          ? { id, title, children: children(id, levels - 1) }
          : { id, title, children: [], more: true },
      ) ?? [];
  return children(parentId, depth);
}

export async function readTree(snapshot: Snapshot, input: TreeInput): Promise<TreeNode[]> {
  const { parentId = "", depth = Number.POSITIVE_INFINITY } = input;
  const { under } = snapshot.access;
  if (!parentId && under !== null) {
    const [found, below] = await Promise.all([
      infoRows(snapshot, [under]),
      readLevels(snapshot, under, depth - 1),
    ]);
    return nest([...found.filter((row) => !row.deleted && row.type === "document"), ...below], "", depth);
  }
  if (!parentId && input.depth === undefined)
    return nest((await snapshot.read([{ ...liveDocuments, columns: treeColumns }]))[0], "", depth);
  const [rows] = await Promise.all([
    readLevels(snapshot, parentId, depth),
    parentId && liveDocument(snapshot, parentId),
  ]);
  return nest(rows, parentId, depth);
}

/**
 * The storage scans the titles, and sends those that match. The link index could find an exact one, but building it
 * reads every body, which costs as much as a hundred scans, and asking it takes another round trip.
 */
export async function findByTitle(
  snapshot: Snapshot,
  text: string,
  { exact }: FindInput,
  paging: Paging,
): Promise<Page<TitleMatch>> {
  // An accent is one character as typed, and two in the names of macOS's files.
  const spellings = [...new Set([text.normalize("NFC"), text.normalize("NFD"), text])];
  const columns = ["id", "title", "parentId", "type", "scope"] as const;
  const found = await snapshot.read(
    spellings.map((spelling) => ({
      ...liveDocuments,
      contains: { column: "title", text: spelling },
      reverse: true,
      columns,
    })),
  );
  const distinct = [...new Map(found.flat().map((row) => [row.id, row])).values()];
  const whole = new RegExp(`^${containsPattern(text.normalize()).source}$`, "u");
  const matches = (await findVisible(snapshot, distinct)).filter(
    (row) => !exact || whole.test(row.title.normalize()),
  );
  const page = slicePage(matches, paging);
  const notes = new NoteLoader(snapshot);
  await notes.load(page.map((row) => row.parentId));
  const above = await notes.finish();
  const items = page.map(({ id, title, parentId }) => ({
    id,
    title,
    path: [...listLineage(above, parentId).map((note) => note.title), title],
  }));
  return toPage(items, matches.length, paging);
}
