import type { NewMessage } from "../api/conversations.ts";
import { checkLimit } from "../api/limits.ts";
import { byteLength } from "../common/byte-length.ts";
import { characterBoundary } from "../common/character-boundary.ts";
import { writeScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { randomId } from "../kernel/ids.ts";
import { fromIso } from "../kernel/time.ts";
import { type Transaction, thisCommit } from "../kernel/transaction.ts";
import type { ConversationRow, MessageRow } from "./rows.ts";

/** Where new messages go: after those of `conversation`, or from `position` on in their place. */
export interface MessagePlace {
  sessionId: string;
  conversation: ConversationRow | undefined;
  position?: number;
  /** Set for messages from a chat's transcript. */
  purpose?: string;
  /** The message before them. If that is muted, so is the rest of its answer. */
  previous?: MessageRow;
}

const openingLength = 200;

/** The row of a conversation that ends in `added`, or none if that is empty. */
export function describeMessages(
  added: readonly MessageRow[],
  before?: ConversationRow,
  purpose?: string,
): ConversationRow[] {
  const [first] = added;
  if (!first) return [];
  const { scope, sessionId, position, text, at } = first;
  return [
    {
      scope,
      sessionId,
      messageCount: position + added.length,
      seq: thisCommit,
      startedAt: added.reduce((time, row) => Math.min(time, row.at), before?.startedAt ?? at),
      updatedAt: added.reduce((time, row) => Math.max(time, row.at), before?.updatedAt ?? at),
      opening:
        position > 0 && before ? before.opening : text.slice(0, characterBoundary(text, openingLength)),
      purpose: purpose ?? before?.purpose ?? "",
    },
  ];
}

/** The commit is stale if the conversation has changed since it was read. Gives the new rows. */
export function storeMessages(
  { limits }: Handle,
  transaction: Transaction,
  {
    sessionId,
    conversation,
    position: first = conversation?.messageCount ?? 0,
    purpose,
    previous,
  }: MessagePlace,
  messages: readonly NewMessage[],
): MessageRow[] {
  const scope = writeScope(transaction);
  const rows = messages.map(({ id = randomId(12), role, text, name = null, at }, index): MessageRow => {
    if (text.length * 3 > limits.messageBytes)
      checkLimit(limits, "messageBytes", byteLength(text), "Shorten the message, or store it as a document.");
    const place = { scope, sessionId, position: first + index, seq: thisCommit };
    return {
      ...place,
      id,
      role,
      name,
      text,
      at: fromIso(at) ?? transaction.now,
      recorded: Number(purpose !== undefined),
      muted: index === 0 && role === "assistant" ? (previous?.muted ?? 0) : 0,
    };
  });
  if (rows.length === 0) return [];

  const messageCount = first + rows.length;
  const surplus = Math.max((conversation?.messageCount ?? 0) - messageCount, 0);
  const range = { table: "conversations", prefix: [scope, sessionId] } as const;
  transaction.restsOn({
    range: { ...range, where: conversation && { seq: conversation.seq } },
    exists: Boolean(conversation),
  });
  transaction.delete(
    "messages",
    Array.from({ length: surplus }, (_, index) => [scope, sessionId, messageCount + index]),
  );
  transaction.put("messages", rows);
  transaction.put("conversations", describeMessages(rows, conversation, purpose));
  transaction.emit({ type: "conversation.updated", sessionId }, { scope, place: null });
  return rows;
}

/** One read and one commit. */
export async function appendMessages(
  handle: Handle,
  transaction: Transaction,
  sessionId: string,
  messages: readonly NewMessage[],
): Promise<string[]> {
  const prefix = [writeScope(handle), sessionId];
  const keys = Array.from(new Set(messages.flatMap(({ id }) => id ?? [])), (id) => [...prefix, id]);
  const [[[conversation]], [stored = []]] = await Promise.all([
    transaction.read([{ table: "conversations", keys: [prefix] }]),
    transaction.read(
      keys.length > 0 ? [{ table: "messages", index: "id", keys, columns: ["id"] } as const] : [],
    ),
  ]);
  const taken = new Set(stored.map(({ id }) => id));
  const named = messages.map((message) => ({ ...message, id: message.id ?? randomId(12) }));
  const fresh = named.filter(({ id }) => !taken.has(id) && taken.add(id));
  storeMessages(handle, transaction, { sessionId, conversation }, fresh);
  return named.map(({ id }) => id);
}
