// Deletions, in both directions. An edit on one side outweighs a deletion on the other.
import type { FileEntry } from "@agent-docs/core";
import { hashText } from "../disk.ts";
import { unlessNotFound } from "../errors.ts";
import { isTracked, type TrackedEntry } from "../ledger.ts";
import { belongs } from "../mirror.ts";
import { titleFromPath } from "../note/names.ts";
import { readOrigin } from "../origin.ts";
import { childFolder, isFolder } from "../paths.ts";
import { Skip } from "../report.ts";
import { createDocuments } from "./create-documents.ts";
import { moveIntoFolder } from "./follow-moves.ts";
import type { Pass } from "./pass.ts";

function untrack({ ledger }: Pass, entry: TrackedEntry): void {
  ledger.setRecord(entry, { ...entry.record, gone: "deleted" });
}

/** Removes the notes of documents that were deleted, or moved out of the folder's part of the tree. */
export async function removeNotes(pass: Pass, moves: Map<TrackedEntry, string>): Promise<void> {
  const { disk, report } = pass;
  for (const entry of [...pass.entries].filter(isTracked).filter((each) => !belongs(pass, each))) {
    const { hash } = entry.record;
    const path = moves.get(entry) ?? entry.record.path;
    moves.delete(entry);
    await report.attempt(path, async () => {
      if (!disk.has(path) && !disk.isMissing(path)) return;
      const note = disk.has(path) && !isFolder(path) ? disk.read(path) : undefined;
      if (note?.hash === hash) {
        disk.remove(note);
        report.count(entry.id, "deleted");
      } else if (note) pass.unclaimed.add(path);
      if (path !== entry.record.path)
        pass.ledger.setRecord(entry, { ...entry.record, path, title: titleFromPath(path) });
      untrack(pass, entry);
      pass.leftFolders.add(childFolder(path));
    });
  }
}

/** Whether the document should outlive its note: it has text or a title that the note never had, or another home. */
async function outlivesNote(
  { workspace, direction, source, mayWrite }: Pass,
  entry: TrackedEntry,
): Promise<boolean> {
  const { record } = entry;
  if (!mayWrite || entry.title !== record.title) return true;
  if (entry.version === record.version && direction === "sync") return false;
  const document = await workspace.documents.get(entry.id).catch(unlessNotFound);
  if (!document) return false;
  const isCopy = direction === "export" && (readOrigin(document.metadata)?.source ?? source) !== source;
  return isCopy || hashText(document.content) !== record.hash;
}

/**
 * Deletes the documents whose notes have gone, unless all notes have gone at once. One that is to stay is
 * untracked, so that the pass gives it a note again.
 */
export async function followMissingNotes(
  pass: Pass,
  missing: TrackedEntry[],
  hasVanished: boolean,
): Promise<void> {
  const { direction, disk, ledger, report } = pass;
  const gone = missing.filter(
    (entry) => isTracked(entry) && disk.isMissing(entry.record.path) && !pass.stuck.has(entry),
  );
  const doomed = new Set<FileEntry>();
  // Children first: a document goes only if all under it does.
  for (const entry of ledger.sortParentsFirst(gone).reverse()) {
    const { path } = entry.record;
    const wentWithAll = hasVanished || entry.record.gone === "vanished";
    const staying = ledger.children(entry.id).filter((child) => !child.deleted && !doomed.has(child));
    if (wentWithAll && direction === "sync" && belongs(pass, entry)) {
      if (!entry.record.gone) ledger.setRecord(entry, { ...entry.record, gone: "vanished" });
      const advice = "Put it back, export to write it again, or delete the document.";
      if (!isFolder(path))
        report.skip(
          path,
          new Skip("missing", `It went with all the other notes, so its document was kept. ${advice}`),
        );
    } else if (wentWithAll || !belongs(pass, entry) || (await outlivesNote(pass, entry)))
      untrack(pass, entry);
    else if (staying.length === 0) doomed.add(entry);
    else if (!disk.has(childFolder(path))) untrack(pass, entry);
    else
      await report.attempt(path, async () => {
        // `Plan.md` has gone and `Plan/` has not, so the subfolder needs a document of its own.
        if (ledger.holder(childFolder(path)) === entry) await createDocuments(pass, [childFolder(path)]);
        await moveIntoFolder(pass, staying, childFolder(path));
        doomed.add(entry);
      });
  }
  // One call for each subtree, so that restoring a subfolder's document brings back all that went with it.
  for (const entry of [...doomed].reverse())
    await report.attempt(entry.record?.path ?? "", () => deleteDocument(pass, entry));
}

async function deleteDocument(pass: Pass, entry: FileEntry): Promise<void> {
  const { workspace, ledger, report } = pass;
  if (entry.deleted) return;
  await workspace.documents.delete(entry.id).catch(unlessNotFound);
  for (const each of ledger.subtree(entry).filter(({ deleted }) => !deleted)) {
    ledger.put({ ...each, deleted: true });
    if (!isTracked(each)) continue;
    untrack(pass, each);
    if (!isFolder(each.record.path)) report.count(each.id, "deleted");
  }
}
