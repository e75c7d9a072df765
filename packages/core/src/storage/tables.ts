import type { RowOf, Table } from "./table.ts";
import { documentTables } from "./tables/documents.ts";
import { memoryTables } from "./tables/memory.ts";
import { proposalTables } from "./tables/proposals.ts";
import { searchTables } from "./tables/search.ts";

/** The storage format that `tables` describes. A storage refuses a database with a higher one. */
export const storageFormat = 1;

/** Times are milliseconds since 1970. A `seq` is the sequence number of the commit that set it. */
export const tables = {
  ...documentTables,
  ...proposalTables,
  shares: {
    columns: { id: "text", documentId: "text", token: "text", createdAt: "integer", expiresAt: "integer?" },
    key: ["id"],
    indexes: { document: ["documentId", "createdAt"], token: ["token"] },
  },
  /** Finds a share link's owner. Its rows belong to the empty user id, which no user has. */
  shareOwners: {
    columns: { token: "text", owner: "text" },
    key: ["token"],
    indexes: { owner: ["owner"] },
  },
  /** The latest commits' events, for subscribers. They hold ids, never text. */
  events: {
    columns: { page: "integer", seq: "integer", events: "text" },
    key: ["page", "seq"],
    indexes: {},
    clustered: true,
  },
  ...memoryTables,
  ...searchTables,
} as const satisfies Record<string, Table>;

export type TableName = keyof typeof tables;
export type Row<Name extends TableName> = RowOf<(typeof tables)[Name]>;
