// Settles UI messages. A provider's cache, and reasoning that it has signed, hold only while each request starts with
// the bytes of the one before, so a past step must convert to just what the SDK sent when that step was resumed.
import type { UIMessage } from "ai";
import { groupBy } from "../../common/group-by.ts";
import { type ChatCall, makeCallKey } from "./chat.ts";
import { type Close, markSettled } from "./close.ts";

interface ToolPart {
  type: string;
  toolCallId: string;
  toolName?: string;
  state: string;
  input?: unknown;
  output?: unknown;
  providerExecuted?: boolean;
  callProviderMetadata?: unknown;
  approval?: { id: string; approved?: boolean; reason?: string };
}

type Part = UIMessage["parts"][number];

const isCall = (part: object): part is ToolPart => "toolCallId" in part;
const isFinished = ({ state }: ToolPart): boolean => state.startsWith("output-");

/** A host that saves on every request has a message both as it asked for approval and as it finished. */
function dropEarlierCopies(messages: readonly UIMessage[]): UIMessage[] {
  const name = ({ toolCallId, approval }: ToolPart): string => `${toolCallId} ${approval?.id}`;
  const later = new Map<string, UIMessage>();
  const kept = messages.toReversed().flatMap((message): UIMessage[] => {
    // Some providers use the same call ids in every turn.
    if (message.role === "user") later.clear();
    const calls = (message.parts as object[]).filter(isCall);
    const copies = calls.filter((call) => !isFinished(call) && later.has(name(call)));
    const successor = copies[0] && later.get(name(copies[0]));
    for (const call of calls) later.set(name(call), message);
    if (!successor) return [message];
    const isWholeCopy = message.parts.every(({ type }, index) => successor.parts[index]?.type === type);
    return isWholeCopy
      ? []
      : [{ ...message, parts: message.parts.filter((part) => !copies.includes(part as ToolPart)) }];
  });
  return kept.reverse();
}

/**
 * On resuming, the SDK puts the results of approved calls after all the others; later it goes by the order of the
 * parts. So the calls take the first order for good, unless their provider has tied its reasoning to the first call.
 */
function inResultOrder(step: Part[]): Part[] {
  const calls = (step as object[]).filter(isCall).filter((call) => !call.providerExecuted);
  const rank = ({ approval, output }: ToolPart): number =>
    approval?.approved ? 2 : Number(approval !== undefined || "denied" in Object(output));
  if (
    calls.some((call) =>
      /"(?:itemId|thoughtSignature)"/.test(JSON.stringify(call.callProviderMetadata ?? "")),
    )
  )
    return step;
  const sorted = calls.toSorted((a, b) => rank(a) - rank(b));
  return step.map((part) => (sorted[calls.indexOf(part as ToolPart)] as Part | undefined) ?? part);
}

/** `earlier` is read before the first wait. `live`: the part is in the last step, which the SDK is about to act on. */
async function settlePart(
  part: ToolPart,
  call: ChatCall,
  earlier: readonly ChatCall[],
  live: boolean,
  close: Close,
): Promise<ToolPart> {
  const { approval, ...rest } = part;
  const { state } = part;
  if (!approval || part.providerExecuted || state === "output-available" || state === "output-error")
    return part;
  const { id: approvalId, approved, reason } = approval;
  if (live && approved)
    return { ...part, approval: { ...approval, reason: markSettled(call.toolName, reason) } };
  const closed = await close({ callKey: makeCallKey(call, earlier), approvalId, approved, reason });
  const resuming = live && state !== "output-denied";
  // The SDK would convert `output-denied` to an error, which is not what it sent at first.
  if (closed.kind !== "foreign" && !resuming)
    return { ...rest, state: "output-available", output: closed.result };
  return {
    ...part,
    state: resuming ? "approval-responded" : "output-denied",
    approval: { ...approval, approved: false, reason: closed.reason ?? reason },
  };
}

export async function settleUIMessages(given: readonly UIMessage[], close: Close): Promise<UIMessage[]> {
  const messages = dropEarlierCopies(given);
  const earlier: ChatCall[] = [];
  const settled = messages.map(async (message): Promise<UIMessage> => {
    const lastStep = message.parts.findLastIndex((part) => part.type === "step-start");
    const settling = message.parts.map((part, index) => {
      if (!("toolCallId" in part) || part.state === "input-streaming") return part;
      const toolName = part.type === "dynamic-tool" ? part.toolName : part.type.slice("tool-".length);
      const call = { toolCallId: part.toolCallId, toolName, input: part.input };
      const result = settlePart(part, call, earlier, message === messages.at(-1) && index > lastStep, close);
      earlier.push(call);
      return result as Promise<Part>;
    });
    let step = 0;
    const steps = groupBy(await Promise.all(settling), ({ type }) => (type === "step-start" ? ++step : step));
    return { ...message, parts: [...steps.values()].flatMap(inResultOrder) };
  });
  return Promise.all(settled);
}
