import { pace } from "../common/pace.ts";
import { requireWritable } from "../kernel/access.ts";
import { mostRowConditions, type Snapshot, type Transaction, thisCommit } from "../kernel/transaction.ts";
import { takeCachedDocument } from "./cache.ts";
import { writeTags } from "./fields.ts";
import type { Author } from "./history/log.ts";
import { removeFromLinkIndex } from "./links/link-index.ts";
import { checkKeysFree } from "./memory-digests.ts";
import { lastChild, positionAfter, requireBelowRoot, subtreeLevels, topOfTree } from "./places.ts";
import { anyDocument, deleteBodies, emitDocumentEvent, type InfoRow, liveDocument } from "./rows.ts";

function restOnRows(snapshot: Snapshot, rows: readonly InfoRow[]): void {
  if (rows.length > mostRowConditions) snapshot.restsOnWorkspace();
  else for (const { id, seq } of rows) snapshot.restsOnRow("documents", [id], { seq });
}

/** What deleting the document would take, parents first. A transaction rests on all of it. */
export async function liveSubtree(snapshot: Snapshot, root: InfoRow): Promise<InfoRow[]> {
  const rows = (await subtreeLevels(snapshot, root, (row) => !row.deleted)).flat();
  restOnRows(snapshot, rows);
  return rows;
}

function setDeleted(
  transaction: Transaction,
  rows: readonly InfoRow[],
  deletedAt: number | null,
  author: Author,
): void {
  const deleted = Number(deletedAt !== null);
  for (const [index, row] of rows.entries()) {
    transaction.update("documents", [row.id], {
      deleted,
      deletedAt,
      seq: thisCommit,
      ordinal: rows.length - index,
    });
    emitDocumentEvent(transaction, deleted ? "document.deleted" : "document.restored", row, author);
  }
}

/** Deletes what `liveSubtree` gave. */
export function deleteDocuments(
  transaction: Transaction,
  rows: readonly InfoRow[],
  author: Author = {},
): void {
  if (rows[0]) requireBelowRoot(transaction, rows[0], "delete");
  setDeleted(transaction, rows, transaction.now, author);
}

/**
 * What restoring the document would bring back, parents first: all that was deleted in the same call.
 * Throws `conflict` for a memory whose key is taken.
 */
export async function deletedSubtree(snapshot: Snapshot, root: InfoRow): Promise<InfoRow[]> {
  await checkKeysFree(snapshot, [root]);
  snapshot.restsOnRow("documents", [root.id], { seq: root.seq });
  const together = (row: InfoRow): boolean => row.seq === root.seq && row.deletedAt === root.deletedAt;
  return (await subtreeLevels(snapshot, root, together)).flat();
}

export async function hasDeletedParent(snapshot: Snapshot, { parentId }: InfoRow): Promise<boolean> {
  return parentId !== "" && (await anyDocument(snapshot, parentId)).deleted === 1;
}

/** Deletes the documents' share links, and gives their tokens. */
export async function dropShares(transaction: Transaction, rows: readonly InfoRow[]): Promise<string[]> {
  const keys = rows.map((row) => [row.id]);
  const [shares] = await transaction.read([{ table: "shares", index: "document", keys }]);
  transaction.delete(
    "shares",
    shares.map((share) => [share.id]),
  );
  return shares.map((share) => share.token);
}

/** Restores what was deleted in the same call. If the parent is still deleted, the document goes to the root. */
export async function restoreDocument(
  transaction: Transaction,
  id: string,
  author: Author = {},
): Promise<InfoRow> {
  const root = await anyDocument(transaction, id);
  requireWritable(transaction, root.scope);
  if (!root.deleted) return root;
  requireBelowRoot(transaction, root, "restore");
  const rows = await deletedSubtree(transaction, root);
  setDeleted(transaction, rows, null, author);
  // A deleted document's links open nothing, and must not work again unannounced.
  if (root.type === "document") await dropShares(transaction, rows);

  const restored = { ...root, deleted: 0, deletedAt: null };
  if (!(await hasDeletedParent(transaction, root))) return restored;
  const parentId = topOfTree(transaction);
  if (parentId) await liveDocument(transaction, parentId);
  const [[last]] = await transaction.read([lastChild(parentId)]);
  const place = { parentId, position: positionAfter(last) };
  transaction.update("documents", [id], place);
  return { ...restored, ...place };
}

/** What purging the document would erase, parents first. */
export async function findPurged(transaction: Transaction, id: string): Promise<InfoRow[]> {
  const root = await anyDocument(transaction, id);
  requireBelowRoot(transaction, root, "purge");
  const rows = (await subtreeLevels(transaction, root, () => true)).flat();
  restOnRows(transaction, rows);
  return rows;
}

/** Deletes the documents' rows, bodies, history and tags. */
export async function eraseDocuments(transaction: Transaction, rows: readonly InfoRow[]): Promise<void> {
  const ids = rows.map((row) => row.id);
  const keys = ids.map((id) => [id]);
  transaction.delete("documents", keys);
  transaction.delete("files", keys);
  deleteBodies(transaction, ids);
  await removeFromLinkIndex(transaction, ids);
  for (const row of rows) {
    takeCachedDocument(transaction, row.id);
    writeTags(transaction, row.id, row.tags, "[]");
    emitDocumentEvent(transaction, "document.purged", row, {});
    await pace();
  }
}
