import type { ModelMessage, ToolModelMessage, ToolResultPart } from "ai";
import { listParts } from "../middleware/transcript.ts";
import { type ChatCall, listCalls, makeCallKey } from "./chat.ts";
import { type Close, markSettled } from "./close.ts";

type Answers = ToolModelMessage["content"];

/** A message, and the tool messages that follow it. */
interface Exchange {
  message: ModelMessage;
  replies: ToolModelMessage[];
}

const isDenial = ({ output }: ToolResultPart): boolean =>
  output.type === "execution-denied" || output.type === "error-text";

function listRequests({ message }: Exchange): { approvalId: string; toolCallId: string }[] {
  return listParts(message).filter((part) => part.type === "tool-approval-request");
}

/** A host that saves on every request may have an exchange both as it asked for approval and as it finished. */
function listExchanges(messages: readonly ModelMessage[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const message of messages) {
    const last = exchanges.at(-1);
    if (last && message.role === "tool") last.replies.push(message);
    else exchanges.push({ message, replies: [] });
  }
  const latest = new Map(
    exchanges.flatMap((one) => listRequests(one).map(({ approvalId }) => [approvalId, one])),
  );
  return exchanges.filter((one) =>
    listRequests(one).every(({ approvalId }) => latest.get(approvalId) === one),
  );
}

/** The parts that should follow an assistant's message, given those that do. `calls` are the whole chat's. */
async function settleAnswers(
  exchange: Exchange,
  given: Answers,
  calls: ChatCall[],
  live: boolean,
  close: Close,
): Promise<Answers> {
  let answers = given;
  const put = (old: Answers[number] | undefined, part: Answers[number]): void => {
    answers = old ? answers.map((one) => (one === old ? part : one)) : [...answers, part];
  };
  const requests = listRequests(exchange);
  for (const call of listParts(exchange.message).filter((part) => part.type === "tool-call")) {
    const { toolCallId, toolName } = call;
    const approvalId = requests.find((request) => request.toolCallId === toolCallId)?.approvalId;
    const response = given
      .filter((part) => part.type === "tool-approval-response")
      .find((part) => part.approvalId === approvalId);
    const result = given
      .filter((part) => part.type === "tool-result")
      .find((part) => part.toolCallId === toolCallId);
    const { approved, reason: stated } = response ?? {};
    if (approvalId !== undefined && !call.providerExecuted) {
      if (response && approved && live && !result) {
        put(response, { ...response, reason: markSettled(toolName, stated) });
      } else if (!result || (approved === false && isDenial(result))) {
        const callKey = makeCallKey(call, calls.slice(0, calls.indexOf(call)));
        const closed = await close({ callKey, approvalId, approved, reason: stated });
        const reason = closed.reason ?? stated;
        const accepted = closed.kind === "accepted" && !live;
        put(response, {
          type: "tool-approval-response",
          ...response,
          approvalId,
          approved: accepted,
          reason,
        });
        const output = accepted
          ? { type: "json", value: closed.result }
          : { type: "execution-denied", reason };
        // In the last message, the SDK adds the result of a denial itself.
        if (result || !live)
          put(result, { ...result, type: "tool-result", toolCallId, toolName, output } as ToolResultPart);
      }
    }
  }
  return answers;
}

export async function settleModelMessages(
  messages: readonly ModelMessage[],
  close: Close,
): Promise<ModelMessage[]> {
  const exchanges = listExchanges(messages);
  const calls = listCalls(exchanges.map(({ message }) => message));
  const settled = exchanges.map(async (exchange): Promise<ModelMessage[]> => {
    const { message, replies } = exchange;
    const given = replies.flatMap((reply) => reply.content);
    const content = await settleAnswers(exchange, given, calls, exchange === exchanges.at(-1), close);
    return [
      message,
      ...(content === given ? replies : [{ ...replies.at(-1), role: "tool" as const, content }]),
    ];
  });
  return (await Promise.all(settled)).flat();
}
