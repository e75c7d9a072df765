import { splitWords } from "../diff/index.ts";

/** A text's words and numbers, in lower case. Each Chinese or Japanese character is one, as word processors count. */
export function listWords(text: string): string[] {
  return splitWords(text.toLowerCase()).filter((word) => /^[\p{L}\p{N}]/u.test(word));
}

/** Every string in a JSON value. */
export function listStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(listStrings) : [];
}

/** The start of a text, without what a storage refuses: NUL and half characters. */
export function makeStorable(text: string, length: number): string {
  return text.slice(0, length).replaceAll("\0", "").toWellFormed();
}
