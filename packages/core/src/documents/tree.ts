import type { FindInput, TitleMatch, TreeInput, TreeNode } from "../api/documents.ts";
import type { Page } from "../api/values.ts";
import { groupBy } from "../common/group-by.ts";
import { type Paging, slicePage, toPage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { containsPattern } from "../storage/contains.ts";
import { byPosition } from "./places.ts";
import { findVisible, type InfoRow, infoRows, liveDocument } from "./rows.ts";
import { liveDocuments } from "./shelves.ts";

const treeColumns = ["id", "title", "parentId", "position", "deleted"] as const;

type TreeRow = Pick<InfoRow, (typeof treeColumns)[number]>;

/** The live rows of the first `depth` levels under a parent, and of one more, which says who has children. */
async function readLevels(snapshot: Snapshot, parentId: string, depth: number): Promise<TreeRow[]> {
  const levels: TreeRow[][] = [];
  for (let keys = [[parentId]]; keys.length > 0 && levels.length <= depth; ) {
    const [rows] = await snapshot.read([
      { table: "documents", index: "children", keys, columns: treeColumns },
    ]);
    const live = rows.filter((row) => !row.deleted);
    levels.push(live);
    keys = live.map((row) => [row.id]);
  }
  return levels.flat();
}

function nest(rows: readonly TreeRow[], parentId: string, depth: number): TreeNode[] {
  const byParent = groupBy(rows.toSorted(byPosition), (row) => row.parentId);
  const children = (id: string, levels: number): TreeNode[] =>
    (byParent.get(id) ?? []).map(({ id, title }) =>
      levels > 1 || !byParent.has(id)
        ? { id, title, children: children(id, levels - 1) }
        : { id, title, children: [], more: true },
    );
  return children(parentId, depth);
}

export async function readTree(snapshot: Snapshot, input: TreeInput): Promise<TreeNode[]> {
  const { parentId = "", depth = Number.POSITIVE_INFINITY } = input;
  const { under } = snapshot.access;
  if (parentId) await liveDocument(snapshot, parentId);
  else if (under !== null) {
    const top = (await infoRows(snapshot, [under])).filter((row) => !row.deleted && row.type === "document");
    return top.length > 0 ? nest([...top, ...(await readLevels(snapshot, under, depth - 1))], "", depth) : [];
  } else if (input.depth === undefined) {
    return nest((await snapshot.read([{ ...liveDocuments, columns: treeColumns }]))[0], "", depth);
  }
  return nest(await readLevels(snapshot, parentId, depth), parentId, depth);
}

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
    const byId = new Map(parents.map((parent) => [parent.id, parent]));
    for (const climb of open) {
      const parent = byId.get(climb.parentId);
      if (parent) climb.match.path.unshift(parent.title);
      climb.parentId = parent?.parentId ?? "";
    }
  }
  return toPage(
    climbs.map((climb) => climb.match),
    matches.length,
    paging,
  );
}
