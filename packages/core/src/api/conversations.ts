import * as z from "zod/v4";
import { identifier, listOf, moment, type Page, paging, text } from "./values.ts";

const mostMessagesPerCall = 10_000;
/** How many of a chat's last messages a transcript may hold. */
export const longestTranscript = 100;

export const messageRole = z.enum(["user", "assistant"]);

export const newMessage = z.strictObject({
  /** Unique within the conversation; random by default. */
  id: identifier.optional(),
  role: messageRole,
  text,
  /** Who spoke, where there are several people. */
  name: identifier.optional(),
  /** Now by default. */
  at: moment.optional(),
});

export const newMessages = listOf(newMessage, mostMessagesPerCall);

export const conversationListInput = z.strictObject({
  /** Keeps the conversations whose latest message is from this time or later. */
  since: moment.optional(),
  /** Keeps those whose first message is from this time or earlier. */
  until: moment.optional(),
  ...paging,
});

export const conversationGetInput = z.strictObject({
  /** A message's id. Without one, the last messages are given. */
  around: identifier.optional(),
  /** The `pageSize` limit by default. */
  limit: z.int().min(1).optional(),
});

/** The start of a call's system prompt, and whether it has tools. They tell a chat's turn from a call for a title. */
export const modelCall = z.strictObject({ system: text, hasTools: z.boolean() });

export const recordInput = z.strictObject({
  /** The end of the chat as it stands now, oldest first. */
  messages: listOf(newMessage.pick({ role: true, text: true }), longestTranscript),
  /** How many of the chat's messages come before those. It helps where turns are alike. */
  skipped: z.int().min(0).optional(),
  call: modelCall.optional(),
  /** The provider keeps the earlier turns, so `messages` holds only this one. */
  partial: z.boolean().optional(),
});

export type MessageRole = z.output<typeof messageRole>;
export type NewMessage = z.input<typeof newMessage>;
export type ConversationListInput = z.input<typeof conversationListInput>;
export type ConversationGetInput = z.input<typeof conversationGetInput>;
export type ModelCall = z.input<typeof modelCall>;
export type RecordInput = z.input<typeof recordInput>;

export interface ConversationMessage {
  id: string;
  role: MessageRole;
  text: string;
  name: string | null;
  at: string;
}

export interface ConversationInfo {
  sessionId: string;
  /** The start of the first message. */
  opening: string;
  messageCount: number;
  /** The times of the earliest and the latest message. */
  startedAt: string;
  updatedAt: string;
}

export interface ConversationWindow extends ConversationInfo {
  /** Oldest first. */
  messages: ConversationMessage[];
}

export interface ConversationEvent {
  type: "conversation.updated" | "conversation.deleted";
  sessionId: string;
}

export interface Conversations {
  /** Adds messages in one commit, and gives the id of each. One whose id is there already is left as it is. */
  append(sessionId: string, messages: NewMessage[]): Promise<{ ids: string[] }>;
  /**
   * Makes the conversation end as a chat's transcript does: adds what is new, and replaces what was regenerated or
   * edited. Gives the stored id of each of the transcript's messages, or null for one that is not stored.
   */
  record(sessionId: string, input: RecordInput): Promise<{ ids: (string | null)[] }>;
  /** The latest first. */
  list(input?: ConversationListInput): Promise<Page<ConversationInfo>>;
  get(sessionId: string, input?: ConversationGetInput): Promise<ConversationWindow>;
  /** Erases the messages for good. Memories that were learned from them stay, without their quotes. */
  delete(sessionId: string): Promise<void>;
}
