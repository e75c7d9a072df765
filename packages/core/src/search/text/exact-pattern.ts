import { containsPattern } from "../../storage/contains.ts";

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

/** Matches the literal text in any letter case, and with any line endings. */
export function exactPattern(text: string): RegExp {
  const lines = splitLines(text).map((line) => containsPattern(line).source);
  return new RegExp(lines.join(String.raw`(?:\r\n|\r(?!\n)|\n)`), "u");
}
