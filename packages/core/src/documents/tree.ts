import type { FindInput, TitleMatch, TreeNode } from "../api/documents.ts";
import type { Page } from "../api/values.ts";
import { noScope } from "../kernel/access.ts";
import { type Paging, pageOf, slicePage } from "../kernel/paging.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { containsPattern } from "../storage/contains.ts";
import type { Shelf } from "./list.ts";
import { byPosition } from "./places.ts";
import { findVisible, infoRows } from "./rows.ts";

const liveDocuments: Shelf = { table: "documents", index: "changes", prefix: [noScope, "document", 0] };

export async function readTree(snapshot: Snapshot): Promise<TreeNode[]> {
  const subtree = await snapshot.subtree();
  const columns = ["id", "title", "parentId", "position", "deleted"] as const;
  const [rows] = await snapshot.readLatest([
    subtree
      ? { table: "documents", keys: Array.from(subtree, (id) => [id]), columns }
      : { ...liveDocuments, columns },
  ]);
  const childrenById = new Map<string, TreeNode[]>();
  const children = (id: string): TreeNode[] =>
    childrenById.get(id) ?? (childrenById.set(id, []).get(id) as TreeNode[]);
  for (const { id, title, parentId, position, deleted } of rows.toSorted(byPosition)) {
    if (deleted || position === null) continue;
    children(id === snapshot.access.under ? "" : parentId).push({ id, title, children: children(id) });
  }
  return children("");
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
  const found = await snapshot.readLatest(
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
  return pageOf(
    climbs.map((climb) => climb.match),
    matches.length,
    paging,
  );
}
