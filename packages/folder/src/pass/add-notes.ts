// Gives a document to each note that none has claimed.
import type { FileEntry } from "@agent-docs/core";
import { isTracked, type TrackedEntry } from "../ledger.ts";
import { childFolder, parentFolder, sortPaths } from "../paths.ts";
import { describeSkip } from "../report.ts";
import { createDocuments } from "./create-documents.ts";
import { moveIntoFolder } from "./follow-moves.ts";
import type { Pass } from "./pass.ts";
import { reconcile } from "./reconcile.ts";
import { restoreDocument } from "./revive.ts";

const mostNotesPerCommit = 500;
/** A commit holds the event loop, and over HTTP it is one request. */
const mostBytesPerCommit = 2 * 1024 * 1024;

export async function addNotes(pass: Pass): Promise<void> {
  const { disk, ledger, report } = pass;
  let batch: string[] = [];
  let bytes = 0;
  let added = 0;
  const flush = async (): Promise<void> => {
    await addBatch(pass, batch);
    added += batch.length;
    [batch, bytes] = [[], 0];
  };
  for (const path of sortPaths(pass.unclaimed)) {
    if (ledger.namesakes(path).length > 0) {
      await flush();
      let isDone = true;
      await report.attempt(path, async () => {
        isDone = await returnToDocument(pass, path);
      });
      if (isDone) {
        report.advance(path);
        continue;
      }
    }
    bytes += disk.size(path);
    // Batches start small, so that a short run shows its progress and can be stopped.
    if (batch.push(path) >= Math.min(added, mostNotesPerCommit) || bytes > mostBytesPerCommit) await flush();
  }
  await flush();
}

async function addBatch(pass: Pass, paths: string[]): Promise<void> {
  const [first, second] = paths;
  if (first === undefined) return;
  await pass.report.pause();
  try {
    await createDocuments(pass, paths);
  } catch (error) {
    if (second === undefined) pass.report.skip(first, error);
    else {
      // This rethrows a fault that is not one note's. Halving the batch finds the note.
      describeSkip(first, error);
      await addBatch(pass, paths.slice(0, paths.length >> 1));
      return addBatch(pass, paths.slice(paths.length >> 1));
    }
  }
  for (const path of paths) pass.report.advance(path);
}

/** Gives the note to the document of its subfolder, or to the one that was deleted along with it. */
async function returnToDocument(pass: Pass, path: string): Promise<boolean> {
  const { disk, ledger } = pass;
  const holder = ledger.owner(childFolder(path));
  if (holder && !holder.deleted) return reconcile(pass, holder, path).then(() => true);
  // Restoring a document brings its children back too, which a new note of the same name should not do.
  const isFormerOwner = (entry: FileEntry): entry is TrackedEntry =>
    entry.deleted &&
    !isTracked(entry as FileEntry) &&
    entry.record?.path === path &&
    (ledger.children(entry.id).length === 0 || entry.record.hash === disk.read(path).hash);
  const former = ledger.namesakes(path).findLast(isFormerOwner);
  if (!former) return false;
  await restoreDocument(pass, former);
  for (const { record, ...entry } of ledger.subtree(former)) {
    const isBack = record && !entry.deleted && disk.has(record.path) && !ledger.owner(record.path);
    if (isBack) ledger.setRecord({ ...entry, record }, { ...record, gone: undefined });
  }
  await moveIntoFolder(pass, [former], parentFolder(path));
  pass.report.count(former.id, "updated");
  // The next pass merges the text, and writes any child that has come back without its note.
  pass.report.isUnfinished = true;
  return true;
}
