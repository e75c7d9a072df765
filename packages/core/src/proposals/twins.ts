// Twins are pending proposals for the very same change, from different actors or sessions. Each has its own record,
// so that each proposer hears the outcome, but the change is to land once. A call in a chat has no twin: it has its
// own card, and its own answer.

import { digestText } from "../common/hash.ts";
import { visibleScopes } from "../kernel/access.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Plan, PlanRequest } from "./plan.ts";
import { findVisibleProposals, type ProposalRecord, parseRecord } from "./record.ts";

/** It can be worked out before anything is read, so looking for the same request costs no round trip. */
export function digestRequest({ parts }: PlanRequest): string {
  return digestText(JSON.stringify(parts.map(({ id, request }) => [id, request])));
}

export async function readPendingByDigest(snapshot: Snapshot, digest: string): Promise<ProposalRecord[]> {
  const [rows] = await snapshot.read([{ table: "proposals", index: "pending", keys: [[digest]] }]);
  for (const scope of visibleScopes(snapshot))
    snapshot.restsOnNoNewRow({
      table: "proposals",
      index: "recent",
      prefix: [scope],
      where: { pendingDigest: digest },
    });
  return Promise.all((await findVisibleProposals(snapshot, rows)).map(parseRecord));
}

/** Saves `readPendingByDigest` its round trip: the commit is stale if there is such a proposal after all. */
export function assumeNonePending(transaction: Transaction, digest: string): ProposalRecord[] {
  transaction.assumes({ range: { table: "proposals", index: "pending", prefix: [digest] }, exists: false });
  return [];
}

/** The id that a new document would get is no part of what is asked. */
export function isSamePlan(one: Plan, other: Plan): boolean {
  const toJson = ({ parts }: Plan): string => JSON.stringify(parts.map(({ action }) => action));
  return toJson(one) === toJson(other);
}

export function isTwin(one: ProposalRecord, other: ProposalRecord): boolean {
  const [a, b] = [one.row, other.row];
  // Only a plan's first document can take another id, so groups that make documents are never twins.
  const isOnSameDocuments =
    !one.plan.together || one.plan.parts.every(({ action }) => action.type !== "create");
  const isOutsideChats = a.callKey === null && b.callKey === null;
  return (
    a.id !== b.id &&
    a.scope === b.scope &&
    isOutsideChats &&
    isOnSameDocuments &&
    isSamePlan(one.plan, other.plan)
  );
}

export async function readTwins(transaction: Transaction, record: ProposalRecord): Promise<ProposalRecord[]> {
  const { hasTwin, pendingDigest } = record.row;
  if (!hasTwin || pendingDigest === null) return [];
  return (await readPendingByDigest(transaction, pendingDigest)).filter((other) => isTwin(record, other));
}
