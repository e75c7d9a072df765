import type { PruneInput } from "../../api/history.ts";
import { splitIntoBatches } from "../../common/batches.ts";
import { groupBy } from "../../common/group-by.ts";
import { isUnlimited, visibleScopes } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";
import { anyDocument, findVisible } from "../rows.ts";

const documentsPerCommit = 50;

/** The documents that have more than one version. An owner with no limits prunes every scope. */
async function listRevised(snapshot: Snapshot, documentId: string | undefined): Promise<string[]> {
  if (documentId !== undefined) return [(await anyDocument(snapshot, documentId)).id];
  const prefixes = isUnlimited(snapshot) ? [[]] : visibleScopes(snapshot).map((scope) => [scope]);
  const columns = ["id", "type", "scope", "parentId", "version"] as const;
  const found = await snapshot.read(
    prefixes.map((prefix) => ({ table: "documents" as const, index: "changes", prefix, columns })),
  );
  const revised = found.flat().filter((row) => row.version > 1);
  return (isUnlimited(snapshot) ? revised : await findVisible(snapshot, revised)).map((row) => row.id);
}

/** History runs backwards from today, so the oldest versions can go without a change to the others. */
async function dropVersions(
  transaction: Transaction,
  ids: readonly string[],
  before: number,
): Promise<number> {
  const keys = ids.map((id) => [id]);
  const [versions, checkpoints] = await transaction.read([
    { table: "versions", keys, columns: ["documentId", "version", "at"] },
    { table: "checkpoints", keys, columns: ["documentId", "version"] },
  ]);
  transaction.restsOnNo("erasure");
  const oldestKept = new Map<string, number>();
  for (const [id, own] of groupBy(versions, (row) => row.documentId)) {
    const ordered = own.sort((a, b) => a.version - b.version);
    const firstLater = ordered.findIndex(({ at }) => at >= before);
    const kept = firstLater < 0 ? ordered.at(-1) : ordered[firstLater - 1];
    if (!kept || kept === ordered[0]) continue;
    oldestKept.set(id, kept.version);
    // Its undo holds text of the version before it.
    transaction.update("versions", [id, kept.version], { undo: "{}" });
  }
  const droppedKeys = (rows: { documentId: string; version: number }[]): [string, number][] =>
    rows
      .filter((row) => row.version < (oldestKept.get(row.documentId) ?? 0))
      .map((row) => [row.documentId, row.version]);
  const dropped = droppedKeys(versions);
  transaction.delete("versions", dropped);
  transaction.delete("checkpoints", droppedKeys(checkpoints));
  transaction.kind = "erasure";
  return dropped.length;
}

export async function pruneHistory(
  handle: Handle,
  { before, documentId }: PruneInput,
): Promise<{ versions: number }> {
  const ids = await handle.read((snapshot) => listRevised(snapshot, documentId));
  let versions = 0;
  for (const batch of splitIntoBatches(ids, documentsPerCommit))
    versions += await handle.write((transaction) => dropVersions(transaction, batch, Date.parse(before)));
  return { versions };
}
