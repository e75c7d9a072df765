import * as z from "zod/v4";
import type { ModelCall } from "../../api/conversations.ts";
import type { MemoryTurn, TurnInput } from "../../api/memory.ts";
import { identifier, proposalStatus } from "../../api/values.ts";
import { makeStorable } from "../words.ts";
import { type Family, type Holdings, withInstructions } from "./providers.ts";
import { userTexts } from "./transcript.ts";
import type { Call, Message, Prompt } from "./types.ts";

/** Enough of a system prompt to tell what a call is for, and too little to reach a date or a name in it. */
const purposeLength = 40;
const waiting = z.literal("waiting").transform(() => "pending" as const);
const toolResult = z.object({ proposalId: identifier, status: proposalStatus.or(waiting) });

function listProposals(message: Message): NonNullable<TurnInput["proposals"]> {
  if (message.role !== "tool") return [];
  return message.content.flatMap((part) => {
    const value: unknown = part.type === "tool-result" && "value" in part.output && part.output.value;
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

export function describeCall({ prompt: [first], tools = [] }: Call): ModelCall {
  return {
    system: makeStorable(first?.role === "system" ? first.content : "", purposeLength),
    hasTools: tools.length > 0,
  };
}

/** What `memory.turn` needs to know of a prompt. */
export function readPrompt(prompt: Prompt): Pick<TurnInput, "messages" | "continuing" | "proposals"> {
  return {
    messages: userTexts(prompt),
    continuing: prompt.slice(prompt.findLastIndex((message) => message.role === "user") + 1).some(usesTools),
    proposals: prompt.flatMap(listProposals),
  };
}

function attach(message: Extract<Message, { role: "user" }>, text: string, { joinsText }: Family): Message {
  const last = message.content.at(-1);
  return joinsText && last?.type === "text"
    ? { ...message, content: message.content.with(-1, { ...last, text: `${last.text}\n\n${text}` }) }
    : { ...message, content: [...message.content, { type: "text", text }] };
}

/**
 * Many chat templates take one system message only (BerriAI/litellm 26879). But the host's options, such as a cache
 * mark, are of its own text.
 */
function addSystem(prompt: Prompt, block: string): Prompt {
  const found = prompt.findIndex((message) => message.role !== "system");
  const end = found < 0 ? prompt.length : found;
  const host = prompt[end - 1];
  return host?.role === "system" && Object.keys(host.providerOptions ?? {}).length === 0
    ? prompt.with(end - 1, { ...host, content: `${host.content}\n\n${block}` })
    : prompt.toSpliced(end, 0, { role: "system", content: block });
}

/** The call with the turn's memory in it. The block follows the host's system prompt, whose cache all users share. */
export function writeMemory(
  call: Call,
  { system, attachments, frozenAt }: MemoryTurn,
  family: Family,
  holdings: Holdings,
  hasSession: boolean,
): Call {
  // With no session nothing says what the provider holds, so it is given nothing that it keeps.
  if (holdings.system && !hasSession)
    return withInstructions(call, [system, ...attachments.map(({ text }) => text)].join("\n"));
  const attached = new Map(attachments.map(({ message, text }) => [message, text]));
  if (holdings.cachedContent && system) attached.set(0, [system, attached.get(0) ?? []].flat().join("\n"));
  let asked = -1;
  const prompt = call.prompt.map((message) => {
    const text = message.role === "user" && attached.get(++asked);
    return text ? attach(message, text, family) : message;
  });
  const isHeld = holdings.cachedContent || (holdings.system && (frozenAt < asked || asked < 0));
  return { ...call, prompt: system && !isHeld ? addSystem(prompt, system) : prompt };
}
