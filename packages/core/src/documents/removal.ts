import { AgentDocsError } from "../api/errors.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import { forgetMemories } from "../memory/index.ts";
import { removeFromIndex } from "../search/index.ts";
import { writeTags } from "./fields.ts";
import { lastChild, positionAfter, subtreeLevels } from "./places.ts";
import { documentNotFound, eventOf, type InfoRow, infoRows } from "./rows.ts";

/** What deleting the document would take, parents first. */
export async function liveSubtree(snapshot: Snapshot, root: InfoRow): Promise<InfoRow[]> {
  return (await subtreeLevels(snapshot, root, (row) => !row.deleted)).flat();
}

function setDeleted(transaction: Transaction, rows: readonly InfoRow[], deletedAt: number | null): void {
  const deleted = Number(deletedAt !== null);
  for (const [index, row] of rows.entries()) {
    transaction.update("documents", [row.id], {
      deleted,
      deletedAt,
      seq: transaction.nextSeq,
      ordinal: rows.length - index,
    });
    transaction.emit(eventOf(deleted ? "document.deleted" : "document.restored", row));
  }
}

export function deleteDocuments(transaction: Transaction, rows: readonly InfoRow[]): void {
  setDeleted(transaction, rows, transaction.now);
}

async function anyDocument(snapshot: Snapshot, id: string): Promise<InfoRow> {
  const [row] = await infoRows(snapshot, [id]);
  if (!row) throw documentNotFound(id);
  return row;
}

/** A key belongs to one live memory at a time. */
export async function checkKeysFree(snapshot: Snapshot, keys: readonly string[]): Promise<void> {
  if (keys.length === 0) return;
  const holders = await snapshot.rows({
    table: "documents",
    index: "key",
    keys: keys.map((key) => [key]),
    columns: ["id", "key", "deleted"],
  });
  const holder = holders.find((row) => !row.deleted);
  if (!holder) return;
  const message = `The memory ${JSON.stringify(holder.id)} holds the key ${JSON.stringify(holder.key)} now. Delete that one first.`;
  throw new AgentDocsError("conflict", message, { id: holder.id });
}

/** Restores what was deleted in the same call. If the parent is still deleted, the document goes to the root. */
export async function restoreDocument(transaction: Transaction, id: string): Promise<InfoRow> {
  const root = await anyDocument(transaction, id);
  if (!root.deleted) return root;
  if (root.key !== null) await checkKeysFree(transaction, [root.key]);
  const together = (row: InfoRow): boolean => row.seq === root.seq && row.deletedAt === root.deletedAt;
  setDeleted(transaction, (await subtreeLevels(transaction, root, together)).flat(), null);

  const restored = { ...root, deleted: 0, deletedAt: null };
  if (root.parentId === "" || !(await anyDocument(transaction, root.parentId)).deleted) return restored;
  const place = { parentId: "", position: positionAfter((await transaction.rows(lastChild("")))[0]) };
  transaction.update("documents", [id], place);
  return { ...restored, ...place };
}

/** Gives the ids erased, and the tokens of their share links. */
export async function purgeDocument(
  transaction: Transaction,
  id: string,
): Promise<{ ids: string[]; tokens: string[] }> {
  const rows = (await subtreeLevels(transaction, await anyDocument(transaction, id), () => true)).flat();
  const keys = rows.map((row) => [row.id]);
  const [proposals, shares] = await transaction.read([
    { table: "proposals", index: "document", keys, columns: ["id"] },
    { table: "shares", index: "document", keys, columns: ["id", "token"] },
  ]);
  await removeFromIndex(transaction, rows);
  await forgetMemories(transaction, rows);
  for (const table of ["documents", "chunks", "versions", "checkpoints"] as const)
    transaction.delete(table, keys);
  transaction.delete(
    "proposals",
    proposals.map((proposal) => [proposal.id]),
  );
  transaction.delete(
    "shares",
    shares.map((share) => [share.id]),
  );
  for (const row of rows) {
    writeTags(transaction, row.id, row.tags, "[]");
    transaction.emit(eventOf("document.purged", row));
  }
  transaction.kind = "erasure";
  return { ids: rows.map((row) => row.id), tokens: shares.map((share) => share.token) };
}
