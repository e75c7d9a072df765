// A URL holds only text. This file writes any JSON value as a parameter, and reads it back.
import type { Route } from "./routes.ts";

/** Numbers and booleans on every route that has them. A route names its others: `"query:deleted,exact"`. */
const alwaysTyped = ["page", "pageSize", "limit", "version", "baseVersion", "from", "to", "agent"];

/** After a name, this says that the value is JSON: `tags:json=["a","b"]`. It works on every route. */
export const jsonSuffix = ":json";

/** The parameters of `route` in which `12` is a number and `true` a boolean. In all others they are text. */
export function typedParameters([, , ...sources]: Route): Set<string> {
  const declared = sources.flatMap((source) => /^query:(.+)/.exec(source)?.[1]?.split(",") ?? []);
  return new Set([...alwaysTyped, ...declared]);
}

export function readParameter(text: string, isTyped: boolean): unknown {
  return isTyped && /^(true|false|0|-?[1-9]\d*)$/.test(text) ? JSON.parse(text) : text;
}

/** The text that `readParameter` turns back into `value`; null if there is none, and it must go as JSON. */
export function writeParameter(value: unknown, isTyped: boolean): string | null {
  if (!["string", "number", "boolean"].includes(typeof value)) return null;
  const text = `${value}`;
  return text !== "" && text.isWellFormed() && readParameter(text, isTyped) === value ? text : null;
}
