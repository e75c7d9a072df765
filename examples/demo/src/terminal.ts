import { createInterface } from "node:readline/promises";
import { styleText } from "node:util";
import type { ProposalChange } from "@agent-docs/core";

export interface Terminal {
  write(text: string): void;
  /** Absent when nobody is there to answer. `suggestion` is typed in already. */
  ask?(question: string, suggestion?: string): Promise<string>;
}

/** The process's own terminal. Ctrl+C or Ctrl+D at a question calls `onQuit`. */
export function processTerminal(onQuit: () => never): Terminal {
  const { stdin: input, stdout: output } = process;
  const write = (text: string): void => void output.write(text);
  if (!input.isTTY) return { write };
  return {
    write,
    async ask(question, suggestion = "") {
      const lines = createInterface({ input, output }).on("close", onQuit);
      const answer = lines.question(question);
      lines.write(suggestion);
      return answer.finally(() => lines.off("close", onQuit).close());
    },
  };
}

export const dim = (text: string): string => styleText("dim", text);
export const bold = (text: string): string => styleText("bold", text);

/** Text from a file or a model must not move the cursor or change the colours. */
export function printable(text: string): string {
  return text
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");
}

export function indented(text: string, margin = "  "): string {
  return `${margin}${text.replace(/\n$/, "").replaceAll("\n", `\n${margin}`)}\n`;
}

/** A change as removed and added lines, with the words that differ marked. */
export function formatChange({ spans }: ProposalChange): string {
  const side = (kind: "removed" | "added", sign: string, colour: "red" | "green"): string => {
    const paint = (span: ProposalChange["spans"][number]): string =>
      printable(span.text).replace(/.+/g, (line) =>
        styleText(span.kind === kind ? [colour, "inverse"] : colour, line),
      );
    const text = spans
      .filter((span) => span.kind === kind || span.kind === "same")
      .map(paint)
      .join("");
    return text && indented(text, styleText(colour, `    ${sign} `));
  };
  return side("removed", "-", "red") + side("added", "+", "green");
}

const diffColours: Record<string, "red" | "green" | "cyan"> = { "-": "red", "+": "green", "@": "cyan" };

/** Unified text in colour, without its two header lines. */
export function formatDiff(diff: string): string {
  const lines = printable(diff).trimEnd().split("\n").slice(2);
  return indented(
    lines.map((line) => styleText(diffColours[line.charAt(0)] ?? "dim", line)).join("\n"),
    "    ",
  );
}
