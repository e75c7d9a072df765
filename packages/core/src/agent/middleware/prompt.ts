import type { LanguageModelMiddleware } from "ai";
import * as z from "zod/v4";
import type { MemoryTurn, TurnInput } from "../../api/memory.ts";
import { identifier, proposalStatus } from "../../api/values.ts";
import { userTexts } from "./transcript.ts";

type Transform = NonNullable<LanguageModelMiddleware["transformParams"]>;
type Prompt = Parameters<Transform>[0]["params"]["prompt"];
type Message = Prompt[number];
type MessageOf<Role extends Message["role"]> = Extract<Message, { role: Role }>;
type AssistantPart = MessageOf<"assistant">["content"][number];

const toolResult = z.object({
  proposalId: identifier,
  status: proposalStatus.or(z.literal("waiting").transform(() => "pending" as const)),
});

function proposalsIn({ content }: MessageOf<"tool">): NonNullable<TurnInput["proposals"]> {
  return content.flatMap((part) => {
    const value: unknown = part.type === "tool-result" && part.output.type === "json" && part.output.value;
    const result = toolResult.safeParse(value).data;
    return result ? [{ id: result.proposalId, status: result.status }] : [];
  });
}

function usesTools(message: Message): boolean {
  return (
    message.role === "tool" ||
    (message.role === "assistant" && message.content.some((part) => part.type === "tool-call"))
  );
}

/** What `memory.turn` needs to know of a prompt. */
export function readPrompt(prompt: Prompt): Pick<TurnInput, "messages" | "continuing" | "proposals"> {
  return {
    messages: userTexts(prompt),
    continuing: prompt.slice(prompt.findLastIndex((message) => message.role === "user") + 1).some(usesTools),
    proposals: prompt.filter((message) => message.role === "tool").flatMap(proposalsIn),
  };
}

/** OpenAI refuses a reference to a stored item whose reasoning is missing, so such a part goes by value instead. */
function byValue(part: AssistantPart): AssistantPart {
  const isOwn = part.type === "text" || (part.type === "tool-call" && !part.providerExecuted);
  if (!isOwn || !part.providerOptions) return part;
  const options = Object.entries(part.providerOptions).map(([provider, { itemId: _, ...rest }]) => [
    provider,
    rest,
  ]);
  return { ...part, providerOptions: Object.fromEntries(options) };
}

/** Providers tie reasoning to the prompt before it, and refuse it once that has changed. */
function withoutReasoning(message: MessageOf<"assistant">): Message[] {
  const content = message.content.filter((part) => !part.type.startsWith("reasoning"));
  if (content.length === message.content.length) return [message];
  return content.length > 0 ? [{ ...message, content: content.map(byValue) }] : [];
}

/** The block follows the host's system messages, so that their cache is shared among users. */
export function writePrompt(prompt: Prompt, { system, attachments, frozenAt }: MemoryTurn): Prompt {
  const attached = new Map(attachments.map(({ message, text }) => [message, text]));
  let userMessage = -1;
  const hasUser = prompt.some((message) => message.role === "user");
  const messages = prompt.flatMap((message): Message[] => {
    if (message.role === "assistant" && hasUser && userMessage < frozenAt) return withoutReasoning(message);
    const text = message.role === "user" && attached.get(++userMessage);
    return text ? [{ ...message, content: [...message.content, { type: "text", text }] }] : [message];
  });
  const start = messages.findIndex((message) => message.role !== "system");
  return system
    ? messages.toSpliced(start < 0 ? messages.length : start, 0, { role: "system", content: system })
    : messages;
}
