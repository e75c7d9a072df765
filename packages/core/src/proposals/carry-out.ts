import { AgentDocsError } from "../api/errors.ts";
import type { Author } from "../documents/history/log.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import { getKind } from "./kinds/index.ts";
import type { AppliedPart, AppliedSiblings, Choice, Context } from "./kinds/kind.ts";
import { listOwnIds, outlinePlan, type Plan, settleAll, toChangeId } from "./plan.ts";
import { type ProposalRecord, type ProposalRow, parseRecord } from "./record.ts";
import { listAppliedChanges } from "./verdicts.ts";

/** A plan that has been held against the workspace as it is now. */
export interface CheckedPlan {
  /** The chosen changes that cannot be applied any more, with the reason. */
  stale: Map<string, string>;
  /** One for each part, unless all that was chosen is stale. */
  grounds: unknown[];
}

const noSiblings: AppliedSiblings = { earlier: [], later: [] };

async function readSiblings(
  snapshot: Snapshot,
  { step, seq, id }: ProposalRow,
  documentId: string,
): Promise<AppliedSiblings> {
  if (step === null) return noSiblings;
  const [rows] = await snapshot.read([{ table: "proposals", index: "step", keys: [[step, documentId]] }]);
  const decided = rows.filter((row) => row.id !== id && row.outcome !== null).sort((a, b) => a.seq - b.seq);
  const records = await Promise.all(decided.map(parseRecord));
  const list = (isEarlier: boolean): AppliedSiblings["earlier"] =>
    records
      .filter(({ row }) => row.seq < seq === isEarlier)
      .flatMap((record) => listAppliedChanges(record, documentId));
  return { earlier: list(true), later: list(false) };
}

/** A memory is looked for and written in the scope of its proposal, whoever decides. */
export function inScope(handle: Handle, scope: string): Handle {
  return { ...handle, access: { ...handle.access, scopes: scope ? [scope] : [] } };
}

export function markAllStale(choice: Choice, reason: string): CheckedPlan {
  return { stale: new Map(Array.from(choice.keys(), (id) => [id, reason])), grounds: [] };
}

/**
 * Checks the chosen changes of a plan. `record` is the proposal that has it, if there is one; `isAlone` says that
 * nothing of its step has been applied. In a plan that is decided whole, one stale change makes all stale.
 */
export async function checkPlan(
  context: Context,
  plan: Plan,
  choice: Choice,
  record?: ProposalRecord,
  isAlone = false,
): Promise<CheckedPlan> {
  const { snapshot } = context;
  const stale = new Map<string, string>();
  const checks = plan.parts.map(async (part, index) => {
    const chosen = listOwnIds(part).filter((id) => choice.has(toChangeId(plan, index, id)));
    const ownChoice = new Map(chosen.map((id) => [id, choice.get(toChangeId(plan, index, id))]));
    const checked = await getKind(part.action.type).check(context, part, ownChoice, {
      createdAt: record?.row.createdAt ?? snapshot.now,
      applied: record ? listAppliedChanges(record, part.documentId) : [],
      readSiblings: async () =>
        record && !isAlone ? readSiblings(snapshot, record.row, part.documentId) : noSiblings,
    });
    for (const [id, reason] of checked.stale ?? []) stale.set(toChangeId(plan, index, id), reason);
    return checked.ground;
  });
  try {
    const grounds = await settleAll(checks);
    const [reason] = stale.values();
    const isLost = reason !== undefined && (stale.size === choice.size || outlinePlan(plan).whole);
    return isLost ? markAllStale(choice, reason) : { stale, grounds };
  } catch (error) {
    // The plan was sound when it was compiled, so whatever a check refuses now is the workspace's doing.
    if (!(error instanceof AgentDocsError) || error.code === "storage_failed") throw error;
    return markAllStale(choice, error.message);
  }
}

/** Writes what a check let through. Gives the first part's document and version, and the refs of all. */
export async function applyPlan(
  handle: Handle,
  transaction: Transaction,
  plan: Plan,
  grounds: readonly unknown[],
  author: Author,
): Promise<AppliedPart> {
  const results: AppliedPart[] = [];
  const refs: Record<string, string[]> = {};
  // One after another, so that new documents take their places in the order of the parts.
  for (const [index, { action }] of plan.parts.entries()) {
    const result = await getKind(action.type).apply(handle, transaction, grounds[index], author);
    for (const [id, made] of Object.entries(result.refs ?? {})) refs[toChangeId(plan, index, id)] = made;
    results.push(result);
  }
  return { ...(results[0] as AppliedPart), refs };
}
