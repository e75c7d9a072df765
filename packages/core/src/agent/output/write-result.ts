import { alreadySo, describeOutcome } from "../../api/proposal-outcome.ts";
import type { Proposal } from "../../api/proposals.ts";
import type { Invocation, Stored, ToolContext } from "../definition.ts";
import type { Applied, NotApplied } from "../results.ts";
import { describeMadeNodes } from "./made-refs.ts";

export async function reportApplied(
  stored: Stored,
  { definition, input, context }: Invocation,
  consent: Pick<Applied, "status" | "proposalId" | "message"> = {
    status: "applied",
    proposalId: null,
    message: stored.unchanged ? alreadySo : "Done.",
  },
): Promise<Applied> {
  const { docId, version } = stored;
  const result: Applied = { success: true, ...consent, docId };
  try {
    Object.assign(result, await definition.report?.(stored, input, context));
    Object.assign(result, describeMadeNodes(stored, input, context));
  } catch (error) {
    // The write is stored by now. A refusal would have the model send it again.
    context.options.onError?.(error);
  }
  if (version !== null && context.shown.version(docId) === version) result.version = version;
  return result;
}

/** Notes the version that a proposal made, if it holds nothing but what the model asked for. */
function noteOwnVersion(
  { documentId, version, status, action, changes }: Proposal,
  { shown }: ToolContext,
): void {
  if (version === null || status !== "applied" || changes.some(({ amended }) => amended !== undefined))
    return;
  if (action === "create") shown.noteOwnVersion(documentId, version);
  const changed = changes.some(({ before, after }) => before !== after);
  if (changed && ["edit", "content", "update"].includes(action)) shown.noteOwnChange(documentId, version);
}

/** What a proposal covers, where its request does not say. */
function describeReach({ changes, documentIds }: Proposal): string[] {
  const matches = changes.reduce((sum, { replaced = 0 }) => sum + replaced, 0);
  const reach = [
    ...(documentIds.length > 1 ? [`${documentIds.length} documents`] : []),
    ...(matches > 1 && changes.every(({ field }) => field === undefined) ? [`${matches} matches`] : []),
  ];
  return reach.length > 0 ? [`It covers ${reach.join(", ")}.`] : [];
}

export async function reportProposal(
  proposal: Proposal,
  invocation: Invocation,
  note?: string,
): Promise<Applied | NotApplied> {
  const { id: proposalId, documentId: docId, status, version } = proposal;
  const joined = status === "withdrawn" && proposal.replacedBy !== null;
  const message = joined
    ? `Proposal ${proposal.replacedBy} took its place. Go by that one's result.`
    : describeOutcome(proposal);
  if (status !== "applied" && status !== "partial") {
    const { action } = invocation.definition;
    const result: NotApplied = { success: false, code: status, status, proposalId, docId, message };
    const notes = status === "pending" ? [...describeReach(proposal), ...(note ? [note] : [])] : [];
    return { ...result, ...(action && { action }), ...(notes.length > 0 && { note: notes.join(" ") }) };
  }
  noteOwnVersion(proposal, invocation.context);
  const changes = proposal.changes.filter((change) => change.applied);
  return reportApplied({ docId, version, changes }, invocation, { status, proposalId, message });
}
