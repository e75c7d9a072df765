import { AgentDocsError } from "../api/errors.ts";
import type { AcceptInput, ProposalStatus, RejectInput } from "../api/proposals.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { carryOut } from "./carry-out.ts";
import {
  type Acceptance,
  type Action,
  actionOf,
  changeIdsOf,
  type Outcome,
  outcomeOf,
  type ProposalRow,
  proposalEvent,
} from "./record.ts";

/** Text can be amended: the body's changes, a title, and the content of what is to be created. */
function checkAmendment(action: Action, id: string, text: string): void {
  const field = "fields" in action ? action.fields.find((change) => change.id === id)?.field : undefined;
  const isMove =
    "changes" in action && action.changes.some((change) => change.id === id && change.kind === "move");
  if (action.type === "delete" || action.type === "move" || isMove || (field && field !== "title")) {
    throw new AgentDocsError(
      "invalid_input",
      `Change ${id} has no text to amend. Accept it or leave it out.`,
    );
  }
  if ((field || action.type === "remember") && text.trim() === "") {
    throw new AgentDocsError(
      "invalid_input",
      `Change ${id} cannot be amended to nothing. Give it text, or leave it out.`,
    );
  }
}

/** The acceptance in one form for all the ways to say it, so that a repeat can be told from another decision. */
function canonical(action: Action, { only, amend = {} }: AcceptInput): Acceptance {
  const ids = changeIdsOf(action);
  const known = new Set(ids);
  const unknown = [...(only ?? []), ...Object.keys(amend)].find((id) => !known.has(id));
  if (unknown !== undefined) {
    throw new AgentDocsError(
      "invalid_input",
      `The proposal has no change ${JSON.stringify(unknown)}. Use the ids in its \`changes\`.`,
    );
  }
  const chosen = new Set(only ?? ids);
  const amended = ids.flatMap((id): [string, string][] =>
    chosen.has(id) && amend[id] !== undefined ? [[id, amend[id]]] : [],
  );
  for (const [id, text] of amended) checkAmendment(action, id, text);
  return { only: ids.filter((id) => chosen.has(id)), amend: Object.fromEntries(amended) };
}

function alreadyDecided({ id, status }: ProposalRow): AgentDocsError {
  return new AgentDocsError(
    "already_decided",
    `This proposal was already decided otherwise: its status is ${status}. Make a new one.`,
    { id, status },
  );
}

function record(
  handle: Handle,
  transaction: Transaction,
  row: ProposalRow,
  status: ProposalStatus,
  outcome: Outcome,
): ProposalRow {
  const set = {
    status,
    documentId: row.documentId,
    pendingDigest: null,
    decidedSeq: transaction.nextSeq,
    decidedAt: transaction.now,
    decidedBy: handle.actor,
    outcome: JSON.stringify(outcome),
  };
  const decided = { ...row, ...set };
  transaction.update("proposals", [row.id], set);
  transaction.emit(proposalEvent("proposal.decided", decided));
  return decided;
}

export function reject(
  handle: Handle,
  transaction: Transaction,
  row: ProposalRow,
  input: RejectInput,
): ProposalRow {
  if (row.status === "rejected") return row;
  if (row.status !== "pending") throw alreadyDecided(row);
  return record(handle, transaction, row, "rejected", input);
}

/** Whether the error says that the workspace has moved on, rather than that the acceptance is at fault. */
function isOvertaken(error: unknown, action: Action): error is AgentDocsError {
  if (!(error instanceof AgentDocsError)) return false;
  return (
    error.code === "conflict" ||
    error.code === "not_found" ||
    (action.type === "move" && error.code === "invalid_input")
  );
}

export async function accept(
  handle: Handle,
  transaction: Transaction,
  row: ProposalRow,
  input: AcceptInput,
): Promise<ProposalRow> {
  const action = actionOf(row);
  const accepted = canonical(action, input);
  const total = changeIdsOf(action).length;
  const { approvalId } = input;
  if (accepted.only.length === 0 && total > 0) return reject(handle, transaction, row, { approvalId });
  if (row.status !== "pending") {
    if (JSON.stringify(outcomeOf(row).accepted) === JSON.stringify(accepted)) return row;
    throw alreadyDecided(row);
  }
  try {
    const { documentId = row.documentId, ...done } = await carryOut(
      { handle, transaction, proposal: row, accepted },
      action,
    );
    const status = accepted.only.length === total ? "applied" : "partial";
    return record(handle, transaction, { ...row, documentId }, status, { accepted, approvalId, ...done });
  } catch (error) {
    if (!isOvertaken(error, action)) throw error;
    transaction.discard();
    return record(handle, transaction, row, "conflict", { accepted, approvalId, reason: error.message });
  }
}
