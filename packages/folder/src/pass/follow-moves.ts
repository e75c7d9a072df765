// Takes the folder's renames and moves into the tree.
import type { FileEntry } from "@agent-docs/core";
import { readErrorCode } from "../errors.ts";
import { isTracked, type TrackedEntry } from "../ledger.ts";
import { childFolder, isFolder, parentFolder, sortPaths } from "../paths.ts";
import { Skip } from "../report.ts";
import { createDocuments } from "./create-documents.ts";
import { keepFormerName, type Pass, updateEntry } from "./pass.ts";
import { reconcile } from "./reconcile.ts";
import { reviveDocument } from "./revive.ts";

export async function followMoves(pass: Pass, moves: Map<TrackedEntry, string>): Promise<void> {
  const { direction, disk, ledger, report } = pass;
  const byPath = new Map(Array.from(moves, ([entry, path]) => [path, entry]));
  const formerSubfolders = new Map<TrackedEntry, string>();
  for (const path of sortPaths(byPath.keys())) {
    const entry = byPath.get(path) as TrackedEntry;
    const folder = childFolder(entry.record.path);
    await report.attempt(path, async () => {
      if (direction === "export") {
        for (const below of ledger.subtree(entry)) pass.stuck.add(below);
        throw new Skip(
          "exists",
          `It seems to be ${entry.record.path} under a new name. Sync or import first.`,
        );
      }
      pass.stuck.add(entry);
      await followMove(pass, entry, path);
      pass.stuck.delete(entry);
      if (childFolder(path) !== folder) formerSubfolders.set(entry, folder);
    });
    report.advance(path);
  }
  // Renaming `Plan.md` does not rename `Plan/`.
  for (const [entry, folder] of formerSubfolders) {
    const stayed = ledger
      .children(entry.id)
      .filter(isTracked)
      .filter(
        ({ record }) =>
          record.parentId === entry.id && parentFolder(record.path) === folder && disk.has(record.path),
      );
    await report.attempt(folder, () => moveIntoFolder(pass, stayed, folder));
    for (const below of ledger.subtree(entry)) pass.entries.add(below);
  }
}

async function followMove(pass: Pass, entry: TrackedEntry, path: string): Promise<void> {
  await reviveDocument(pass, entry);
  const [from, to] = [parentFolder(entry.record.path), parentFolder(path)];
  if (from !== to) await moveDocument(pass, entry, await findHolder(pass, to, from));
  await reconcile(pass, entry, path);
}

/** Gives these documents to the holder of `folder`. */
export async function moveIntoFolder(pass: Pass, entries: FileEntry[], folder: string): Promise<void> {
  for (const entry of entries.filter(({ deleted }) => !deleted)) {
    await moveDocument(pass, entry, await findHolder(pass, folder));
    if (entry.record) pass.ledger.setRecord(entry, { ...entry.record, parentId: entry.parentId });
  }
}

async function moveDocument(pass: Pass, entry: FileEntry, parentId: string | null): Promise<void> {
  const former = entry.parentId;
  if (parentId === former) return;
  try {
    updateEntry(pass, entry, await pass.workspace.documents.move(entry.id, { parentId }));
    keepFormerName(pass, entry, { parentId: former });
  } catch (error) {
    // The tree has meanwhile put that parent under this document. The tree's order stands.
    if (readErrorCode(error) !== "invalid_input") throw error;
  }
}

/**
 * The id of the folder's holder, which is made if there is none. `from` is the folder that a note came from: if
 * that has gone, it was renamed or moved, and its document follows.
 */
async function findHolder(pass: Pass, folder: string, from = ""): Promise<string | null> {
  const { disk, ledger, rootId } = pass;
  if (folder === "") return rootId;
  if (!ledger.holder(folder)) {
    const former = from === "" ? undefined : ledger.holder(from);
    if (former && !former.deleted && isFolder(former.record.path) && disk.isMissing(from)) {
      await followMove(pass, former, folder);
      for (const below of ledger.subtree(former)) pass.entries.add(below);
      return former.id;
    }
    await findHolder(pass, parentFolder(folder), parentFolder(from));
    await createDocuments(pass, [folder]);
  }
  const holder = ledger.holder(folder) as TrackedEntry;
  await reviveDocument(pass, holder);
  return holder.id;
}
