import type { Table } from "../table.ts";

export const transferTables = {
  /** The documents whose bodies and history an unfinished import has stored. They have no row yet, so nothing shows them. */
  staged: {
    columns: { documentId: "text", importId: "text", at: "integer" },
    key: ["documentId"],
    indexes: {},
  },
} as const satisfies Record<string, Table>;
