import type { FileEntry } from "@agent-docs/core";
import type { FormerName, Pass } from "./pass.ts";

/** Proposes the edits that keep links working, once every note is in: an editor may have mended them itself. */
export async function proposeLinkEdits(pass: Pass): Promise<void> {
  for (const [entry, former] of pass.formerNames)
    if (!entry.deleted)
      await pass.report.attempt(entry.record?.path ?? "", () => proposeFor(pass, entry, former));
}

async function proposeFor({ workspace, report }: Pass, entry: FileEntry, former: FormerName): Promise<void> {
  const { documents, proposals } = workspace;
  const mends = await documents.linkEdits(entry.id, { ...former, done: true });
  if (mends.length === 0) return;
  const together = mends.map(({ documentId, edits }) => ({ id: documentId, what: edits }));
  // Whoever renamed it in the workspace may have proposed the same.
  const { items } = await proposals.list({ status: "pending", documentId: together[0]?.id });
  const summary = `Keep the links to "${entry.title.slice(0, 100)}" working`;
  const wanted = mends.flatMap(({ edits }) =>
    edits.flatMap((edit) => ("content" in edit ? edit.content : [])),
  );
  if (items.some(({ changes }) => wanted.every((text) => changes.some(({ after }) => after.includes(text)))))
    return;
  const { id } = await proposals.create(null, { together }, { summary });
  report.proposals.push({ path: entry.record?.path ?? "", proposalId: id, reason: "links" });
}
