import { alreadySo, describeOutcome } from "../../api/proposal-outcome.ts";
import type { Proposal } from "../../api/proposals.ts";
import type { AnyDefinition, Outcome, ToolContext } from "../definition.ts";
import { madeRefs } from "../output/made-refs.ts";
import type { Applied, NotApplied } from "../results.ts";

/** One call to a tool, with its input read. */
export interface Invocation {
  definition: AnyDefinition;
  input: unknown;
  context: ToolContext;
}

export async function reportApplied(
  outcome: Outcome,
  { definition, input, context }: Invocation,
  consent: Pick<Applied, "status" | "proposalId" | "message"> = {
    status: "applied",
    proposalId: null,
    message: outcome.unchanged ? alreadySo : "Done.",
  },
): Promise<Applied> {
  const { docId, version } = outcome;
  const result: Applied = { success: true, ...consent, docId };
  if (version !== null && context.shown.version(docId) === version) result.version = version;
  try {
    Object.assign(result, await definition.report?.(outcome, input, context));
    if (outcome.changes.some((change) => change.refs?.length))
      Object.assign(result, await madeRefs(outcome, input, context));
  } catch (error) {
    // The write is stored by now. A refusal would have the model send it again.
    context.options.onError?.(error);
  }
  return result;
}

export async function reportProposal(
  proposal: Proposal,
  invocation: Invocation,
): Promise<Applied | NotApplied> {
  const { id: proposalId, documentId: docId, status, version, action } = proposal;
  const message = describeOutcome(proposal);
  if (status !== "applied" && status !== "partial") {
    const { action } = invocation.definition;
    return { success: false, code: status, status, proposalId, docId, message, ...(action && { action }) };
  }
  const changes = proposal.changes.filter((change) => change.applied);
  const { shown } = invocation.context;
  if (version !== null && status === "applied" && changes.every((change) => change.amended === undefined)) {
    const changed = changes.some(
      ({ before, after, field }) => before !== after && field !== "place" && field !== "document",
    );
    if (action === "create") shown.noteWhole(docId, version);
    else if (changed) shown.noteOwnChange(docId, version);
  }
  return reportApplied({ docId, version, changes }, invocation, { status, proposalId, message });
}
