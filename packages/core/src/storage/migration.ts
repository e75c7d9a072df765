// The way from format 1 to today's tables, worked out from their difference. Each storage carries it out.
import type { StoredRow } from "./contract.ts";
import { format1Tables } from "./format-1.ts";
import type { Table } from "./table.ts";
import { tables } from "./tables.ts";

export interface Migration {
  /** Tables to drop, before the rest. */
  dropped: string[];
  /** Tables to make empty. */
  created: [name: string, table: Table][];
  /** Tables that keep their rows. Their indexes may differ, and a new column starts as `blankRow` has it. */
  kept: [name: string, before: Table, after: Table][];
}

const blanks = { text: "", integer: 0, bytes: new Uint8Array() };

/** Null in each column that allows it, and an empty text, 0 or no bytes in the others. */
export function blankRow({ columns }: Table): StoredRow {
  return Object.fromEntries(
    Object.entries(columns).map(([column, type]) => [column, blanks[type as keyof typeof blanks] ?? null]),
  );
}

/**
 * What brings a database from `format` to today's tables; format 0 is an empty database. After it, a storage
 * that came from format 1 joins each memory's chunks into the `text` of its row in `documents`.
 */
export function planMigration(format: number): Migration {
  const earlier = format === 0 ? {} : format1Tables;
  const today: Record<string, Table> = tables;
  const dropped = Object.keys(earlier).filter((name) => !today[name] || today[name].derived);
  const migration: Migration = { dropped, created: [], kept: [] };
  for (const [name, after] of Object.entries(today)) {
    const before = earlier[name];
    if (!before || after.derived) migration.created.push([name, after]);
    else migration.kept.push([name, before, after]);
  }
  return migration;
}
