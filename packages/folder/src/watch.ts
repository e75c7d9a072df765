import { lstatSync, type Stats } from "node:fs";
import { relative, sep } from "node:path";
import { Queue, type Workspace } from "@agent-docs/core";
import { watch } from "chokidar";
import { withLock } from "./lock.ts";
import type { Mirror } from "./mirror.ts";
import { type Changes, runPasses } from "./pass/run.ts";
import { isIgnored, markdownExtension } from "./paths.ts";
import type { FolderResult } from "./report.ts";
import type { FolderSync, SyncOptions } from "./sync.ts";

/** Gathers the several events of one save or rename into one run. */
const gatherMs = 50;
const retryMs = 2000;

/**
 * Whether the watcher should pass over a file. It must know an editor's draft by its path alone: when a file that it
 * has not seen disappears, it lists the whole subfolder again.
 */
function createFilter(toPath: (file: string) => string): (file: string, stats?: Stats) => boolean {
  const folders = new Set([""]);
  return (file, stats) => {
    const path = toPath(file);
    if (path.split("/").some(isIgnored)) return true;
    if (markdownExtension.test(path) || folders.has(path)) return false;
    try {
      if ((stats ?? lstatSync(file)).isDirectory()) folders.add(path);
    } catch {
      // It has gone.
    }
    return !folders.has(path);
  };
}

/** Resolves once the subscribers have heard of every commit so far, or the workspace seems to be down. */
async function catchUp(workspace: Workspace): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<unknown>();
  const unsubscribe = workspace.subscribe(() => {}, { onReady: resolve });
  const timer = setTimeout(resolve, retryMs);
  await promise;
  clearTimeout(timer);
  unsubscribe();
}

/** Runs once on everything, and from then on on what the folder's watcher and the workspace's events name. */
export async function watchMirror(mirror: Mirror, options: SyncOptions): Promise<FolderSync> {
  const { workspace, disk, ledger } = mirror;
  const { persistent = true, onSync, onError = (error: unknown): void => console.error(error) } = options;
  const closing = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, closing.signal]) : closing.signal;
  const queue = new Queue();
  let changes: Changes = { ids: new Set(), paths: new Set() };
  /** Events may have been missed, so the next run looks at everything. */
  let hasLostTrack = true;
  let timer: NodeJS.Timeout | undefined;

  const run = (rescan: boolean): Promise<FolderResult> =>
    withLock(disk.root, signal, () => runLocked(rescan));

  async function runLocked(rescan: boolean): Promise<FolderResult> {
    // Another process's write may be on disk before its event is here.
    await catchUp(workspace);
    signal.throwIfAborted();
    const heard = hasLostTrack ? undefined : changes;
    changes = { ids: new Set(), paths: new Set() };
    hasLostTrack = false;
    try {
      if (!heard) await ledger.load();
      else if (rescan) for (const path of await disk.scan()) heard.paths.add(path);
      else for (const path of heard.paths) disk.refresh(path);
      const result = await runPasses(mirror, { ...options, signal }, heard);
      if (result.skipped.some(({ reason }) => reason === "conflict")) retry();
      return result;
    } catch (error) {
      retry();
      throw error;
    }
  }

  async function runAndTell(rescan: boolean): Promise<FolderResult> {
    const result = await queue.run(() => run(rescan));
    const { created, updated, deleted, skipped, proposals } = result;
    if (created + updated + deleted + skipped.length + proposals.length > 0) onSync?.(result);
    return result;
  }

  function schedule(delay = gatherMs): void {
    if (signal.aborted) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      runAndTell(false).catch((error: unknown) => signal.aborted || onError(error));
    }, delay);
    if (!persistent) timer.unref();
  }

  function retry(): void {
    hasLostTrack = true;
    schedule(retryMs);
  }

  const toPath = (file: string): string => relative(disk.root, file).replaceAll(sep, "/");
  const watcher = watch(disk.root, {
    persistent,
    ignoreInitial: true,
    followSymlinks: false,
    atomic: false,
    ignorePermissionErrors: true,
    ignored: createFilter(toPath),
  });
  watcher.on("error", onError).on("all", (event, file) => {
    const path = toPath(file);
    if (event === "unlinkDir" || path === "") hasLostTrack = true;
    else if (markdownExtension.test(path)) changes.paths.add(path);
    schedule();
  });
  const unsubscribe = workspace.subscribe((event) => {
    if (event.type === "reset") hasLostTrack = true;
    else if ("documentType" in event && event.documentType === "document") changes.ids.add(event.documentId);
    else return;
    schedule();
  });

  async function close(): Promise<void> {
    closing.abort();
    clearTimeout(timer);
    unsubscribe();
    await Promise.all([watcher.close(), queue.idle()]);
  }
  signal.addEventListener("abort", close, { once: true });

  try {
    const first = await queue.run(async () => {
      await new Promise<void>((resolve) => {
        watcher.once("ready", resolve);
        if (signal.aborted) resolve();
        signal.addEventListener("abort", () => resolve());
      });
      return run(true);
    });
    return { ...first, flush: () => runAndTell(true), close };
  } catch (error) {
    await close();
    throw error;
  }
}
