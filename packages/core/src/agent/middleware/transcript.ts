import type { MessageRole } from "../../api/conversations.ts";

/** A message of the AI SDK, as a host writes it or as a provider gets it. */
export interface ChatMessage {
  role: string;
  content: string | readonly { type: string; text?: unknown }[];
}

export function listParts<Message extends ChatMessage>({
  content,
}: Message): Exclude<Message["content"], string>[number][] {
  return typeof content === "string" ? [] : (content as never);
}

/** A message's own words: no file, reasoning, tool call or tool result. */
export function readText({ content }: ChatMessage): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" && part.text ? String(part.text) : [])).join("\n");
}

/** The text of each of the user's messages, which is how `memory.turn` knows a conversation. */
export function userTexts(messages: readonly ChatMessage[]): string[] {
  return messages.filter((message) => message.role === "user").map(readText);
}

/** What was said in a chat, by turns: all that the assistant says between two of the user's messages is one message. */
export function readTranscript(messages: readonly ChatMessage[]): { role: MessageRole; text: string }[] {
  const said: { role: MessageRole; text: string }[] = [];
  for (const message of messages) {
    const { role } = message;
    const text = readText(message);
    const last = said.at(-1);
    if (role === "user") said.push({ role, text });
    else if (role !== "assistant" || !last || text.trim() === "") continue;
    else if (last.role === role) last.text += `\n\n${text}`;
    else said.push({ role, text });
  }
  return said;
}
