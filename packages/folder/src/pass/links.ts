import type { Edit, FileEntry } from "@agent-docs/core";
import { mendAttachmentLinks } from "./attachments.ts";
import type { FormerName, Pass } from "./pass.ts";

/** Proposes the edits that keep links working, once every note is in: an editor may have mended them itself. */
export async function proposeLinkEdits(pass: Pass): Promise<void> {
  for (const [entry, former] of pass.formerNames)
    if (!entry.deleted)
      await pass.report.attempt(entry.record?.path ?? "", () => proposeFor(pass, entry, former));
}

/** The edits by document: for links to the entry and all under it, and for theirs to documents and attachments. */
async function planEdits(pass: Pass, entry: FileEntry, former: FormerName): Promise<Map<string, Edit[]>> {
  const planned = await pass.workspace.documents.linkEdits(entry.id, { ...former, done: true });
  const mends = new Map(planned.map(({ documentId, edits }) => [documentId, edits]));
  for (const below of pass.ledger.subtree(entry)) {
    const from = pass.formerFolders.get(below);
    if (from === undefined || below.deleted) continue;
    pass.formerFolders.delete(below);
    const edits = await mendAttachmentLinks(pass, below, from, mends.get(below.id) ?? []);
    if (edits.length > 0) mends.set(below.id, edits);
  }
  return mends;
}

async function proposeFor(pass: Pass, entry: FileEntry, former: FormerName): Promise<void> {
  const {
    workspace: { proposals },
    report,
  } = pass;
  const together = Array.from(await planEdits(pass, entry, former), ([id, what]) => ({ id, what }));
  if (together.length === 0) return;
  // Whoever renamed it in the workspace may have proposed the same.
  const { items } = await proposals.list({ status: "pending", documentId: together[0]?.id });
  const summary = `Keep the links to "${entry.title.slice(0, 100)}" working`;
  const wanted = together.flatMap(({ what }) =>
    what.flatMap((edit) => ("content" in edit ? edit.content : [])),
  );
  if (items.some(({ changes }) => wanted.every((text) => changes.some(({ after }) => after.includes(text)))))
    return;
  const { id } = await proposals.create(null, { together }, { summary });
  report.proposals.push({ path: entry.record?.path ?? "", proposalId: id, reason: "links" });
}
