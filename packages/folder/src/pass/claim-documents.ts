// A document that was made in the workspace goes to one folder, the first to sync it. Otherwise a note that was meant
// for a private vault would also be written to a repository that shares the workspace.
import type { FileEntry } from "@agent-docs/core";
import { Ledger } from "../ledger.ts";
import { belongs, type Mirror } from "../mirror.ts";
import { readOrigin } from "../origin.ts";

/** Claims are the records of this source, which no folder's can equal. Their `path` is the folder's source. */
const claimsSource = "claims";

/** Notes which of these documents another folder has claimed, and claims the rest that belong here. */
export async function claimDocuments(mirror: Mirror, entries: Iterable<FileEntry>): Promise<void> {
  const { workspace, source, claimedElsewhere } = mirror;
  const made = [...entries].filter(
    (entry) => !entry.record && !readOrigin(entry.metadata) && belongs(mirror, entry),
  );
  const claims = new Ledger(workspace.files, claimsSource, true);
  await claims.load(made.map(({ id }) => id));
  for (const { id, record } of claims.entries.values())
    if (record && record.path !== source) claimedElsewhere.add(id);
  const claim = { path: source, hash: source, version: 1, title: "", tags: [], parentId: null, stamp: "" };
  for (const entry of made) if (belongs(mirror, entry)) claims.setRecord({ ...entry }, claim);
  await claims.save();
}
