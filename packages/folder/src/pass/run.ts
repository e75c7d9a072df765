import type { FileEntry, Workspace } from "@agent-docs/core";
import { resolveFolder } from "../disk.ts";
import { isTracked } from "../ledger.ts";
import { withLock } from "../lock.ts";
import {
  belongs,
  type Direction,
  findFolder,
  type Mirror,
  type MirrorOptions,
  openMirror,
} from "../mirror.ts";
import { isFolder, parentFolder, sortPaths } from "../paths.ts";
import { type FolderOptions, type FolderResult, Report } from "../report.ts";
import { addNotes } from "./add-notes.ts";
import { claimDocuments, explainEmptyFolder } from "./claim-documents.ts";
import { followMoves } from "./follow-moves.ts";
import { proposeLinkEdits } from "./links.ts";
import { pairNotes } from "./pair-notes.ts";
import type { Pass } from "./pass.ts";
import { createPlacer } from "./place-document.ts";
import { reconcile } from "./reconcile.ts";
import { followMissingNotes, removeNotes } from "./removals.ts";
import { reviveDocument } from "./revive.ts";

/** What a watcher has heard of since the last pass. The listing is already up to date for the paths. */
export interface Changes {
  ids: Set<string>;
  paths: Set<string>;
}

const mostPasses = 3;

/** One run on all of a folder. */
export function runOnce(
  workspace: Workspace,
  folder: string,
  direction: Direction,
  options: MirrorOptions,
): Promise<FolderResult> {
  return withLock(resolveFolder(folder), options.signal, async () =>
    runPasses(await openMirror(workspace, folder, direction, options), options),
  );
}

/**
 * Brings the two sides into step: all of a mirror whose ledger is fresh, or only what has changed. If something
 * changes under a pass, another follows.
 */
export async function runPasses(
  mirror: Mirror,
  options: FolderOptions,
  changes?: Changes,
): Promise<FolderResult> {
  const { disk, ledger } = mirror;
  const report = new Report(options);
  const formerNames: Pass["formerNames"] = new Map();
  const formerFolders: Pass["formerFolders"] = new Map();
  let isSettled = false;
  let narrowed = changes;
  if (!narrowed) await disk.scan();
  try {
    for (let count = 1; ; count++) {
      const pass = {
        ...mirror,
        ...(await selectWork(mirror, narrowed)),
        report,
        formerNames,
        formerFolders,
        stuck: new Set<FileEntry>(),
        leftFolders: new Set<string>(),
      };
      const outcome = await runPass(pass, isSettled);
      if (outcome === "done" && (!report.isUnfinished || count >= mostPasses)) {
        await proposeLinkEdits(pass);
        break;
      }
      isSettled = outcome === "notesMissing";
      narrowed = undefined;
      await (isSettled ? disk.settle() : disk.scan());
      await ledger.load();
    }
  } finally {
    await ledger.save();
  }
  const isReported = !narrowed && mirror.direction !== "export";
  return report.finish(disk.listing.ignored, isReported ? [...disk.listing.unreadable.values()] : []);
}

async function selectWork(
  mirror: Mirror,
  changes: Changes | undefined,
): Promise<Pick<Pass, "entries" | "unclaimed">> {
  const { disk, ledger } = mirror;
  const findUnclaimed = (paths: Iterable<string>): Set<string> =>
    new Set([...paths].filter((path) => !isFolder(path) && disk.has(path) && !ledger.owner(path)));
  if (!changes)
    return { entries: new Set(ledger.entries.values()), unclaimed: findUnclaimed(disk.listing.notes.keys()) };

  const ids = new Set(changes.ids);
  for (const path of changes.paths) {
    // Of a rename, the watcher may so far have told only the new name.
    const owner = ledger.owner(path) ?? ledger.findByIdentity(disk.listing.notes.get(path));
    if (owner) ids.add(owner.id);
  }
  // Another process may be keeping the same folder in step, and its records make no events.
  await ledger.load(ids);
  const entries = new Set([...ids].flatMap((id) => ledger.entries.get(id) ?? []));
  for (const entry of [...entries]) {
    const isInPlace =
      isTracked(entry) &&
      entry.title === entry.record.title &&
      findFolder(mirror, entry) === parentFolder(entry.record.path);
    if (!isInPlace) for (const below of ledger.subtree(entry)) entries.add(below);
  }
  for (const { record } of entries) if (record && !isFolder(record.path)) disk.refresh(record.path);
  const recorded = [...entries].flatMap(({ record }) => record?.path ?? []);
  return { entries, unclaimed: findUnclaimed([...changes.paths, ...recorded]) };
}

/** A note that has gone is believed only once the folder has settled. Until then the pass does nothing. */
async function runPass(pass: Pass, isSettled: boolean): Promise<"done" | "notesMissing"> {
  const { direction, disk, ledger, report } = pass;
  if (direction === "sync") await claimDocuments(pass, pass.entries);
  const { moves, missing } = await pairNotes(pass);
  const lost = missing.filter(({ deleted, record }) => !deleted && !record.gone);
  if (direction !== "import" && lost.length > 0 && !isSettled) return "notesMissing";
  // An unmounted disk looks like a folder whose notes were all deleted.
  const hasVanished =
    missing.some(({ record }) => !isFolder(record.path)) &&
    moves.size === 0 &&
    ![...disk.listing.notes.keys()].some((path) => ledger.owner(path));

  const isVisited = (entry: FileEntry): boolean =>
    isTracked(entry)
      ? disk.has(entry.record.path) && (direction === "import" || belongs(pass, entry))
      : belongs(pass, entry);
  const isCounted = (entry: FileEntry): boolean =>
    direction !== "import" || (isTracked(entry) && !isFolder(entry.record.path));
  const counted = [...pass.entries].filter((entry) => isVisited(entry) && isCounted(entry));
  report.startPass(counted.length + moves.size + (direction === "export" ? 0 : pass.unclaimed.size));

  if (direction === "sync") await removeNotes(pass, moves);
  await followMoves(pass, moves);
  if (direction !== "import") await followMissingNotes(pass, missing, hasVanished);
  const mayCreate = direction === "export" || !hasVanished || disk.listing.notes.size > 0;
  const ordered = ledger.sortParentsFirst(pass.entries);
  const place = createPlacer(
    pass,
    ordered.filter((entry) => !isTracked(entry) && isVisited(entry)),
  );
  for (const entry of ordered) {
    if (pass.stuck.has(entry) || !isVisited(entry)) continue;
    if (isTracked(entry))
      await report.attempt(entry.record.path, async () => {
        if (entry.deleted && isFolder(entry.record.path)) return;
        await reviveDocument(pass, entry);
        await reconcile(pass, entry, entry.record.path);
      });
    else if (mayCreate) await place(entry);
    if (isCounted(entry)) report.advance(entry.record?.path ?? entry.title);
  }
  if (direction !== "export") await addNotes(pass);
  if (direction === "sync") explainEmptyFolder(pass);
  for (const folder of sortPaths(pass.leftFolders).reverse())
    if (folder && !ledger.owner(folder)) disk.tidy(folder);
  return "done";
}
