import { linesPattern } from "../../markdown/whitespace.ts";
import { containsPattern } from "../../storage/contains.ts";

/** Matches the literal text in any letter case, and with any line endings. */
export function exactPattern(text: string): RegExp {
  const source = linesPattern(text, (line) => containsPattern(line).source);
  return new RegExp(source, "u");
}
