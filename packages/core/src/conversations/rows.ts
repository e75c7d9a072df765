import type { ConversationInfo, ConversationMessage, MessageRole, ModelCall } from "../api/conversations.ts";
import { digestText } from "../common/hash.ts";
import { toIso } from "../kernel/time.ts";
import type { Row } from "../storage/tables.ts";

export type ConversationRow = Row<"conversations">;
export type MessageRow = Row<"messages">;

export function messageKey({
  scope,
  sessionId,
  position,
}: MessageRow): [scope: string, sessionId: string, position: number] {
  return [scope, sessionId, position];
}

export function toConversationInfo(row: ConversationRow): ConversationInfo {
  const { sessionId, opening, messageCount } = row;
  return {
    sessionId,
    opening,
    messageCount,
    startedAt: toIso(row.startedAt),
    updatedAt: toIso(row.updatedAt),
  };
}

export function toMessage({ id, role, text, name, at }: MessageRow): ConversationMessage {
  return { id, role: role as MessageRole, text, name, at: toIso(at) };
}

/** What a call of a model is for, in a form that holds none of its text. Empty if that is not known. */
export function digestPurpose(call: ModelCall | undefined): string {
  return call ? `${call.hasTools ? "tools" : "bare"} ${digestText(call.system)}` : "";
}
