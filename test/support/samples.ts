import { readFileSync } from "node:fs";
import markdownIt from "markdown-it";

export interface Sample {
  language: string;
  code: string;
  line: number;
}

/** A Markdown file's TypeScript code blocks. */
export function samplesIn(file: string): Sample[] {
  return markdownIt()
    .parse(readFileSync(file, "utf8"), {})
    .filter((token) => token.type === "fence" && ["ts", "tsx"].includes(token.info))
    .map((token) => ({ language: token.info, code: token.content, line: (token.map?.[0] ?? 0) + 1 }));
}

/** The targets of a Markdown file's links and images. */
export function linksIn(file: string): string[] {
  return markdownIt()
    .parse(readFileSync(file, "utf8"), {})
    .flatMap((token) => token.children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .map(String);
}
