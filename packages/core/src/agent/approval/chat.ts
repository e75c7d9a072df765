import type { ModelMessage } from "ai";
import type { CallListInput, Proposal } from "../../api/proposals.ts";
import type { Workspace } from "../../api/workspace.ts";
import { digestText } from "../../common/hash.ts";
import { listParts } from "../middleware/transcript.ts";

export interface ChatCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

/** Finds a call's proposal again in a later request. */
export interface ChatApproval {
  callKey: string;
  approvalId: string;
}

export interface GivenApproval extends ChatApproval {
  /** It came through `settleApprovals`, which has stored every denial so far. */
  settled: boolean;
}

/** Opens the `reason` of an approval that `settleApprovals` has passed. No provider is sent that field. */
export const settledMark = "[settled]";

/** Stored histories do not always keep the order of an object's keys. */
function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function fingerprint({ toolCallId, toolName, input }: ChatCall): string {
  return digestText(JSON.stringify([toolCallId, toolName, input], withSortedKeys));
}

/** Names a call by its id, tool and input, and by how often the conversation has had that very call before. */
export function makeCallKey(call: ChatCall, earlier: readonly ChatCall[]): string {
  const own = fingerprint(call);
  const repeats = earlier.filter(
    (other) => other.toolCallId === call.toolCallId && fingerprint(other) === own,
  );
  return `${own}.${repeats.length}`;
}

export function listCalls(messages: readonly ModelMessage[]): ChatCall[] {
  return messages.flatMap(listParts).filter((part) => part.type === "tool-call");
}

/** Defined when the messages end with a person's approval of this call, which has no result yet. */
export function findApproval(call: ChatCall, messages: readonly ModelMessage[]): GivenApproval | undefined {
  const last = messages.slice(-1).flatMap(listParts);
  if (last.some((part) => part.type === "tool-result" && part.toolCallId === call.toolCallId))
    return undefined;
  const approved = last.flatMap((part) =>
    part.type === "tool-approval-response" && part.approved ? [part] : [],
  );
  if (approved.length === 0) return undefined;
  const request = messages
    .flatMap(listParts)
    .filter((part) => part.type === "tool-approval-request")
    .findLast(
      ({ toolCallId, approvalId }) =>
        toolCallId === call.toolCallId && approved.some((answer) => answer.approvalId === approvalId),
    );
  const answer = approved.find(({ approvalId }) => approvalId === request?.approvalId);
  if (!answer) return undefined;
  const calls = listCalls(messages);
  const position = calls.findLastIndex(({ toolCallId }) => toolCallId === call.toolCallId);
  return {
    callKey: makeCallKey(call, calls.slice(0, position)),
    approvalId: answer.approvalId,
    settled: answer.reason?.startsWith(settledMark) === true,
  };
}

/**
 * The stored proposal that an answer is about. An answer that has decided one stays with it, so a replay never
 * reaches a later proposal for the same call; and a proposal that one answer has decided takes no other.
 */
export async function findProposal(
  workspace: Workspace,
  { callKey, approvalId }: ChatApproval,
  sessionId: string | undefined,
): Promise<Proposal | undefined> {
  const filter: CallListInput = { callKey };
  const { items } = await workspace.proposals.list(filter);
  const own = items.filter((proposal) => sessionId === undefined || proposal.sessionId === sessionId);
  const found =
    own.find((proposal) => proposal.approvalId === approvalId) ?? own.find(({ approvalId }) => !approvalId);
  return found?.abridged ? workspace.proposals.get(found.id) : found;
}

/** Runs a decision on a pending proposal. If somebody else decided first, theirs stands. */
export async function decideOnce(
  workspace: Workspace,
  proposal: Proposal,
  decide: () => Promise<Proposal>,
): Promise<Proposal> {
  if (proposal.status !== "pending") return proposal;
  return decide().catch(async (error: unknown) => {
    const now = await workspace.proposals.get(proposal.id);
    if (now.status === "pending") throw error;
    return now;
  });
}
