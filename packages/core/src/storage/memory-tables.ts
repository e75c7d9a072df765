import type { Table } from "./table.ts";

/** What the memory block and the middleware keep beside the memories themselves. */
export const memoryTables = {} as const satisfies Record<string, Table>;
