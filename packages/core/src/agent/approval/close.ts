import { describeOutcome } from "../../api/proposal-outcome.ts";
import type { Workspace } from "../../api/workspace.ts";
import { toolCatalog } from "../catalog.ts";
import type { Denied } from "../output/model-output.ts";
import type { Applied } from "../results.ts";
import { type ChatCall, decideOnce, findProposal, makeCallKey, settledMark } from "./chat.ts";

/** An approval request that will not be carried out. */
interface Closing {
  call: ChatCall;
  earlier: readonly ChatCall[];
  approvalId: string;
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

export function createCloser(workspace: Workspace, sessionId: string | undefined): Close {
  return async ({ call, earlier, approvalId, approved, reason: given }) => {
    const callKey = makeCallKey(call, earlier);
    const proposal = await findProposal(workspace, { callKey, approvalId }, sessionId);
    if (!proposal)
      return { kind: "foreign", ...(approved !== false && { reason: `Not run. ${passedOver}` }) };
    const why = approved === false ? given?.slice(0, 10_000).toWellFormed().replaceAll("\0", "") : passedOver;
    const decided = await decideOnce(workspace, proposal, () =>
      workspace.proposals.reject(proposal.id, { reason: why, approvalId }),
    );
    const { status, id: proposalId, documentId: docId } = decided;
    const reason = describeOutcome(decided);
    const facts = { proposalId, docId, message: reason };
    return status === "applied" || status === "partial"
      ? { kind: "accepted", reason, result: { success: true, status, ...facts } }
      : { kind: "denied", reason, result: { success: false, code: status, status, ...facts, denied: true } };
  };
}

/** The `reason` of an approval that is about to be acted on. Those of the host's own tools stay as they are. */
export function markSettled(toolName: string, reason: string | undefined): string | undefined {
  const isOurs = toolCatalog.some(({ name }) => toolName.endsWith(name));
  return isOurs && !reason?.startsWith(settledMark) ? `${settledMark} ${reason ?? ""}`.trim() : reason;
}
