import { AgentDocsError } from "../api/errors.ts";
import type { AppliedRequest } from "../api/proposals.ts";
import type { Origin } from "../api/values.ts";
import { parseId } from "../documents/rows.ts";
import { editsPatch } from "../documents/write.ts";
import { requireWritable } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { applyPlan, checkPlan } from "./carry-out.ts";
import { addSpans, listChanges, lookUpNamed } from "./changes.ts";
import { compilePlan } from "./compile.ts";
import type { Context } from "./kinds/kind.ts";
import { createContext, listChangeIds, outlinePlan, type PlanRequest } from "./plan.ts";

/**
 * No person sees what an agent's edits overwrite here, so they must pass as a direct edit, which may erase only text
 * that it names. A `baseVersion` stands for having read a section.
 */
async function checkSeen({ handle, open }: Context, { parts }: PlanRequest): Promise<void> {
  for (const { id, request, baseVersion } of parts) {
    if (request.kind !== "edit") continue;
    const edits = request.what.filter(
      (edit) => baseVersion === undefined || !("section" in edit && edit.section),
    );
    await editsPatch(handle, await open(parseId(id)), edits, { agent: true });
  }
}

/** Carries out a request at once, by the same check and apply as an accepted proposal. */
export async function applyRequest(
  handle: Handle,
  transaction: Transaction,
  request: PlanRequest,
  origin: Origin,
): Promise<AppliedRequest> {
  const context = createContext(handle, transaction);
  const { plan, subject } = await compilePlan(context, request, origin);
  requireWritable(handle, subject.scope);
  if (origin.agent) await checkSeen(context, request);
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
  await addSpans(changes);
  return { documentId, documentIds: [documentId, ...others], version, changes };
}
