// The parts of the contract that a storage needs if it handles rows in JavaScript rather than in SQL.
import { containsPattern } from "./contains.ts";
import type { Range, StoredRow } from "./contract.ts";
import { type Table, thisCommit } from "./table.ts";

/** The test of a range's `where` and `contains`, or undefined if it has neither. */
export function rowFilter({ where, contains }: Range): ((row: StoredRow) => boolean) | undefined {
  if (!where && !contains) return undefined;
  const wanted = Object.entries(where ?? {});
  const pattern = contains && containsPattern(contains.text);
  return (row) => {
    if (!wanted.every(([column, value]) => row[column] === value)) return false;
    const text = contains && row[contains.column];
    return !pattern || (typeof text === "string" && pattern.test(text));
  };
}

/** A copy of some of a row's values, with `seq` for each `thisCommit` in a stamped column. */
export function stampRow(table: Table, values: StoredRow, seq: number): StoredRow {
  const row = { ...values };
  for (const column of table.stamped ?? []) if (row[column] === thisCommit) row[column] = seq;
  return row;
}
