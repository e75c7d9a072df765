import { groupBy } from "../common/group-by.ts";
import { pace } from "../common/pace.ts";
import { messageKey } from "../conversations/index.ts";
import type { InfoRow } from "../documents/rows.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { digestMessage, learnedMark } from "./learning.ts";
import { countShared, factWords } from "./words.ts";

/** How many of a conversation's last messages are looked through, besides the one that a memory names. */
const reach = 2000;
/** The share of a memory's words that a message must have to tell of it. */
const leastShare = 0.5;

/** Whether a message with these words says what the memory does. */
export function restatesMemory(memory: ReadonlySet<string>, message: ReadonlySet<string>): boolean {
  const shared = countShared(memory, message);
  return shared > 0 && shared >= memory.size * leastShare;
}

/**
 * Call it in the transaction that deletes `rows`. In each conversation that wrote one of the memories, and in the one
 * that deletes them, the messages that tell of them, and the replies, are no longer recalled or learned from.
 */
export async function muteSources(
  transaction: Transaction,
  rows: readonly InfoRow[],
  sessionId?: string,
): Promise<void> {
  const memories = new Map(rows.filter((row) => row.type === "memory").map((row) => [row.id, row]));
  if (memories.size === 0) return;
  const keys = Array.from(memories.keys(), (id) => [id]);
  const [texts, versions] = await transaction.read([
    { table: "documents", keys, columns: ["id", "text"] },
    { table: "versions", keys, columns: ["documentId", "sessionId"] },
  ]);
  const textById = new Map(texts.map(({ id, text }) => [id, text ?? ""]));
  const visits = [
    ...versions,
    ...[...memories.values()].flatMap((row) => [
      { documentId: row.id, sessionId: row.sourceSession },
      { documentId: row.id, sessionId: sessionId ?? null },
    ]),
  ].flatMap(({ documentId, sessionId }) => {
    const memory = memories.get(documentId);
    return memory && sessionId !== null ? { memory, sessionId } : [];
  });

  const muteIn = async ([first, ...others]: typeof visits): Promise<void> => {
    if (!first) return;
    const prefix = [first.memory.scope, first.sessionId];
    const concerned = [...new Set([first, ...others].map(({ memory }) => memory))];
    const named = new Set(
      concerned.flatMap((memory) => (memory.sourceSession === first.sessionId && memory.sourceMessage) || []),
    );
    const found = await transaction.read([
      { table: "messages", prefix, reverse: true, limit: reach },
      ...Array.from(named, (id) => ({ table: "messages", index: "id", prefix: [...prefix, id] }) as const),
    ]);
    const messages = new Map(found.flat().map((message) => [message.position, message]));
    const facts = messages.size > 0 ? concerned.map(({ id }) => factWords(textById.get(id) ?? "")) : [];
    // The answer to "forget that" is yet to come, and is likely to say what was forgotten.
    const request = first.sessionId === sessionId ? found[0]?.find(({ role }) => role === "user") : undefined;
    for (const message of messages.values()) {
      const words = factWords(message.text);
      await pace();
      const tells = named.has(message.id) || facts.some((fact) => restatesMemory(fact, words));
      if (!tells && message.id !== request?.id) continue;
      transaction.update("messages", messageKey(message), { muted: 1 });
      if (message.role !== "user") continue;
      if (tells)
        transaction.put("learnedMessages", [
          learnedMark(message.scope, digestMessage(message.text), message.sessionId),
        ]);
      const reply = { ...message, position: message.position + 1 };
      if (messages.get(reply.position)?.role !== "user")
        transaction.update("messages", messageKey(reply), { muted: 1 });
    }
  };
  const byConversation = groupBy(visits, ({ memory, sessionId }) =>
    JSON.stringify([memory.scope, sessionId]),
  );
  await Promise.all(Array.from(byConversation.values(), muteIn));
}
