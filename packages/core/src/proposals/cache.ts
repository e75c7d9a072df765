// A proposal is often decided or replaced moments after this process made it. Keeping the row saves that call a read.
// The commit checks what was kept, so a row that has gone out of date costs a retry and never a wrong result.
import { perInstance } from "../kernel/instance.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { findVisibleProposals, type ProposalRecord, type ProposalRow, parseRecord } from "./record.ts";

const mostKept = 100;

/** Oldest first. `version` is the document's, at which nothing of the proposal's step had been applied. */
const cachedRows = perInstance(() => new Map<string, { row: ProposalRow; version: number }>());
const toKey = ({ userId }: Transaction, id: string): string => `${userId}\0${id}`;

export function cacheProposal(transaction: Transaction, row: ProposalRow, version: number): void {
  transaction.afterCommit((seq) => {
    const kept = cachedRows(transaction.instance);
    kept.set(toKey(transaction, row.id), { row: { ...row, seq }, version });
    const [oldest] = kept.keys();
    if (kept.size > mostKept) kept.delete(oldest as string);
  });
}

/** Gives a kept proposal once. The transaction then assumes that neither it nor its step has had a decision. */
export async function takeCachedProposal(
  transaction: Transaction,
  id: string,
): Promise<ProposalRecord | undefined> {
  const kept = cachedRows(transaction.instance);
  const { row, version = 0 } = kept.get(toKey(transaction, id)) ?? {};
  kept.delete(toKey(transaction, id));
  if (!row || (await findVisibleProposals(transaction, [row])).length === 0) return undefined;
  transaction.assumes({ range: { table: "proposals", prefix: [id], where: { decisions: 0 } }, exists: true });
  const record = await parseRecord(row);
  if (row.step !== null && record.plan.parts.some(({ action }) => "changes" in action))
    transaction.assumes({
      range: { table: "documents", prefix: [row.documentId], where: { version } },
      exists: true,
    });
  return record;
}
