import { lstatSync, type Stats } from "node:fs";
import { relative, sep } from "node:path";
import { Queue, type Workspace } from "@agent-docs/core";
import { type FSWatcher, watch } from "chokidar";
import { withLock } from "./lock.ts";
import type { Mirror } from "./mirror.ts";
import { type Changes, runPasses } from "./pass/run.ts";
import { isIgnored, markdownExtension } from "./paths.ts";
import type { FolderResult } from "./report.ts";
import type { FolderSync, SyncOptions } from "./sync.ts";

/** Gathers the several events of one save or rename into one run. */
const gatherMs = 50;
const retryMs = 2000;
const mostUnflushed = 100;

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

/** `onChange` hears a path, or null if any number of notes may have changed. */
function watchFiles(root: string, persistent: boolean, onChange: (path: string | null) => void): FSWatcher {
  const toPath = (file: string): string => relative(root, file).replaceAll(sep, "/");
  return watch(root, {
    persistent,
    ignoreInitial: true,
    followSymlinks: false,
    atomic: false,
    ignorePermissionErrors: true,
    ignored: createFilter(toPath),
  }).on("all", (event, file) => onChange(event === "unlinkDir" ? null : toPath(file) || null));
}

/** Runs once on everything, and from then on on what the folder's watcher and the workspace's events name. */
export async function watchMirror(mirror: Mirror, options: SyncOptions): Promise<FolderSync> {
  const { workspace, disk, ledger } = mirror;
  const { persistent = true, onSync, onError = (error: unknown): void => console.error(error) } = options;
  const closing = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, closing.signal]) : closing.signal;
  const queue = new Queue();
  /** Behind HTTP, the event of a write may come well after its reply. */
  const mayHearLate = workspace.hints === undefined;
  /** Undefined if events may have been missed, so that the next run looks at everything. */
  let changes: Changes | undefined;
  let isScanDue = false;
  /** Those of the latest runs since the last flush. A run on the timer may come between a write and its flush. */
  let unflushedProposals: FolderResult["proposals"] = [];
  let timer: NodeJS.Timeout | undefined;
  let watcher: FSWatcher | undefined;

  async function runLocked(): Promise<FolderResult> {
    // Another process's write may be on disk before its event is here.
    await catchUp(workspace);
    signal.throwIfAborted();
    const [heard, scan] = [changes, isScanDue];
    [changes, isScanDue] = [{ ids: new Set(), paths: new Set() }, false];
    try {
      if (!heard) await ledger.load();
      else if (scan) for (const path of await disk.scan()) heard.paths.add(path);
      else for (const path of heard.paths) disk.refresh(path);
      const result = await runPasses(mirror, { ...options, signal }, heard);
      if (result.skipped.some(({ reason }) => reason === "conflict")) retry();
      return result;
    } catch (error) {
      retry();
      throw error;
    }
  }

  const run = (): Promise<FolderResult> => queue.run(() => withLock(disk.root, signal, runLocked));

  async function runAndTell(): Promise<FolderResult> {
    const result = await run();
    const { created, updated, deleted, skipped, proposals } = result;
    unflushedProposals = [...unflushedProposals.slice(-mostUnflushed), ...proposals];
    if (created + updated + deleted + skipped.length + proposals.length > 0) onSync?.(result);
    return result;
  }

  function schedule(delay = gatherMs): void {
    if (signal.aborted) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      runAndTell().catch((error: unknown) => signal.aborted || onError(error));
    }, delay);
    if (!persistent) timer.unref();
  }

  function retry(): void {
    changes = undefined;
    schedule(retryMs);
  }

  async function flush({ scan = true } = {}): Promise<FolderResult> {
    isScanDue ||= scan;
    if (mayHearLate) changes = undefined;
    const result = await runAndTell();
    return { ...result, proposals: unflushedProposals.splice(0) };
  }

  async function close(): Promise<void> {
    closing.abort();
    clearTimeout(timer);
    unsubscribe();
    await Promise.all([watcher?.close(), queue.idle()]);
  }

  const unsubscribe = workspace.subscribe((event) => {
    if (event.type === "reset") changes = undefined;
    else if ("documentType" in event && event.documentType === "document") changes?.ids.add(event.documentId);
    else return;
    schedule();
  });
  signal.addEventListener("abort", close, { once: true });

  try {
    const first = await run();
    signal.throwIfAborted();
    // The watcher takes as long to start as a run, so nobody waits for it. A scan then finds what it has missed.
    watcher = watchFiles(disk.root, persistent, (path) => {
      // A note that is new here may be one that another process has just written.
      if (path === null || (mayHearLate && !ledger.owner(path))) changes = undefined;
      else if (markdownExtension.test(path)) changes?.paths.add(path);
      schedule();
    });
    watcher.on("error", onError).once("ready", () => {
      isScanDue = true;
      schedule();
    });
    return { ...first, flush, close };
  } catch (error) {
    await close();
    throw error;
  }
}
