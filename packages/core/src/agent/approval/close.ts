import { describeOutcome } from "../../api/proposal-outcome.ts";
import type { Proposal, RejectInput } from "../../api/proposals.ts";
import type { Workspace } from "../../api/workspace.ts";
import { toolCatalog } from "../catalog.ts";
import type { Denied } from "../output/model-output.ts";
import type { Applied } from "../results.ts";
import { makeStorable } from "../words.ts";
import { type ChatApproval, decideOnce, findProposal, settledMark } from "./chat.ts";
import { findJoined } from "./decide.ts";

/** An approval request that will not be carried out. */
interface Closing extends ChatApproval {
  /** Undefined when nobody answered; true when it was approved, but the conversation went on without running it. */
  approved: boolean | undefined;
  reason: string | undefined;
}

export type Closed =
  /** The call has no proposal, so it is some other tool's. With no `reason`, the person's own stands. */
  | { kind: "foreign"; reason?: string }
  | { kind: "denied"; reason: string; result: Denied }
  /** A person accepted it outside the chat. Providers would mark a denial as an error. */
  | { kind: "accepted"; reason: string; result: Applied };

/** Stores the closing. */
export type Close = (closing: Closing) => Promise<Closed>;

const passedOver = "The conversation went on without this being carried out.";

/** A long chat has many past denials, each to be looked up. This many go at once. */
const laneCount = 8;

/** A denial also holds for a proposal that the denied one has become a part of. */
async function reject(workspace: Workspace, proposal: Proposal, input: RejectInput): Promise<Proposal> {
  const decided = await decideOnce(workspace, proposal, () => workspace.proposals.reject(proposal.id, input));
  const joined = input.reason !== passedOver && (await findJoined(decided, workspace));
  return joined ? reject(workspace, joined, { reason: input.reason }) : decided;
}

export function createCloser(workspace: Workspace, sessionId: string | undefined): Close {
  const close: Close = async ({ callKey, approvalId, approved, reason: given }) => {
    const proposal = await findProposal(workspace, { callKey, approvalId }, sessionId);
    if (!proposal)
      return { kind: "foreign", ...(approved !== false && { reason: `Not run. ${passedOver}` }) };
    const why = approved === false ? given && makeStorable(given, 10_000) : passedOver;
    const decided = await reject(workspace, proposal, { reason: why, approvalId });
    const { status, id: proposalId, documentId: docId } = decided;
    const reason = describeOutcome(decided);
    const facts = { proposalId, docId, message: reason };
    return status === "applied" || status === "partial"
      ? { kind: "accepted", reason, result: { success: true, status, ...facts } }
      : { kind: "denied", reason, result: { success: false, code: status, status, ...facts, denied: true } };
  };
  const started: Promise<Closed>[] = [];
  return (closing) => {
    const closed = Promise.resolve(started.at(-laneCount)).then(() => close(closing));
    started.push(closed);
    return closed;
  };
}

/** The `reason` of an approval that is about to be acted on. Those of the host's own tools stay as they are. */
export function markSettled(toolName: string, reason: string | undefined): string | undefined {
  const isOurs = toolCatalog.some(({ name }) => toolName.endsWith(name));
  return isOurs && !reason?.startsWith(settledMark) ? `${settledMark} ${reason ?? ""}`.trim() : reason;
}
