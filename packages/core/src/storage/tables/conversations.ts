import type { Table } from "../table.ts";

export const conversationTables = {
  conversations: {
    columns: {
      scope: "text",
      sessionId: "text",
      /** The times of the earliest and the latest message. */
      startedAt: "integer",
      updatedAt: "integer",
      messageCount: "integer",
      /** The last change. */
      seq: "integer",
      /** The start of the first message. */
      opening: "text",
      /** A digest of how the chat calls its model, to tell its turns from other uses of that model. */
      purpose: "text",
    },
    key: ["scope", "sessionId"],
    indexes: { recent: ["scope", "updatedAt"] },
    stamped: ["seq"],
  },
  /** A message's text never changes. One that is regenerated or edited is deleted, and another takes its place. */
  messages: {
    columns: {
      scope: "text",
      sessionId: "text",
      /** Counts a conversation's messages, from 0. */
      position: "integer",
      id: "text",
      role: "text",
      name: "text?",
      at: "integer",
      text: "text",
      seq: "integer",
      /** 1 if it came from a chat's transcript, which may then replace it; 0 if it was appended. */
      recorded: "integer",
      /** 1 once a memory that it told of has been deleted. It is then found only by a search. */
      muted: "integer",
    },
    key: ["scope", "sessionId", "position"],
    indexes: { id: ["scope", "sessionId", "id"], changes: ["scope", "seq", "sessionId", "position"] },
    stamped: ["seq"],
  },
  /** The digests of deleted conversations' ids. If such a chat goes on, its earlier turns are not recorded again. */
  deletedConversations: {
    columns: { scope: "text", digest: "text" },
    key: ["scope", "digest"],
    indexes: {},
    clustered: true,
  },
  /** The digests of the user's messages that have been learned from. None is learned from twice. */
  learnedMessages: {
    columns: {
      scope: "text",
      digest: "text",
      /** The digest of the session's id, or empty. */
      session: "text",
    },
    key: ["scope", "digest", "session"],
    indexes: {},
    clustered: true,
  },
} as const satisfies Record<string, Table>;
