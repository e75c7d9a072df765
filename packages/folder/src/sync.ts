import type { Workspace } from "@agent-docs/core";
import { checkFolderOptions, openMirror } from "./mirror.ts";
import { runOnce } from "./pass/run.ts";
import type { FolderOptions, FolderResult } from "./report.ts";

export interface SyncOptions extends FolderOptions {
  /** Goes on after the first run, until `signal` aborts or `close` is called. */
  watch?: boolean;
  /** With `watch`: whether watching keeps the process alive. Default: true. */
  persistent?: boolean;
  /** With `watch`: hears the result of each later run that changed or skipped something. */
  onSync?: (result: FolderResult) => void;
  /** With `watch`: hears why a run failed. It is tried again. Default: `console.error`. */
  onError?: (error: unknown) => void;
}

/** The result of the first run, and the means to control the watching that follows. */
export interface FolderSync extends FolderResult {
  /**
   * Syncs now, without waiting for the watcher to notice. It looks at every file's times; with `scan: false` it only
   * writes the workspace's changes and takes those that the watcher has seen. Its `proposals` include those that the
   * watcher's own runs have made since the last flush.
   */
  flush(options?: { scan?: boolean }): Promise<FolderResult>;
  /** Stops watching. Resolves once the run in progress has ended. */
  close(): Promise<void>;
}

/**
 * Takes the changes of a folder and of the workspace to each other. It resolves after the first run. A folder that
 * does not exist is `invalid_input`. Memories have no notes, and nothing but notes is kept in the folder.
 *
 * A moved note is known by its text, its inode or its name; one that has changed in all three is a new note. A note
 * counts as removed once the folder has been still for 200 ms, and restoring its document brings it back.
 *
 * A new document's file is named by its title, made safe for every system: `a/b` becomes `a_b.md`, and the second of
 * `Plan` and `PLAN` becomes `PLAN (2).md`. A rename also renames the file, unless its name never was the title, as
 * with `01-intro.md`. A note gives at most 100 tags, and one that is typed in the prose stays there.
 *
 * A note is replaced in one step, with its mode and owner, and only if it still holds what was read. A read-only one
 * is left alone. A save just after that check is put back where the disk has hard links (FAT has none), unless the
 * editor renames its own draft over the note between those two system calls.
 *
 * Processes on one machine take turns on a folder. If one is killed between a conflict's two commits, the workspace's
 * version is in history instead of in a proposal.
 */
export function syncFolder(
  workspace: Workspace,
  folder: string,
  options: SyncOptions & { watch: true },
): Promise<FolderSync>;
export function syncFolder(
  workspace: Workspace,
  folder: string,
  options?: SyncOptions,
): Promise<FolderResult>;
export async function syncFolder(
  workspace: Workspace,
  folder: string,
  options: SyncOptions = {},
): Promise<FolderResult> {
  checkFolderOptions(options, ["watch", "persistent", "onSync", "onError"], "syncFolder");
  if (!options.watch) return runOnce(workspace, folder, "sync", options);
  const { watchMirror } = await import("./watch.ts");
  return watchMirror(await openMirror(workspace, folder, "sync", options), options);
}
