import type { Proposal, ProposalStatus } from "../api/proposals.ts";
import { pace } from "../common/pace.ts";
import { infoRows } from "../documents/rows.ts";
import { toIso } from "../kernel/time.ts";
import { checkPlan, inScope } from "./carry-out.ts";
import { addSpans, listChanges, lookUpNamed, writeDiff } from "./changes.ts";
import type { Context } from "./kinds/kind.ts";
import { outlinePlan, type PlanOutline } from "./plan.ts";
import { type LightRow, type ProposalRecord, parseReplaced, readOutline } from "./record.ts";
import { createVerdictLookup, listPendingIds, type Outcome } from "./verdicts.ts";

const abridgedNote =
  "This proposal is too large for this page of the list. Get it by its id to see its changes.\n";

function toProposal(
  row: LightRow,
  outline: PlanOutline,
  outcome: Outcome,
  shown: Pick<Proposal, "changes" | "diff">,
): Proposal {
  const { id, documentId, summary, actor, sessionId, toolCallId, decidedBy } = row;
  const { approvalId = null, reason = null, version = null, replacedBy = null } = outcome;
  return {
    id,
    documentId,
    documentIds: [documentId, ...outline.documentIds.slice(1)],
    action: outline.action,
    status: row.status as ProposalStatus,
    summary,
    ...shown,
    whole: outline.whole,
    actor,
    byAgent: row.byAgent === 1,
    sessionId,
    toolCallId,
    replaces: parseReplaced(row),
    replacedBy,
    createdAt: toIso(row.createdAt),
    decidedAt: toIso(row.decidedAt),
    decidedBy,
    approvalId,
    reason,
    version,
  };
}

/** A proposal without its changes. */
export function abridge(row: LightRow, outcome: Outcome): Proposal {
  return {
    ...toProposal(row, readOutline(row), outcome, { changes: [], diff: abridgedNote }),
    abridged: true,
  };
}

/** A proposal as callers see it. One that has just been compiled has nothing stale, and is not checked. */
export async function present(
  outer: Context,
  record: ProposalRecord,
  isJustCompiled = false,
): Promise<Proposal> {
  const { row, plan, outcome } = record;
  const context = { ...outer, handle: inScope(outer.handle, row.scope) };
  const outline = outlinePlan(plan);
  const pending = new Map(isJustCompiled ? [] : listPendingIds(record).map((id) => [id, undefined]));
  const [named, titles, checked] = await Promise.all([
    lookUpNamed(context, plan),
    infoRows(context.snapshot, plan.together ? outline.documentIds : []),
    pending.size > 0 ? checkPlan(context, plan, pending, record) : undefined,
  ]);
  await pace();
  const changes = listChanges(plan, outcome, createVerdictLookup(record), named);
  for (const change of changes) {
    if (checked?.stale.has(change.id)) change.stale = true;
    if (!plan.together) change.documentId = row.documentId;
  }
  await addSpans(context.snapshot, changes);
  return toProposal(row, outline, outcome, { changes, diff: await writeDiff(plan, changes, titles) });
}
