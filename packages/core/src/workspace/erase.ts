// Erasure reaches into every feature, so it lives above them all.
import { dropShares, eraseDocuments, findPurged } from "../documents/removal.ts";
import { type InfoRow, infoColumns, parseId } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { eraseMemoryScope, forgetMemories } from "../memory/index.ts";
import { eraseProposals, purgeProposals } from "../proposals/index.ts";
import { removeFromIndex, removeScopeFromIndex } from "../search/index.ts";
import { type TableName, tables } from "../storage/tables.ts";
import { releaseTokens } from "./shares.ts";

async function eraseEverywhere(transaction: Transaction, rows: readonly InfoRow[]): Promise<void> {
  transaction.kind = "erasure";
  transaction.delete("tallies", [[]]);
  if (rows.length === 0) return;
  await purgeProposals(transaction, rows);
  await forgetMemories(transaction, rows);
  await eraseDocuments(transaction, rows);
}

export async function purgeDocument(handle: Handle, id: string): Promise<{ ids: string[] }> {
  const { ids, tokens } = await handle.write(async (transaction) => {
    const rows = await findPurged(transaction, parseId(id));
    const tokens = await dropShares(transaction, rows);
    // A link that outlived its document would open the next one to take the id.
    transaction.restsOnNoNewRow({ table: "activity", prefix: [], where: { action: "shared" } });
    await removeFromIndex(transaction, rows);
    await eraseEverywhere(transaction, rows);
    return { ids: rows.map((row) => row.id), tokens };
  });
  await releaseTokens(handle, tokens);
  return { ids };
}

export async function eraseScope(handle: Handle, scope: string): Promise<void> {
  await handle.write(async (transaction) => {
    const [memories, events] = await transaction.read([
      { table: "documents", index: "changes", prefix: [scope], columns: infoColumns },
      { table: "activity", prefix: [], where: { scope }, columns: ["seq", "ordinal"] },
    ]);
    // The team goes on working, so this rests only on the scope's own events, and on there being no import.
    transaction.restsOnNoNewRow({ table: "activity", prefix: [], where: { scope } });
    transaction.restsOnNo("erasure");
    await eraseEverywhere(transaction, memories);
    await eraseProposals(transaction, scope);
    eraseMemoryScope(transaction, scope);
    removeScopeFromIndex(transaction, scope);
    // The record of the erasure names none of what it erased.
    transaction.events.length = 0;
    transaction.delete(
      "activity",
      events.map(({ seq, ordinal }) => [seq, ordinal]),
    );
    transaction.emit({ type: "reset" });
  });
}

export async function eraseUser(handle: Handle): Promise<void> {
  await handle.write(async (transaction) => {
    transaction.kind = "erasure";
    for (const table of Object.keys(tables)) transaction.delete(table as TableName, [[]]);
    transaction.emit({ type: "reset" });
  });
  await releaseTokens(handle, "all");
}
