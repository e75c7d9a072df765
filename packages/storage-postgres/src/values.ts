// Rows travel as JSON, which lets one statement carry a whole read or commit. Bytes go as base64.
import type { Value } from "@agent-docs/core/adapter";
import type { SqlColumn, SqlType } from "@agent-docs/core/sql";

export const typeNames: Record<SqlType, string> = { text: "text", integer: "bigint", bytes: "bytea" };

/** The SQL that puts a column into JSON. */
export const columnToJson = ({ name, type }: SqlColumn): string =>
  type === "bytes" ? `encode(${name}, 'base64')` : name;

/** The SQL that takes a column's value from the text of a JSON value. */
export function columnFromJson({ type }: SqlColumn, text: string): string {
  return type === "bytes" ? `decode(${text}, 'base64')` : `(${text})::${typeNames[type]}`;
}

export function valueToJson(value: Value | undefined): string | number | null {
  if (typeof value !== "object" || value === null) return value ?? null;
  const step = 8192;
  let binary = "";
  for (let at = 0; at < value.length; at += step)
    binary += Reflect.apply(String.fromCharCode, null, value.subarray(at, at + step));
  return btoa(binary);
}

export function bytesFromJson(base64: string): Uint8Array {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * Postgres takes no index hints, and with few statistics it may answer a lookup by primary key with a walk
 * through another index that also starts with the user. It can use these only where a query repeats the guard.
 */
export const indexGuards: readonly string[] = ["octet_length(user_id) >= 0"];
