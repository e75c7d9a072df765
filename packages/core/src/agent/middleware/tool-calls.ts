import { listParts } from "./transcript.ts";
import type { Message, Prompt } from "./types.ts";

type Part = Exclude<Message["content"], string>[number];

/** What makes two parts the same, whatever a host's storage has done to their options. */
function identify(part: Part): string {
  if (part.type === "tool-call") return JSON.stringify([part.toolCallId, part.toolName, part.input]);
  return "text" in part ? `${part.type} ${part.text}` : "";
}

/**
 * A host that saves a message when it asks for approval, and again when it has finished, sends its calls twice.
 * The later copy stays. Some providers number their calls anew at each step, so a call that has had its result and
 * is made again is no copy.
 */
function dropCopies(prompt: Prompt): Prompt {
  const dropped = new Set<Part>();
  const open = new Map<string, { call: Part; turnStart: number; index: number }>();
  let turnStart = 0;
  for (const [index, message] of prompt.entries()) {
    if (message.role === "user") turnStart = index;
    for (const part of listParts(message)) {
      if (part.type === "tool-result") open.delete(part.toolCallId);
      if (part.type !== "tool-call") continue;
      const earlier = open.get(part.toolCallId);
      open.set(part.toolCallId, { call: part, turnStart, index });
      if (!earlier || identify(earlier.call) !== identify(part)) continue;
      dropped.add(earlier.call);
      if (earlier.turnStart !== turnStart) continue;
      // All that the first copy held before the call is in the second too.
      const again = new Set(
        prompt
          .slice(earlier.index + 1, index + 1)
          .flatMap(listParts)
          .map(identify),
      );
      const copied = prompt.slice(turnStart + 1, earlier.index + 1).flatMap(listParts);
      const repeated = copied.filter((one) => identify(one) !== "" && again.has(identify(one)));
      const ids = new Set(repeated.flatMap((one) => (one.type === "tool-call" ? one.toolCallId : [])));
      for (const one of repeated) dropped.add(one);
      for (const one of copied) if (one.type === "tool-result" && ids.has(one.toolCallId)) dropped.add(one);
    }
  }
  return dropped.size === 0 ? prompt : keepParts(prompt, (part) => !dropped.has(part));
}

/** The prompt with only the parts that `keep` passes, and no message that this has emptied. */
export function keepParts(prompt: Prompt, keep: (part: Part, index: number) => boolean): Prompt {
  return prompt.flatMap((message, index): Message[] => {
    const content = listParts(message).filter((part) => keep(part, index));
    if (content.length === listParts(message).length) return [message];
    return content.length > 0 ? [{ ...message, content } as Message] : [];
  });
}

/** A result that waited for approval comes last at first, and in its call's place once the chat has been saved. */
function sortResults(prompt: Prompt): Prompt {
  const places = new Map<string, number>();
  let count = 0;
  return prompt.map((message): Message => {
    for (const part of listParts(message))
      if (part.type === "tool-call") places.set(part.toolCallId, count++);
    if (message.role !== "tool") return message;
    const place = (part: Part): number =>
      ("toolCallId" in part ? places.get(part.toolCallId) : undefined) ?? count;
    return { ...message, content: message.content.toSorted((a, b) => place(a) - place(b)) };
  });
}

/** The same tool calls and results, in the same order, however the host came by its messages. */
export function tidyToolCalls(prompt: Prompt): Prompt {
  return sortResults(dropCopies(prompt));
}
