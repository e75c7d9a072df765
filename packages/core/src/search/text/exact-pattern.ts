import { withLineFeeds } from "../../markdown/split.ts";
import { containsPattern } from "../../storage/contains.ts";

/** Matches the literal text in any letter case, and with any line endings. */
export function exactPattern(text: string): RegExp {
  const lines = withLineFeeds(text)
    .split("\n")
    .map((line) => containsPattern(line).source);
  return new RegExp(lines.join(String.raw`(?:\r\n|\r(?!\n)|\n)`), "u");
}
