import type { Workspace } from "@agent-docs/core";
import { childrenOf, layOut } from "./layout.ts";
import { folderOf, isFolder, type Origin, originOf } from "./origin.ts";

export interface Known {
  id: string;
  origin: Origin;
  deleted: boolean;
}

/** What a workspace holds of one folder when an import starts. It keeps ids and hashes, never text. */
export interface Inventory {
  /** The documents that came from the folder, by path. */
  imported: Map<string, Known>;
  /** Those whose file is no longer there, by its hash: the file may have been renamed. */
  vanished: Map<string, Known>;
  /** Those that stand for a folder with no notes left, by its path: it may have been renamed too. */
  vanishedFolders: Map<string, Known>;
  /** What an export would write at a path, leaving out the documents from other folders. */
  exported: Map<string, { id: string; origin: Origin | undefined }>;
  ids: Set<string>;
}

export async function takeInventory(
  workspace: Workspace,
  source: string,
  paths: ReadonlySet<string>,
  parentId: string | undefined,
): Promise<Inventory> {
  const inventory: Inventory = {
    imported: new Map(),
    vanished: new Map(),
    vanishedFolders: new Map(),
    exported: new Map(),
    ids: new Set(),
  };
  const folders = new Set<string>();
  for (const path of paths)
    for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder)) folders.add(folder);
  const note = (id: string, origin: Origin | undefined, deleted: boolean): void => {
    inventory.ids.add(id);
    if (origin?.source !== source) return;
    inventory.imported.set(origin.path, { id, origin, deleted });
    if (paths.has(origin.path) || folders.has(origin.path)) return;
    if (!isFolder(origin)) inventory.vanished.set(origin.hash, { id, origin, deleted });
    else if (!deleted) inventory.vanishedFolders.set(origin.path, { id, origin, deleted });
  };

  for (let page = 1, more = true; more; page++) {
    const { items, total, pageSize } = await workspace.documents.list({
      deleted: true,
      type: "document",
      page,
    });
    for (const item of items) note(item.id, originOf(item), true);
    more = page * pageSize < total;
  }

  const tree = await workspace.documents.tree();
  // Refuses an unknown parent before any file is read.
  childrenOf(tree, parentId);
  let base = parentId === undefined ? "" : undefined;
  for await (const { id, origin, file, folder } of layOut(workspace, tree)) {
    note(id, origin, false);
    if (origin === undefined || origin.source === source) {
      for (const path of [file, folder]) {
        if (base !== undefined && path?.startsWith(base))
          inventory.exported.set(path.slice(base.length), { id, origin });
      }
    }
    if (id === parentId) base = folder;
  }
  return inventory;
}
