import type { CallOptions } from "../api/proposals.ts";
import type { Handle } from "../kernel/handle.ts";
import { randomId } from "../kernel/ids.ts";
import { type Snapshot, type Transaction, thisCommit } from "../kernel/transaction.ts";
import { cacheProposal, takeCachedProposal } from "./cache.ts";
import { compilePlan } from "./compile.ts";
import { withdraw } from "./decide.ts";
import type { Context, Part } from "./kinds/kind.ts";
import { listChangeIds, outlinePlan, type PlanRequest } from "./plan.ts";
import {
  emitProposalEvent,
  type ProposalRecord,
  type ProposalRow,
  packPlan,
  putLinks,
  readRecord,
} from "./record.ts";
import { assumeNonePending, digestRequest, isSamePlan, isTwin, readPendingByDigest } from "./twins.ts";
import type { Outcome } from "./verdicts.ts";

/** Whether nothing of the step has been applied to the request's document. */
async function isFirstOfStep(
  snapshot: Snapshot,
  { parts: [first] }: PlanRequest,
  step: string | undefined,
): Promise<boolean> {
  if (step === undefined || typeof first?.id !== "string") return true;
  const [rows] = await snapshot.read([
    { table: "proposals", index: "step", keys: [[step, first.id]], columns: ["decisions"] },
  ]);
  return rows.every(({ decisions }) => decisions === 0);
}

function isSameProposer(
  { row }: ProposalRecord,
  { actor }: Handle,
  { sessionId, callKey }: CallOptions,
): boolean {
  return row.actor === actor && row.sessionId === (sessionId ?? null) && row.callKey === (callKey ?? null);
}

/** One that was rejected, or that came to nothing, needs no withdrawing. One that was applied cannot be replaced. */
const needsWithdrawing = ({ row }: ProposalRecord): boolean =>
  row.status !== "rejected" && row.status !== "conflict";

/** Whether compiling reads nothing but the document, which is at hand if it has just been written. */
function mayNeedNoRead({ parts }: PlanRequest, { revise, step }: CallOptions): boolean {
  return !revise && step === undefined && parts.every(({ request }) => request.kind === "edit");
}

/**
 * Stores the request as a pending proposal, or finds the same one pending. One that changes nothing is `applied` at
 * once. `isRetry` says that an earlier attempt was stale.
 */
export async function propose(
  context: Context,
  transaction: Transaction,
  request: PlanRequest,
  options: CallOptions,
  isRetry: boolean,
): Promise<ProposalRecord> {
  const { handle } = context;
  const digest = digestRequest(request);
  const [{ plan, subject, absorbed }, sameRequests, named, isFirst] = await Promise.all([
    compilePlan(context, request, options, digest),
    !isRetry && mayNeedNoRead(request, options)
      ? assumeNonePending(transaction, digest)
      : readPendingByDigest(transaction, digest),
    Promise.all(
      [options.replaces ?? []]
        .flat()
        .map(async (id) => (await takeCachedProposal(transaction, id)) ?? readRecord(transaction, id)),
    ),
    isFirstOfStep(transaction, request, options.step),
  ]);
  const replaced = [
    ...new Map([...named.filter(needsWithdrawing), ...absorbed].map((each) => [each.row.id, each])).values(),
  ];
  const repeated = sameRequests.find(
    (other) =>
      isSameProposer(other, handle, options) &&
      other.row.scope === subject.scope &&
      isSamePlan(other.plan, plan) &&
      replaced.every(({ outcome }) => outcome.replacedBy === other.row.id),
  );
  if (repeated) return repeated;

  const isEmpty = listChangeIds(plan).length === 0;
  const outcome: Outcome = isEmpty ? { accepted: { only: [], amend: {} } } : {};
  const row: ProposalRow = {
    id: randomId(12),
    scope: subject.scope,
    onMemory: Number(subject.type === "memory"),
    documentId: (plan.parts[0] as Part<unknown>).documentId,
    status: isEmpty ? "applied" : "pending",
    seq: thisCommit,
    createdAt: transaction.now,
    actor: handle.actor,
    byAgent: Number(options.agent === true),
    sessionId: options.sessionId ?? null,
    toolCallId: options.toolCallId ?? null,
    callKey: options.callKey ?? null,
    step: options.step ?? null,
    summary: options.summary || (absorbed.find(({ row }) => row.summary)?.row.summary ?? null),
    replaces: replaced.length > 0 ? JSON.stringify(replaced.map(({ row }) => row.id)) : null,
    pendingDigest: isEmpty ? null : digest,
    hasTwin: 0,
    decisions: 0,
    decidedSeq: null,
    outcomeLine: null,
    decidedAt: isEmpty ? transaction.now : null,
    decidedBy: null,
    outcome: isEmpty ? JSON.stringify(outcome) : null,
    ...(await packPlan(plan, subject.type === "memory")),
  };
  const record = { row, plan, outcome };
  for (const old of replaced) withdraw(handle, transaction, old, row);
  for (const twin of sameRequests.filter((other) => isTwin(record, other))) {
    row.hasTwin = 1;
    transaction.restsOnRow("proposals", [twin.row.id], { decisions: twin.row.decisions });
    transaction.update("proposals", [twin.row.id], { hasTwin: 1 });
  }
  transaction.put("proposals", [row]);
  putLinks(transaction, row, outlinePlan(plan).documentIds);
  emitProposalEvent(transaction, "proposal.created", record, row.byAgent === 1);
  if (isFirst && !isEmpty && !plan.together && !row.packed) cacheProposal(transaction, row, subject.version);
  return record;
}
