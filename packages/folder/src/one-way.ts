import { mkdir } from "node:fs/promises";
import type { Workspace } from "@agent-docs/core";
import { checkFolderOptions } from "./mirror.ts";
import { runOnce } from "./pass/run.ts";
import type { FolderOptions, FolderResult } from "./report.ts";

export interface ImportOptions extends FolderOptions {
  /** Lets the file win a conflict, and restores a deleted document. History keeps the document's text. */
  overwrite?: boolean;
}

export interface ExportOptions extends FolderOptions {
  /** Also replaces a file that the workspace has no record of, if it holds an earlier version of the document. */
  overwrite?: boolean;
}

/**
 * Brings a folder's notes into the document tree, byte for byte, and changes no file. Importing it again updates
 * the documents whose notes changed, but none that has itself been changed or deleted since.
 */
export async function importFolder(
  workspace: Workspace,
  folder: string,
  options: ImportOptions = {},
): Promise<FolderResult> {
  checkFolderOptions(options, ["overwrite"], "importFolder");
  return runOnce(workspace, folder, "import", options);
}

/**
 * Writes the document tree as notes, and makes the folder if need be. Whatever the options, it replaces only text
 * that the workspace has held, and it removes no note. It takes the documents of every folder. A reader can export,
 * but the workspace then keeps no record of the files.
 */
export async function exportFolder(
  workspace: Workspace,
  folder: string,
  options: ExportOptions = {},
): Promise<FolderResult> {
  checkFolderOptions(options, ["overwrite"], "exportFolder");
  // The run says so if this fails.
  await mkdir(folder, { recursive: true }).catch(() => {});
  return runOnce(workspace, folder, "export", options);
}
