// Claude refuses reasoning once anything before it has changed. Memory changes the prompt at a freeze, on another
// branch of a chat, after a purge, and while the storage is down. So each piece of reasoning is stamped with a digest
// of the memory text that came before it, and is sent again only after the same text. A change of the host's own
// system prompt or tools is not noticed.
import type { MemoryTurn } from "../../api/memory.ts";
import { digestText } from "../../common/hash.ts";
import { keepParts } from "./tool-calls.ts";
import type { Prompt, ProviderOptions } from "./types.ts";

/** For each of the user's messages, the stamp of reasoning that follows it. */
export function makeStamps({ system, attachments }: MemoryTurn, count: number): string[] {
  const attached = new Map(attachments.map(({ message, text }) => [message, text]));
  let stamp = digestText(system);
  return Array.from({ length: Math.max(count, 1) }, (_, message) => {
    if (attached.has(message)) stamp = digestText(stamp + attached.get(message));
    return stamp;
  });
}

/** A stream's last metadata replaces the earlier, so only a part that has some is stamped. */
export function stampReasoning<Part extends { type: string }>(part: Part, stamp: string): Part {
  const { providerMetadata } = part as { providerMetadata?: ProviderOptions };
  if (!part.type.startsWith("reasoning") || !providerMetadata) return part;
  return { ...part, providerMetadata: { ...providerMetadata, agentDocs: { memory: stamp } } };
}

/** Reasoning with no stamp is trusted from the last freeze on. */
export function dropStaleReasoning(prompt: Prompt, stamps: readonly string[], frozenAt: number): Prompt {
  let asked = -1;
  const turns = prompt.map(({ role }) => (role === "user" ? ++asked : asked));
  return keepParts(prompt, (part, index) => {
    // OpenAI's stored items refer to their reasoning, under whatever name the provider goes.
    if (!part.type.startsWith("reasoning") || part.providerOptions?.openai?.itemId) return true;
    const turn = turns[index] ?? -1;
    const stamp = part.providerOptions?.agentDocs?.memory;
    return stamp === undefined ? asked < 0 || turn >= frozenAt : stamp === stamps[Math.max(turn, 0)];
  });
}
