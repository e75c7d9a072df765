import type { CallOptions } from "../api/proposals.ts";
import { parseId } from "../documents/rows.ts";
import { alreadyDecided } from "./choice.ts";
import { findPending, type PendingBody, readOwnPending } from "./draft.ts";
import type { Action } from "./kinds/index.ts";
import type { CompiledPart, Context, Part, RequestOptions } from "./kinds/kind.ts";
import { compileParts, type Plan, type PlanRequest, toChangeId } from "./plan.ts";
import { type ProposalRecord, readRecord } from "./record.ts";
import { compileOverPending } from "./revise.ts";
import { joinParts, makesVersion, numberChanges, refuseMemories } from "./together.ts";
import { createVerdictLookup } from "./verdicts.ts";

/** A request as a plan. */
interface CompiledPlan {
  plan: Plan;
  /** The document or memory of the request's first part. */
  subject: CompiledPart<Action>["subject"];
  /** The pending proposals whose changes the plan has taken over. */
  absorbed: ProposalRecord[];
}

/** The parts of a request, and the proposals whose changes to the first part's body are now in that part. */
interface Compiled {
  parts: CompiledPart<Action>[];
  revised: ProposalRecord[];
}

/** What is still pending of a proposal. With `rewritten`, that part has taken over its body and the fields it sets. */
function listRemainingParts(record: ProposalRecord, rewritten: Part<Action> | undefined): Part<Action>[] {
  const findVerdict = createVerdictLookup(record);
  return record.plan.parts.map(({ documentId, action }, index) => {
    if (!makesVersion(action)) return { documentId, action };
    const isPending = ({ id }: { id: string }): boolean =>
      findVerdict(toChangeId(record.plan, index, id)) === "pending";
    const newer =
      rewritten?.documentId === documentId && makesVersion(rewritten.action) ? rewritten.action : undefined;
    if (!newer && record.row.decisions === 0) return { documentId, action };
    const fields = action.fields.filter(
      (own) => isPending(own) && !newer?.fields.some(({ field }) => field === own.field),
    );
    return { documentId, action: numberChanges(newer ? [] : action.changes.filter(isPending), fields) };
  });
}

async function readJoined(
  { snapshot }: Context,
  id: string | undefined,
): Promise<ProposalRecord | undefined> {
  const record = id === undefined ? undefined : await readRecord(snapshot, id);
  if (record && record.row.status !== "pending") throw alreadyDecided(record);
  return record;
}

/** The pending changes that a request for a body may be going on with. */
async function readRevisable(
  context: Context,
  documentId: string,
  { revise, sessionId, step, replaces = [] }: CallOptions,
  digest: string,
): Promise<PendingBody[]> {
  if (!revise) return [];
  const own = await readOwnPending(context.handle, context.snapshot, documentId, sessionId ?? null);
  // A model has not seen what the other calls of its step proposed, unless they revised what it had seen.
  const wasSeen = ({ row }: ProposalRecord): boolean =>
    row.replaces !== null || (row.step !== step && row.pendingDigest !== digest);
  return own.filter(({ record }) => wasSeen(record) && ![replaces].flat().includes(record.row.id));
}

async function compileRequest(
  context: Context,
  request: PlanRequest,
  options: CallOptions,
  digest: string,
  joining: Promise<ProposalRecord | undefined>,
): Promise<Compiled> {
  const [first] = request.parts;
  const compileAsGiven = (): Promise<CompiledPart<Action>[]> => compileParts(context, request, options);
  if (request.together || !first || (first.request.kind !== "edit" && first.request.kind !== "content"))
    return { parts: await compileAsGiven(), revised: [] };

  const documentId = parseId(first.id);
  const [document, own, joined] = await Promise.all([
    context.open(documentId),
    readRevisable(context, documentId, options, digest),
    joining,
  ]);
  const pendings = [
    ...own.filter(({ record }) => record.row.id !== joined?.row.id),
    ...[(joined && findPending(joined, documentId)) ?? []].flat(),
  ];
  // A whole new body leaves no room for other changes to it.
  if (first.request.kind === "content" || pendings.length === 0)
    return { parts: await compileAsGiven(), revised: pendings.map(({ record }) => record) };
  const { changes, absorbed } = await compileOverPending(context.handle, document, pendings, {
    edits: first.request.what,
    origin: options,
    joined: joined?.row.id,
  });
  return {
    parts: [{ documentId, subject: document.row, action: { type: "edit", changes, fields: [] } }],
    revised: absorbed,
  };
}

/** `digest` is the request's. A pending proposal that has it is being repeated, and not revised. */
export async function compilePlan(
  context: Context,
  request: PlanRequest,
  options: CallOptions & RequestOptions,
  digest = "",
): Promise<CompiledPlan> {
  const joining = readJoined(context, options.with);
  const [{ parts, revised }, joined] = await Promise.all([
    compileRequest(context, request, options, digest, joining),
    joining,
  ]);
  const [first] = parts as [CompiledPart<Action>];
  const absorbed = joined && !revised.includes(joined) ? [joined, ...revised] : revised;
  const together = request.together || joined !== undefined || absorbed.some(({ plan }) => plan.together);
  if (together && (joined?.row.onMemory || parts.some(({ subject }) => subject.type === "memory")))
    refuseMemories();
  if (!together && absorbed.length === 0)
    return { plan: { together, parts }, subject: first.subject, absorbed };
  const carried = absorbed.flatMap((record) =>
    listRemainingParts(record, revised.includes(record) ? first : undefined),
  );
  return { plan: { together, parts: joinParts([...carried, ...parts]) }, subject: first.subject, absorbed };
}
