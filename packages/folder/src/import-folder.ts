import { join } from "node:path";
import { defaultLimits, type Workspace } from "@agent-docs/core";
import { Importer } from "./importer.ts";
import { takeInventory } from "./inventory.ts";
import { findNotes, readNote } from "./notes.ts";
import { hashOf } from "./origin.ts";
import { beforeNextFile, type FolderOptions, type FolderResult, resolveFolder, skipped } from "./run.ts";

export interface ImportOptions extends FolderOptions {
  /** What identifies the folder from one import to the next; its real path by default. Name it if it may move. */
  source?: string;
  /** Larger files are skipped unread. The default is the default limit on a document. */
  maxBytes?: number;
}

/**
 * Brings a folder's Markdown files into the document tree, one at a time and byte for byte. Importing it again
 * updates the documents whose files changed, but none that has itself been changed or deleted since.
 */
export async function importFolder(
  workspace: Workspace,
  folder: string,
  options: ImportOptions = {},
): Promise<FolderResult> {
  const { parentId, overwrite = false, maxBytes = defaultLimits.documentBytes, onProgress, signal } = options;
  const root = await resolveFolder(folder);
  const source = hashOf(options.source ?? root);
  const result: FolderResult = { created: 0, updated: 0, unchanged: 0, skipped: [] };
  const paths = new Set<string>();
  for await (const path of findNotes(root, result.skipped)) paths.add(path);
  const inventory = await takeInventory(workspace, source, paths, parentId);
  const importer = new Importer(workspace, inventory, { source, paths, parentId, overwrite });
  let done = 0;
  for (const path of paths) {
    await beforeNextFile(signal);
    try {
      result[await importer.take(path, readNote(join(root, path), maxBytes))]++;
    } catch (error) {
      result.skipped.push(skipped(path, error));
    }
    onProgress?.({ done: ++done, total: paths.size, path });
  }
  return result;
}
