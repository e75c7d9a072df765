import { splitIntoBatches } from "../common/batches.ts";
import { digestText } from "../common/hash.ts";
import { pace } from "../common/pace.ts";
import { foldKey, memoryDigests } from "../documents/memory-digests.ts";
import type { InfoRow } from "../documents/rows.ts";
import { isUnlimited } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import {
  findVisibleProposals,
  packPlan,
  parseReplaced,
  readOutline,
  type StoredPlan,
  toPlan,
} from "./record.ts";

const rowsPerRead = 500;

const toKeys = (ids: readonly string[]): string[][] => [...new Set(ids)].map((id) => [id]);

async function deleteProposals(transaction: Transaction, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const keys = toKeys(ids);
  const [links] = await transaction.read([{ table: "proposalLinks", index: "proposal", keys }]);
  transaction.delete("proposals", keys);
  transaction.delete(
    "proposalLinks",
    links.map(({ documentId, proposalId }) => [documentId, proposalId]),
  );
}

/** The proposals that would have made one of the memories, before it was there: by its key, or in its words. */
async function findForerunners(transaction: Transaction, memories: readonly InfoRow[]): Promise<string[]> {
  if (memories.length === 0) return [];
  const scopes = [...new Set(memories.map(({ scope }) => scope))];
  const known = new Set(
    memories.flatMap(({ scope, digest, key }) => [
      `${scope} text ${digest}`,
      ...(key === null ? [] : [`${scope} key ${foldKey(key)}`]),
    ]),
  );
  const found = await transaction.read(
    scopes.flatMap((scope) =>
      ['"type":"remember"', '"type":"memory"'].map(
        (text) =>
          ({
            table: "proposals",
            index: "recent",
            prefix: [scope],
            contains: { column: "action", text },
            columns: ["id", "scope", "action"],
          }) as const,
      ),
    ),
  );
  const isKnown = ({ scope, action }: { scope: string; action: string }): boolean => {
    const plan = JSON.parse(action) as StoredPlan;
    if (plan.type !== "remember" && plan.type !== "create") return false;
    const { content = "", key } = plan.input as { content?: string; key?: string };
    // A memory of format 1 has the digest of its exact text.
    const digests = [memoryDigests(content, null).digest, digestText(content)];
    return (
      digests.some((digest) => known.has(`${scope} text ${digest}`)) ||
      (key !== undefined && known.has(`${scope} key ${foldKey(key)}`))
    );
  };
  return found
    .flat()
    .filter(isKnown)
    .map(({ id }) => id);
}

/** The proposals for a new document or memory that these replaced, and so on back. Each has another document id. */
async function findReplacedCreations(transaction: Transaction, ids: readonly string[]): Promise<string[]> {
  const found = new Set<string>();
  for (let later = ids; later.length > 0; ) {
    const [rows] = await transaction.read([
      { table: "proposals", keys: toKeys(later), columns: ["replaces"] },
    ]);
    const keys = toKeys(rows.flatMap(parseReplaced));
    if (keys.length === 0) break;
    const [replaced] = await transaction.read([
      { table: "proposals", keys, columns: ["id", "documentId", "action"] },
    ]);
    later = replaced
      .filter((row) => ["create", "remember", "together"].includes(readOutline(row).action))
      .map(({ id }) => id)
      .filter((id) => !found.has(id));
    for (const id of later) found.add(id);
  }
  return [...found];
}

/** Deletes every proposal that holds text of the documents. Call it in the transaction that purges them. */
export async function purgeProposals(transaction: Transaction, rows: readonly InfoRow[]): Promise<void> {
  if (rows.length === 0) return;
  const ids = await findForerunners(
    transaction,
    rows.filter(({ type }) => type === "memory"),
  );
  for (const batch of splitIntoBatches(rows, rowsPerRead)) {
    const keys = batch.map(({ id }) => [id]);
    const [own, links] = await transaction.read([
      { table: "proposals", index: "document", keys, columns: ["id"] },
      { table: "proposalLinks", keys },
    ]);
    for (const { id } of own) ids.push(id);
    for (const { proposalId } of links) ids.push(proposalId);
    await pace();
  }
  for (const scope of new Set(rows.map((row) => row.scope)))
    transaction.restsOnNoNewRow({ table: "proposals", index: "recent", prefix: [scope] });
  await deleteProposals(transaction, ids.concat(await findReplacedCreations(transaction, ids)));
}

/** Takes a conversation's words out of the proposals to remember something. Call it in the transaction that deletes it. */
export async function eraseProposedQuotes(
  transaction: Transaction,
  scope: string,
  sessionId: string,
): Promise<void> {
  const ofScope = { table: "proposals", index: "recent", prefix: [scope] as [string] } as const;
  const [rows] = await transaction.read([
    { ...ofScope, where: { onMemory: 1 }, contains: { column: "action", text: '"quote":' } },
  ]);
  transaction.restsOnNoNewRow({ ...ofScope, where: { onMemory: 1 } });
  for (const row of rows) {
    const action = JSON.parse(row.action) as StoredPlan;
    if (action.type !== "remember" || (action.input.sessionId ?? row.sessionId) !== sessionId) continue;
    delete action.input.source?.quote;
    const columns = await packPlan(toPlan(row.documentId, action), true);
    transaction.restsOnRow("proposals", [row.id], { decisions: row.decisions });
    transaction.update("proposals", [row.id], { ...columns, outcomeLine: null });
  }
}

/** Deletes a scope's proposals. Call it in the transaction that erases the scope. */
export async function eraseProposals(transaction: Transaction, scope: string): Promise<void> {
  const [rows] = await transaction.read([
    { table: "proposals", index: "recent", prefix: [scope], columns: ["id"] },
  ]);
  await deleteProposals(
    transaction,
    rows.map(({ id }) => id),
  );
}

/** Deletes decided proposals, a batch to a commit. */
export async function pruneProposals(handle: Handle, before: number): Promise<{ pruned: number }> {
  const columns = ["id", "status", "decidedAt", "scope", "onMemory", "documentId"] as const;
  let pruned = 0;
  for (let from: string | undefined = ""; from !== undefined; ) {
    const start: string = from;
    const batch = await handle.write(async (transaction) => {
      const [rows] = await transaction.read([
        {
          table: "proposals",
          prefix: [],
          from: start,
          limit: rowsPerRead + 1,
          columns: handle.access.under === null ? columns : [...columns, "action" as const],
        },
      ]);
      const old = rows
        .slice(0, rowsPerRead)
        .filter(({ status, decidedAt }) => status !== "pending" && Number(decidedAt) < before);
      const ids = (isUnlimited(handle) ? old : await findVisibleProposals(transaction, old)).map(
        ({ id }) => id,
      );
      await deleteProposals(transaction, ids);
      return { count: ids.length, next: rows[rowsPerRead]?.id };
    });
    pruned += batch.count;
    from = batch.next;
  }
  return { pruned };
}
