import type { ModelMessage, ToolModelMessage, ToolResultPart, UIMessage } from "ai";
import { describeOutcome } from "../../api/proposal-outcome.ts";
import type { Workspace } from "../../api/workspace.ts";
import type { Applied } from "../results.ts";
import { type ChatCall, callKeyOf, decideOnce, partsOf, proposalFor } from "./chat.ts";
import { kindOfMessages } from "./messages.ts";

export interface SettleOptions {
  /** The tool set's own. It keeps apart two conversations that hold the very same call. */
  sessionId?: string;
}

/** An approval request that will not be carried out. */
interface Closing {
  call: ChatCall;
  earlier: readonly ChatCall[];
  approvalId: string;
  /** Undefined when nobody answered; true when it was approved, but the conversation went on without running it. */
  approved: boolean | undefined;
  reason: string | undefined;
}

interface Closed {
  /** What the model should read. Undefined for a denial of some other tool's call. */
  reason?: string;
  /** The call's result, if a person accepted it outside the chat. Providers would mark a denial as an error. */
  stored?: Pick<Applied, "success" | "status" | "proposalId" | "docId" | "message">;
}

/** Stores the closing. */
type Close = (closing: Closing) => Promise<Closed>;

const passedOver = "The conversation went on without this being carried out.";

function closer(workspace: Workspace, { sessionId }: SettleOptions): Close {
  return async ({ call, earlier, approvalId, approved, reason }) => {
    const proposal = await proposalFor(
      workspace,
      { callKey: callKeyOf(call, earlier), approvalId },
      sessionId,
    );
    if (!proposal) return approved === false ? {} : { reason: `Not run. ${passedOver}` };
    const why =
      approved === false ? reason?.slice(0, 10_000).toWellFormed().replaceAll("\0", "") : passedOver;
    const reject = () => workspace.proposals.reject(proposal.id, { reason: why, approvalId });
    const decided = await decideOnce(workspace, proposal, reject);
    const { status, id: proposalId, documentId: docId } = decided;
    const message = describeOutcome(decided);
    if (status !== "applied" && status !== "partial") return { reason: message };
    return { reason: message, stored: { success: true, status, proposalId, docId, message } };
  };
}

interface ToolPart {
  type: string;
  toolCallId: string;
  toolName?: string;
  state: string;
  input?: unknown;
  output?: unknown;
  providerExecuted?: boolean;
  approval?: { id: string; approved?: boolean; reason?: string };
}

/** `live`: the part is in the last step, whose answers the SDK is about to act on. */
async function settlePart(
  part: ToolPart,
  call: ChatCall,
  earlier: ChatCall[],
  live: boolean,
  close: Close,
): Promise<ToolPart> {
  const { approval, state } = part;
  if (!approval || part.providerExecuted || state === "output-available" || state === "output-error")
    return part;
  if (live && approval.approved) return part;
  const { reason, stored } = await close({
    call,
    earlier,
    approvalId: approval.id,
    approved: approval.approved,
    reason: approval.reason,
  });
  if (reason === undefined && live) return part;
  if (stored && !live)
    return { ...part, state: "output-available", output: stored, approval: { ...approval, approved: true } };
  return {
    ...part,
    state: live && state !== "output-denied" ? "approval-responded" : "output-denied",
    approval: { ...approval, approved: false, reason: reason ?? approval.reason },
  };
}

async function settleUIMessages(messages: readonly UIMessage[], close: Close): Promise<UIMessage[]> {
  const earlier: ChatCall[] = [];
  const settled: UIMessage[] = [];
  for (const message of messages) {
    const lastStep = message.parts.findLastIndex((part) => part.type === "step-start");
    const parts = [...message.parts];
    for (const [index, part] of message.parts.entries()) {
      if (!("toolCallId" in part) || part.state === "input-streaming") continue;
      const toolName = part.type === "dynamic-tool" ? part.toolName : part.type.slice("tool-".length);
      const call = { toolCallId: part.toolCallId, toolName, input: part.input };
      const live = message === messages.at(-1) && index > lastStep;
      parts[index] = (await settlePart(part, call, earlier, live, close)) as typeof part;
      earlier.push(call);
    }
    settled.push({ ...message, parts });
  }
  return settled;
}

const isDenial = ({ output }: ToolResultPart): boolean =>
  output.type === "execution-denied" || output.type === "error-text";

/** The parts that should follow an assistant's message, given those that do. */
async function settleAnswers(
  asked: ModelMessage,
  given: ToolModelMessage["content"],
  earlier: ChatCall[],
  live: boolean,
  close: Close,
): Promise<ToolModelMessage["content"]> {
  let answers = given;
  const requests = partsOf(asked).filter((part) => part.type === "tool-approval-request");
  for (const call of partsOf(asked).filter((part) => part.type === "tool-call")) {
    const { toolCallId, toolName } = call;
    const approvalId = requests.find((request) => request.toolCallId === toolCallId)?.approvalId;
    const response = given
      .filter((part) => part.type === "tool-approval-response")
      .find((part) => part.approvalId === approvalId);
    const result = given
      .filter((part) => part.type === "tool-result")
      .find((part) => part.toolCallId === toolCallId);
    const { approved, reason: stated } = response ?? {};
    const open = result ? approved === false && isDenial(result) : !(live && approved);
    if (approvalId !== undefined && open && !call.providerExecuted) {
      const closed = await close({ call, earlier, approvalId, approved, reason: stated });
      const reason = closed.reason ?? stated;
      const stored = live ? undefined : closed.stored;
      answers = answers.filter((part) => part !== response && part !== result);
      answers.push({ type: "tool-approval-response", ...response, approvalId, approved: !!stored, reason });
      // In the last message, the SDK adds the result of a denial itself.
      if (result || !live) {
        answers.push({
          type: "tool-result",
          ...result,
          toolCallId,
          toolName,
          output: stored ? { type: "json", value: stored } : { type: "execution-denied", reason },
        });
      }
    }
    earlier.push(call);
  }
  return answers;
}

async function settleModelMessages(messages: readonly ModelMessage[], close: Close): Promise<ModelMessage[]> {
  const earlier: ChatCall[] = [];
  const settled: ModelMessage[] = [];
  for (let index = 0; index < messages.length; ) {
    const message = messages[index++] as ModelMessage;
    const replies: ToolModelMessage[] = [];
    for (let next = messages[index]; next?.role === "tool"; next = messages[++index]) replies.push(next);
    const given = replies.flatMap((reply) => reply.content);
    const content = await settleAnswers(message, given, earlier, index === messages.length, close);
    settled.push(
      message,
      ...(content === given ? replies : [{ ...replies.at(-1), role: "tool" as const, content }]),
    );
  }
  return settled;
}

/**
 * Call it on each request of an `approve: "chat"` conversation, and go on with the messages that it returns.
 * It stores denials, of which the SDK tells no tool, and words them so that they cannot be read as success.
 * It closes the requests that nobody answered, on which the SDK would throw. It never accepts anything.
 */
export async function settleApprovals<Message extends UIMessage | ModelMessage>(
  workspace: Workspace,
  messages: readonly Message[],
  options: SettleOptions = {},
): Promise<Message[]> {
  const close = closer(workspace, options);
  const settled =
    kindOfMessages(messages) === "ui"
      ? settleUIMessages(messages as readonly UIMessage[], close)
      : settleModelMessages(messages as readonly ModelMessage[], close);
  return (await settled) as Message[];
}
