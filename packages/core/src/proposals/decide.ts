import { AgentDocsError } from "../api/errors.ts";
import type { AcceptInput, ProposalStatus, RejectInput } from "../api/proposals.ts";
import { hasRole, requireWritable } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { type Transaction, thisCommit } from "../kernel/transaction.ts";
import { applyPlan, type CheckedPlan, checkPlan, inScope, markAllStale } from "./carry-out.ts";
import { alreadyDecided, chooseChanges, isRepeatedAcceptance } from "./choice.ts";
import type { AppliedPart, Choice } from "./kinds/kind.ts";
import { writeOutcomeLine } from "./outcomes.ts";
import { createContext, listChangeIds, outlinePlan } from "./plan.ts";
import { emitProposalEvent, type ProposalRecord, putLinks } from "./record.ts";
import { readTwins } from "./twins.ts";
import { createVerdictLookup, listPendingIds, type Outcome } from "./verdicts.ts";

interface Decision {
  outcome: Outcome;
  /** What the status becomes if no change was applied, and none is left pending. */
  otherwise: ProposalStatus;
  /** The changes that it does not name are decided too. */
  closes: boolean;
  /** The proposer made it, and so need not hear of it. */
  isOwn?: boolean;
  documentId?: string;
}

function chooseStatus(record: ProposalRecord, { outcome, otherwise, closes }: Decision): ProposalStatus {
  if (otherwise === "withdrawn") return otherwise;
  const verdicts = listChangeIds(record.plan).map(createVerdictLookup({ row: record.row, outcome }));
  if (!closes && verdicts.includes("pending")) return "pending";
  if (!verdicts.includes("applied")) return otherwise;
  return verdicts.every((verdict) => verdict === "applied") ? "applied" : "partial";
}

/** Stores a decision on a pending proposal. The commit is stale if another came first. */
function recordDecision(
  handle: Handle,
  transaction: Transaction,
  record: ProposalRecord,
  decision: Decision,
): ProposalRecord {
  const { row, plan } = record;
  const { outcome, isOwn = false, documentId = row.documentId } = decision;
  const status = chooseStatus(record, decision);
  const set = {
    status,
    documentId,
    pendingDigest: status === "pending" ? row.pendingDigest : null,
    decisions: row.decisions + 1,
    decidedSeq: isOwn ? null : thisCommit,
    decidedAt: transaction.now,
    decidedBy: handle.actor,
    outcome: JSON.stringify(outcome),
  };
  const decided = { row: { ...row, ...set }, plan, outcome };
  // The size changes when a quote is erased from the plan.
  const { decisions, hasTwin, size } = row;
  transaction.restsOnRow("proposals", [row.id], { decisions, hasTwin, size });
  transaction.update("proposals", [row.id], { ...set, outcomeLine: writeOutcomeLine(decided) });
  putLinks(transaction, decided.row, outlinePlan(plan).documentIds);
  emitProposalEvent(
    transaction,
    status === "pending" ? "proposal.updated" : "proposal.decided",
    decided,
    isOwn && row.byAgent === 1,
  );
  return decided;
}

export function reject(
  handle: Handle,
  transaction: Transaction,
  record: ProposalRecord,
  input: RejectInput,
): ProposalRecord {
  const { row, outcome } = record;
  const { only, reason = outcome.reason, approvalId = outcome.approvalId } = input;
  requireWritable(handle, row.scope);
  const findVerdict = createVerdictLookup(record);
  const named = only ? [...chooseChanges(record, { only }).keys()] : listPendingIds(record);
  const undecided = named.filter((id) => findVerdict(id) === "pending");
  const agreesWithEarlier = only
    ? named.every((id) => findVerdict(id) === "pending" || findVerdict(id) === "rejected")
    : row.status === "pending" || row.status === "rejected" || outcome.rejected !== undefined;
  if (!agreesWithEarlier) throw alreadyDecided(record);
  if (undecided.length === 0) return record;
  return recordDecision(handle, transaction, record, {
    outcome: { ...outcome, rejected: [...(outcome.rejected ?? []), ...undecided], reason, approvalId },
    otherwise: "rejected",
    closes: false,
  });
}

