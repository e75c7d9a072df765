import { digestText } from "../common/hash.ts";
import { requireWritable } from "../kernel/access.ts";
import type { Transaction } from "../kernel/transaction.ts";
import { removeFromIndex } from "../search/index.ts";
import { conversationNotFound, findConversation } from "./read.ts";

/** Erases what proposals, which are a feature above this one, quote of a conversation. */
export type EraseQuotes = (transaction: Transaction, scope: string, sessionId: string) => Promise<void>;

export async function deleteConversation(
  transaction: Transaction,
  sessionId: string,
  eraseQuotes: EraseQuotes,
): Promise<void> {
  const conversation = await findConversation(transaction, sessionId);
  if (!conversation) throw conversationNotFound(sessionId);
  const { scope } = conversation;
  requireWritable(transaction, scope);
  const key = [scope, sessionId];
  const [learned] = await transaction.read([
    { table: "documents", index: "source", prefix: key, columns: ["id", "sourceQuote"] },
  ]);
  transaction.restsOnNoNewRow({
    table: "documents",
    index: "changes",
    prefix: [scope, "memory", 0],
    where: { sourceSession: sessionId },
  });
  for (const { id, sourceQuote } of learned)
    if (sourceQuote !== null) transaction.update("documents", [id], { sourceQuote: null });
  await eraseQuotes(transaction, scope, sessionId);
  await removeFromIndex(transaction, [{ type: "conversation", scope, id: sessionId }]);
  transaction.delete("conversations", [key]);
  transaction.delete("messages", [key]);
  transaction.put("deletedConversations", [{ scope, digest: digestText(sessionId) }]);
  transaction.emit({ type: "conversation.deleted", sessionId }, { scope, place: null });
  transaction.kind = "erasure";
}

export function eraseConversations(transaction: Transaction, scope: string): void {
  for (const table of ["conversations", "messages", "deletedConversations", "learnedMessages"] as const)
    transaction.delete(table, [[scope]]);
}
