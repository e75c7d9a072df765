import { styleText } from "node:util";

/** Characters that a terminal obeys or does not draw. Tabs, and the joiners in emoji and some scripts, are harmless. */
const unseen = /(?![\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Text as one line that cannot move the cursor, change colours or hide anything. The escapes are JSON's. */
export function visibleLine(text: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(unseen, (character) => character.split("").map(escaped).join(""));
}

export function visibleJson(value: unknown): string {
  return visibleLines(JSON.stringify(value, null, 2)).join("\n");
}

export function visibleLines(text: string): string[] {
  return text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map(visibleLine);
}

const colours: Record<string, "green" | "red" | "cyan"> = { "+": "green", "-": "red", "@": "cyan" };

/** A unified diff made safe to print, and coloured if standard output shows colours. */
export function formatDiff(diff: string): string {
  const paint = (line: string): string => {
    const colour = colours[line.charAt(0)];
    return colour ? styleText(colour, line) : line;
  };
  return visibleLines(diff).map(paint).join("\n");
}
