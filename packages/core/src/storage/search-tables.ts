import type { Table } from "./table.ts";

/** The search index. All of it can be rebuilt from the documents. */
export const searchTables = {} as const satisfies Record<string, Table>;
