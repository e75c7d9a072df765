// Of the folders that stand for one place in the tree, the first to sync a document that was made there gets it.
// Otherwise a note that was meant for a private vault would also be written to a repository that shares the workspace.
import type { FileEntry } from "@agent-docs/core";
import { hashText } from "../disk.ts";
import { Ledger } from "../ledger.ts";
import { withLock } from "../lock.ts";
import { belongs, type Mirror } from "../mirror.ts";
import { readOrigin } from "../origin.ts";
import { Skip } from "../report.ts";
import type { Pass } from "./pass.ts";

/** Notes which of these documents another folder has claimed, and claims the rest that belong here. */
export async function claimDocuments(mirror: Mirror, entries: Iterable<FileEntry>): Promise<void> {
  const { workspace, source, rootId, claimedElsewhere } = mirror;
  const made = [...entries].filter(
    (entry) => !entry.record && !readOrigin(entry.metadata) && belongs(mirror, entry),
  );
  if (made.length === 0) return;
  // Claims are the records of this source, which no folder's can equal. Their `path` is the folder's source.
  const claimsSource = rootId === null ? "claims" : `claims-${hashText(rootId)}`;
  const claims = new Ledger(workspace.files, claimsSource, true);
  const claim = { path: source, hash: source, version: 1, title: "", tags: [], parentId: null, stamp: "" };
  // The watchers of all folders hear of a new document at the same moment.
  await withLock(claimsSource, undefined, async () => {
    await claims.load(made.map(({ id }) => id));
    for (const { id, record } of claims.entries.values())
      if (record && record.path !== source) claimedElsewhere.add(id);
    for (const entry of made) if (belongs(mirror, entry)) claims.setRecord({ ...entry }, claim);
    await claims.save();
  });
}

/** Whoever syncs an empty folder, as after restoring a backup, may expect the notes of the folder that they had. */
export function explainEmptyFolder(pass: Pass): void {
  const { disk, ledger, rootId, report } = pass;
  if (disk.listing.notes.size > 0) return;
  if (ledger.children(rootId).every((entry) => entry.deleted || belongs(pass, entry))) return;
  const advice = "To have them here too, export to this folder once, and then sync.";
  report.skip(".", new Skip("elsewhere", `The workspace's documents belong to another folder. ${advice}`));
}