/** Takes back what is pending. `replacedBy` is the proposal that takes its place, and the session that made that. */
export function withdraw(
  handle: Handle,
  transaction: Transaction,
  record: ProposalRecord,
  replacedBy?: { id: string; sessionId: string | null },
): ProposalRecord {
  const { row, outcome } = record;
  if (row.actor !== handle.actor && !hasRole(handle, "editor"))
    throw new AgentDocsError(
      "forbidden",
      "This proposal is another's. Only they or an editor may withdraw it.",
    );
  if (row.status === "withdrawn" && !replacedBy) return record;
  if (row.status !== "pending") throw alreadyDecided(record);
  return recordDecision(handle, transaction, record, {
    outcome: { ...outcome, replacedBy: replacedBy?.id },
    otherwise: "withdrawn",
    closes: true,
    isOwn: row.actor === handle.actor && row.sessionId === replacedBy?.sessionId,
  });
}

/** Whether the error says that the workspace has moved on, rather than that the call is at fault. */
function isOvertaken(error: unknown): error is AgentDocsError {
  return error instanceof AgentDocsError && (error.code === "conflict" || error.code === "not_found");
}

type CarriedOut = Pick<CheckedPlan, "stale"> & Partial<AppliedPart>;

/** Applies the chosen changes that are not stale. */
async function carryOut(
  handle: Handle,
  transaction: Transaction,
  record: ProposalRecord,
  choice: Choice,
  isAlone: boolean,
): Promise<CarriedOut> {
  const { row, plan } = record;
  const scoped = inScope(handle, row.scope);
  const { stale, grounds } = await checkPlan(
    createContext(scoped, transaction),
    plan,
    choice,
    record,
    isAlone,
  );
  if (grounds.length === 0) return { stale };
  const isAmended = [...choice].some(([id, amended]) => amended !== undefined && !stale.has(id));
  const author = {
    actor: row.actor,
    agent: row.byAgent === 1,
    sessionId: row.sessionId ?? undefined,
    proposalId: row.id,
    acceptedBy: handle.actor,
    amendedBy: isAmended ? handle.actor : undefined,
  };
  try {
    return { stale, ...(await applyPlan(scoped, transaction, plan, grounds, author)) };
  } catch (error) {
    if (!isOvertaken(error)) throw error;
    transaction.discard();
    return markAllStale(choice, error.message);
  }
}

function keepPending(record: ProposalRecord, choice: Choice): Choice {
  const findVerdict = createVerdictLookup(record);
  return new Map([...choice].filter(([id]) => findVerdict(id) === "pending"));
}

function addAccepted(
  outcome: Outcome,
  choice: Choice,
  { stale, refs, version = outcome.version }: CarriedOut,
): Outcome {
  const amendments = [...choice].filter((entry): entry is [string, string] => entry[1] !== undefined);
  const [reason = outcome.reason] = stale.values();
  return {
    ...outcome,
    accepted: {
      only: [...(outcome.accepted?.only ?? []), ...choice.keys()],
      amend: { ...outcome.accepted?.amend, ...Object.fromEntries(amendments) },
    },
    stale: [...(outcome.stale ?? []), ...stale.keys()],
    refs: { ...outcome.refs, ...refs },
    version,
    reason,
  };
}

/** `isAlone` says that nothing of the proposal's step has been applied. */
export async function accept(
  handle: Handle,
  transaction: Transaction,
  record: ProposalRecord,
  input: AcceptInput,
  isAlone = false,
): Promise<ProposalRecord> {
  const { row, outcome } = record;
  const { approvalId = outcome.approvalId, rest = "rejected" } = input;
  requireWritable(handle, row.scope);
  const named = chooseChanges(record, input);
  if (named.size === 0 && input.only && listChangeIds(record.plan).length > 0)
    return rest === "pending" ? record : reject(handle, transaction, record, { approvalId });
  if (isRepeatedAcceptance(record, named, rest)) return record;

  const choice = keepPending(record, named);
  if (choice.size === 0) return reject(handle, transaction, record, { approvalId });
  const [result, twins] = await Promise.all([
    carryOut(handle, transaction, record, choice, isAlone),
    readTwins(transaction, record),
  ]);
  const decision = {
    otherwise: "conflict",
    closes: rest === "rejected",
    documentId: result.documentId,
  } as const;
  for (const twin of result.stale.size < choice.size ? twins : []) {
    const documentId = result.documentId ?? row.documentId;
    recordDecision(handle, transaction, twin, {
      ...decision,
      documentId,
      outcome: addAccepted(twin.outcome, keepPending(twin, choice), result),
    });
  }
  return recordDecision(handle, transaction, record, {
    ...decision,
    outcome: { ...addAccepted(outcome, choice, result), approvalId },
  });
}
