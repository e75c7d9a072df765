import type { FileEntry } from "@agent-docs/core";
import { Skip } from "../report.ts";
import type { Pass } from "./pass.ts";

/** Restores a document, and takes into the pass all that comes back with it. */
export async function restoreDocument(pass: Pass, entry: FileEntry): Promise<void> {
  const subtree = pass.ledger.subtree(entry);
  await pass.workspace.documents.restore(entry.id);
  await pass.ledger.load(subtree.map(({ id }) => id));
  for (const below of subtree) pass.entries.add(below);
}

/** For a document that was deleted while its note stayed. Only `overwrite` brings it back, with its folders. */
export async function reviveDocument(pass: Pass, entry: FileEntry): Promise<void> {
  if (!entry.deleted) return;
  if (!pass.overwrite)
    throw new Skip("deleted", `The document for ${entry.record?.path} was deleted. Overwrite to restore it.`);
  for (const each of [entry, ...pass.ledger.ancestors(entry)].reverse())
    if (each.deleted) await restoreDocument(pass, each);
}
