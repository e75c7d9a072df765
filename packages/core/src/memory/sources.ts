import { groupBy } from "../common/group-by.ts";
import { pace } from "../common/pace.ts";
import { messageKey } from "../conversations/index.ts";
import type { InfoRow } from "../documents/rows.ts";
import { writeScope } from "../kernel/access.ts";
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

/** A memory that is being deleted, with its text. */
type Deleted = InfoRow & { text: string };

/** `isDeleting`: this conversation asked for the deletion. */
async function muteIn(
  transaction: Transaction,
  [scope, sessionId]: [string, string],
  memories: readonly Deleted[],
  isDeleting: boolean,
): Promise<void> {
  const named = new Set(
    memories.flatMap((memory) => (memory.sourceSession === sessionId && memory.sourceMessage) || []),
  );
  const [latest, sources] = await transaction.read([
    { table: "messages", prefix: [scope, sessionId], reverse: true, limit: reach },
    { table: "messages", index: "id", keys: Array.from(named, (id) => [scope, sessionId, id]) },
  ]);
  const messages = new Map([...latest, ...sources].map((message) => [message.position, message]));
  const facts = messages.size > 0 ? memories.map(({ text }) => factWords(text)) : [];
  // The answer to "forget that" is yet to come, and is likely to say what was forgotten.
  const request = isDeleting ? latest.find(({ role }) => role === "user") : undefined;
  for (const message of messages.values()) {
    const words = factWords(message.text);
    await pace();
    const tells = named.has(message.id) || facts.some((fact) => restatesMemory(fact, words));
    if (!tells && message.id !== request?.id) continue;
    transaction.update("messages", messageKey(message), { muted: 1 });
    if (message.role !== "user") continue;
    if (tells)
      transaction.put("learnedMessages", [learnedMark(scope, digestMessage(message.text), sessionId)]);
    const reply = { ...message, position: message.position + 1 };
    if (messages.get(reply.position)?.role !== "user")
      transaction.update("messages", messageKey(reply), { muted: 1 });
  }
}

/**
 * Call it in the transaction that deletes `rows`. In each conversation that wrote one of the memories, and in the one
 * that deletes them, the messages that tell of them, and the replies, are no longer recalled or learned from.
 */
export async function muteSources(
  transaction: Transaction,
  rows: readonly InfoRow[],
  deletingSession?: string,
): Promise<void> {
  const memories = rows.filter((row) => row.type === "memory");
  if (memories.length === 0) return;
  const keys = memories.map(({ id }) => [id]);
  const [texts, versions] = await transaction.read([
    { table: "documents", keys, columns: ["id", "text"] },
    { table: "versions", keys, columns: ["documentId", "sessionId"] },
  ]);
  const textById = new Map(texts.map(({ id, text }) => [id, text]));
  const versionsById = groupBy(versions, ({ documentId }) => documentId);
  const mentions = memories.flatMap((row) => {
    const memory = { ...row, text: textById.get(row.id) ?? "" };
    const writers = versionsById.get(row.id)?.map(({ sessionId }) => sessionId) ?? [];
    const sessions = new Set([...writers, row.sourceSession, deletingSession]);
    // A chat in a scope of its own may be told of a memory that is shared, and delete it.
    const scopes = new Set([row.scope, writeScope(transaction)]);
    return [...sessions].flatMap((sessionId) =>
      sessionId
        ? Array.from(scopes, (scope) => ({ memory, conversation: JSON.stringify([scope, sessionId]) }))
        : [],
    );
  });
  await Promise.all(
    Array.from(
      groupBy(mentions, ({ conversation }) => conversation),
      ([conversation, group]) => {
        const key = JSON.parse(conversation) as [string, string];
        return muteIn(
          transaction,
          key,
          group.map(({ memory }) => memory),
          key[1] === deletingSession,
        );
      },
    ),
  );
}
