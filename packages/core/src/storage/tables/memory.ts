import type { Table } from "../table.ts";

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
