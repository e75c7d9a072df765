// A verdict is what has become of one change. A proposal's status follows from those of its changes.
import type { ProposalChange } from "../api/proposals.ts";
import type { AppliedStoredChange } from "./kinds/kind.ts";
import { listChangeIds, toChangeId } from "./plan.ts";
import type { ProposalRecord } from "./record.ts";
import { findVersionPart } from "./together.ts";

/** All that has been decided of a proposal so far, and what came of it. */
export interface Outcome {
  accepted?: { only: string[]; amend: Record<string, string> };
  /** Of the accepted changes, those that could not be applied. */
  stale?: string[];
  /** The changes that were rejected by name. Once it is closed, all that were not accepted count as rejected. */
  rejected?: string[];
  approvalId?: string;
  reason?: string;
  replacedBy?: string;
  version?: number;
  /** By change id. */
  refs?: Record<string, string[]>;
}

export type ChangeVerdict = ProposalChange["status"];

export function createVerdictLookup({
  row,
  outcome,
}: Pick<ProposalRecord, "row" | "outcome">): (id: string) => ChangeVerdict {
  const [accepted, stale, rejected] = [outcome.accepted?.only, outcome.stale, outcome.rejected].map(
    (ids) => new Set(ids),
  );
  const undecided = row.status === "pending" || row.status === "withdrawn" ? row.status : "rejected";
  return (id) => {
    if (accepted?.has(id)) return stale?.has(id) ? "conflict" : "applied";
    return rejected?.has(id) ? "rejected" : undecided;
  };
}

export function listPendingIds(record: ProposalRecord): string[] {
  const findVerdict = createVerdictLookup(record);
  return listChangeIds(record.plan).filter((id) => findVerdict(id) === "pending");
}

/** The person's own text for a change. */
export function findAmendment({ accepted }: Outcome, id: string): string | undefined {
  return accepted && Object.hasOwn(accepted.amend, id) ? accepted.amend[id] : undefined;
}

/** What a proposal has written into one document's body. */
export function listAppliedChanges(
  { plan, outcome }: ProposalRecord,
  documentId: string,
): AppliedStoredChange[] {
  const part = findVersionPart(plan, documentId);
  if (!part) return [];
  const { index, action } = part;
  return action.changes.flatMap((change) => {
    const id = toChangeId(plan, index, change.id);
    const refs = outcome.refs?.[id];
    return refs ? [{ ...change, after: findAmendment(outcome, id) ?? change.after, refs }] : [];
  });
}
