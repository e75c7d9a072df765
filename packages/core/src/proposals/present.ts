import type { Proposal, ProposalChange, ProposalStatus } from "../api/proposals.ts";
import { changesDiff, wordSpans } from "../diff/index.ts";
import { type InfoRow, infoRows } from "../documents/rows.ts";
import { pace } from "../kernel/pace.ts";
import { toIso } from "../kernel/time.ts";
import { checkPlan, inScope } from "./carry-out.ts";
import { getKind } from "./kinds/index.ts";
import type { Context } from "./kinds/kind.ts";
import { type Outline, outlinePlan, type Plan, toChangeId } from "./plan.ts";
import { type LightRow, type ProposalRecord, readOutline } from "./record.ts";
import {
  createVerdictLookup,
  findAmendment,
  listPendingIds,
  type Outcome,
  type Verdict,
} from "./verdicts.ts";

/** What was read to show a plan: for each part, the documents that it names. */
type Named = readonly (readonly InfoRow[])[];

const abridgedNote =
  "This proposal is too large for this page of the list. Get it by its id to see its changes.\n";

/** Each change with what has become of it. Without `named`, other documents go by their ids. */
export function showChanges(
  plan: Plan,
  outcome: Outcome,
  findVerdict: (id: string) => Verdict,
  named: Named = [],
): ProposalChange[] {
  return plan.parts.flatMap((part, index) =>
    getKind(part.action.type)
      .present(part, named[index] ?? [])
      .map(({ amendable: _amendable, ...shown }) => {
        const id = toChangeId(plan, index, shown.id);
        const status = findVerdict(id);
        const spans = wordSpans(shown.before, shown.after);
        const change: ProposalChange = { ...shown, id, documentId: part.documentId, spans, status };
        if (status !== "pending") change.applied = status === "applied";
        if (!change.applied) return change;
        const amended = findAmendment(outcome, id);
        return { ...change, refs: outcome.refs?.[id] ?? [], ...(amended !== undefined && { amended }) };
      }),
  );
}

/** A hunk names its change's field, and with several documents each has a diff of its own under its title. */
function toDiff(
  { together, parts }: Plan,
  changes: readonly ProposalChange[],
  titles: readonly InfoRow[],
): string {
  const toHunks = (own: readonly ProposalChange[]): string =>
    changesDiff(
      own
        .filter(({ field, before, after }) => !field || before !== after)
        .map((change) =>
          change.field ? { ...change, id: `${change.id} ${change.field}:`, kind: "update" } : change,
        ),
    );
  if (!together) return toHunks(changes);
  const diffs = Array.from(
    new Map(parts.map(({ documentId, action }) => [documentId, action])),
    ([documentId, action]) => {
      const title =
        action.type === "create" ? action.input.title : titles.find(({ id }) => id === documentId)?.title;
      const own = changes.filter((change) => change.documentId === documentId);
      return `Index: ${JSON.stringify(title ?? documentId)}\n${toHunks(own)}`;
    },
  );
  return diffs.join("");
}

function toProposal(
  row: LightRow,
  outline: Outline,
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
    replaces: JSON.parse(row.replaces ?? "[]") as string[],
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

/** A proposal from its record alone: documents go by their ids, and nothing is marked stale. */
export function presentUnread(record: ProposalRecord): Proposal {
  const { row, plan, outcome } = record;
  const changes = showChanges(plan, outcome, createVerdictLookup(record));
  return toProposal(row, outlinePlan(plan), outcome, { changes, diff: "" });
}

export function lookUpNamed(context: Context, { parts }: Plan): Promise<Named> {
  return Promise.all(parts.map((part) => getKind(part.action.type).lookUp?.(context, part) ?? []));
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
  const changes = showChanges(plan, outcome, createVerdictLookup(record), named);
  for (const change of changes) {
    if (checked?.stale.has(change.id)) change.stale = true;
    if (!plan.together) change.documentId = row.documentId;
  }
  await pace();
  return toProposal(row, outline, outcome, { changes, diff: toDiff(plan, changes, titles) });
}
