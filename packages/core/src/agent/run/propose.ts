import { AgentDocsError } from "../../api/errors.ts";
import type { CallOptions, Proposal } from "../../api/proposals.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { makeStorable } from "../words.ts";
import { agentOrigin } from "./direct-write.ts";
import { findBearing, getOwnProposal, nameRename } from "./own-proposals.ts";
import type { Step } from "./steps.ts";

/** What a call says of its proposal, and what finds that proposal again. */
export interface ProposalLabels extends Pick<CallOptions, "summary" | "toolCallId" | "callKey"> {
  replaces?: string;
}

export interface Proposed {
  proposal: Proposal;
  /** What the model should hear of its other proposals. */
  note: string | undefined;
}

/** The id to replace, if it or a revision of it still waits. */
async function findReplaced(id: string, context: ToolContext): Promise<string> {
  const { status, replacedBy } = await getOwnProposal(id, context);
  return status === "withdrawn" && replacedBy !== null ? findReplaced(replacedBy, context) : id;
}

/** Stores a write as a proposal, in its place among those that the agent has `pending`. */
export async function propose(
  write: PlannedWrite,
  labels: ProposalLabels,
  pending: Proposal[],
  step: Step,
  context: ToolContext,
): Promise<Proposed> {
  const { toolCallId, callKey, summary } = labels;
  const named = labels.replaces === undefined ? [] : [await findReplaced(labels.replaces, context)];
  const others = pending.filter(({ id }) => !named.includes(id));
  const bearing = await findBearing(write, others, step, context);
  const replaces = [...named, ...bearing.replaces];
  const options: CallOptions = {
    ...agentOrigin(context),
    // Some providers send an empty call id, and some a very long one.
    toolCallId: toolCallId && toolCallId.length <= 256 ? toolCallId : undefined,
    callKey,
    step: step.id,
    earlier: step.listEarlier(write),
    summary: summary && makeStorable(summary, 1000),
    replaces: replaces.length > 0 ? replaces : undefined,
    with: bearing.with,
    revise: Array.isArray(write.request) || undefined,
  };
  const create = (given: CallOptions): Promise<Proposal> =>
    context.workspace.proposals.create(write.docId, write.request, given);
  const proposal = await create(options).catch((error: unknown) => {
    // Some requests cannot be joined, such as those about a memory.
    const unjoinable =
      bearing.with !== undefined && error instanceof AgentDocsError && error.code === "invalid_input";
    if (!unjoinable) throw error;
    return create({ ...options, with: undefined });
  });
  step.proposals.set(proposal.id, nameRename(write));
  context.shown.note([proposal.id]);
  if (bearing.with !== undefined && proposal.replaces.includes(bearing.with))
    return { proposal, note: `It includes ${bearing.with}: they are decided together.` };
  const unasked = proposal.replaces.filter((id) => !named.includes(id));
  const replaced = unasked.length > 0 ? [`It takes the place of ${unasked.join(", ")}.`] : [];
  return { proposal, note: [...replaced, bearing.note ?? []].flat().join(" ") || undefined };
}
