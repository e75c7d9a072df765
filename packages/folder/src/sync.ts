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
   * writes the workspace's changes and takes those that the watcher has seen.
   */
  flush(options?: { scan?: boolean }): Promise<FolderResult>;
  /** Stops watching. Resolves once the run in progress has ended. */
  close(): Promise<void>;
}

/** Takes the changes of a folder and of the workspace to each other. It resolves after the first run. */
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
