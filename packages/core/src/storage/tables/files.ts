import type { Table } from "../table.ts";

export const fileTables = {
  /** For each folder that a document is kept in, its `FileRecord` as JSON. */
  files: {
    columns: { documentId: "text", source: "text", record: "text" },
    key: ["documentId", "source"],
    indexes: {},
    clustered: true,
  },
} as const satisfies Record<string, Table>;
