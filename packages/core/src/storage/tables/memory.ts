import type { Table } from "../table.ts";

/** The columns of `documents` that only a memory fills. */
export const memoryColumns = {
  key: "text?",
  category: "text?",
  /** 1 or null. */
  pinned: "integer?",
  expiresAt: "integer?",
  digest: "text?",
} as const satisfies Table["columns"];

/** Their values for a document, and for a memory that sets none of them. */
export const blankMemoryColumns = Object.fromEntries(
  Object.keys(memoryColumns).map((name) => [name, null]),
) as Record<keyof typeof memoryColumns, null>;

/** The indexes of `documents` that hold only memories. */
export const memoryIndexes = {
  key: ["key"],
  digest: ["digest"],
  pinned: ["pinned", "deleted", "seq"],
  category: ["category", "deleted", "seq"],
  expiry: ["deleted", "expiresAt"],
} as const satisfies Table["indexes"];

/** What the memory block and the middleware keep beside the memories themselves. Neither table holds text. */
export const memoryTables = {
  /** What each conversation has been shown, as ids and versions. Only the latest conversations are kept. */
  memorySessions: {
    columns: {
      /** 1 if `id` is the host's session id; 0 if it is the hash of a single turn. */
      named: "integer",
      id: "text",
      seq: "integer",
      record: "text",
    },
    key: ["named", "id"],
    indexes: { recent: ["named", "seq"] },
  },
  /** One row: how many memories, deleted ones too, there were at `seq`. */
  memoryCounts: {
    columns: { id: "integer", seq: "integer", count: "integer" },
    key: ["id"],
    indexes: {},
  },
} as const satisfies Record<string, Table>;
