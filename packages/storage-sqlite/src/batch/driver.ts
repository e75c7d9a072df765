import type { Value } from "@agent-docs/core/adapter";

export interface Statement {
  sql: string;
  values: Value[];
}

/** A row as a driver gives it: its values in order, with integers and bytes in whatever form the driver has. */
export type DriverRow = ArrayLike<unknown>;

/** A SQLite database that keeps no session, such as one behind HTTP. */
export interface BatchDriver {
  /** Runs the statements in one transaction, and gives the rows of each. If one fails, none has any effect. */
  run(statements: Statement[], mode: "read" | "write"): Promise<DriverRow[][]>;
  maxRowBytes?: number;
}

// Every statement keeps within Cloudflare's limits, which are the lowest.
export const maxValues = 100;
export const maxPatternBytes = 50;
export const cloudflareRowBytes = 2_000_000;

export const utf8Length = (text: string): number => new TextEncoder().encode(text).length;

export function inGroups<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
