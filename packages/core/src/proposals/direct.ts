import { AgentDocsError } from "../api/errors.ts";
import type { AppliedRequest } from "../api/proposals.ts";
import type { Origin } from "../api/values.ts";
import { requireWritable } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { applyPlan, checkPlan } from "./carry-out.ts";
import { addSpans, listChanges, lookUpNamed } from "./changes.ts";
import { compilePlan } from "./compile.ts";
import { createContext, listChangeIds, outlinePlan, type PlanRequest } from "./plan.ts";

/** Carries out a request at once, by the same check and apply as an accepted proposal. */
export async function applyRequest(
  handle: Handle,
  transaction: Transaction,
  request: PlanRequest,
  origin: Origin,
): Promise<AppliedRequest> {
  const context = createContext(handle, transaction);
  const { plan, subject } = await compilePlan(context, request, { ...origin, unreviewed: true });
  requireWritable(handle, subject.scope);
  const choice = new Map(listChangeIds(plan).map((id) => [id, undefined]));
  const [{ stale, grounds }, named] = await Promise.all([
    checkPlan(context, plan, choice),
    lookUpNamed(context, plan),
  ]);
  const [reason] = stale.values();
  if (reason !== undefined) throw new AgentDocsError("conflict", reason);
  const [first = "", ...others] = outlinePlan(plan).documentIds;
  const { documentId = first, version, refs } = await applyPlan(handle, transaction, plan, grounds, origin);
  const changes = listChanges(plan, { refs }, () => "applied", named);
  await addSpans(transaction, changes);
  return { documentId, documentIds: [documentId, ...others], version, changes };
}
