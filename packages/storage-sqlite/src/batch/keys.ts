import type { Key } from "@agent-docs/core/adapter";
import { inGroups } from "./driver.ts";

/** So few that the longest ids still make a value below the limit on rows. */
const keysInOneValue = 500;

/** Keys as JSON arrays, each of which is one value of a statement. */
export const packKeys = (keys: readonly Key[]): string[] =>
  inGroups(keys, keysInOneValue).map((group) => JSON.stringify(group));

/** Takes one of the values from `packKeys`, and gives a row for each key, with the columns `k0`, `k1` and so on. */
export function selectKeys(length: number): string {
  const columns = Array.from({ length }, (_, at) => `value ->> ${at} as k${at}`);
  return `select ${columns.join(", ")} from json_each(?)`;
}
