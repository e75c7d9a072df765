import type { RowOf, Table } from "./table.ts";
import { conversationTables } from "./tables/conversations.ts";
import { documentTables } from "./tables/documents.ts";
import { fileTables } from "./tables/files.ts";
import { memoryTables } from "./tables/memory.ts";
import { proposalTables } from "./tables/proposals.ts";
import { searchTables } from "./tables/search.ts";
import { transferTables } from "./tables/transfer.ts";
import { workspaceTables } from "./tables/workspace.ts";

/** The storage format that `tables` describes. A storage refuses a database with a higher one. */
export const storageFormat = 2;

/** Times are milliseconds since 1970. A `seq` is the sequence number of the commit that set it. */
export const tables = {
  ...documentTables,
  ...fileTables,
  ...proposalTables,
  ...transferTables,
  ...workspaceTables,
  ...conversationTables,
  ...memoryTables,
  ...searchTables,
} as const satisfies Record<string, Table>;

export type TableName = keyof typeof tables;
export type Row<Name extends TableName> = RowOf<(typeof tables)[Name]>;
