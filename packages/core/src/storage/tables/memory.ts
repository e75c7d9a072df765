import type { Table } from "../table.ts";

/** The columns of `documents` that only a memory fills. */
export const memoryColumns = {
  key: "text?",
  category: "text?",
  /** 1 or null. */
  pinned: "integer?",
  expiresAt: "integer?",
  /** What finds a repeated text, and a key however it is spelt. */
  digest: "text?",
  keyDigest: "text?",
  /** Where the current text came from. */
  sourceSession: "text?",
  sourceMessage: "text?",
  sourceQuote: "text?",
} as const satisfies Table["columns"];

/** Their values for a document, and for a memory that sets none of them. */
export const blankMemoryColumns = Object.fromEntries(
  Object.keys(memoryColumns).map((name) => [name, null]),
) as Record<keyof typeof memoryColumns, null>;

/** The indexes of `documents` that hold only memories. */
export const memoryIndexes = {
  key: ["scope", "keyDigest", "deleted"],
  digest: ["scope", "deleted", "digest"],
  /** The last column only leaves out the memories that have no key. */
  keyed: ["scope", "deleted", "seq", "key"],
  pinned: ["scope", "pinned", "deleted", "seq"],
  category: ["scope", "category", "deleted", "seq", "ordinal"],
  expiry: ["scope", "deleted", "expiresAt"],
  source: ["scope", "sourceSession"],
} as const satisfies Table["indexes"];

export const memoryTables = {
  /** What was added to a conversation's prompt on one turn, as ids and versions. It holds no text. */
  promptEntries: {
    columns: {
      scope: "text",
      /** "session:" and the host's id; or, with none, "turn:" and the hash of the user's messages. */
      conversation: "text",
      /** Rises within a conversation. */
      id: "text",
      expiresAt: "integer",
      entry: "text",
    },
    key: ["scope", "conversation", "id"],
    indexes: { expiry: ["scope", "expiresAt"] },
    derived: true,
  },
} as const satisfies Record<string, Table>;
