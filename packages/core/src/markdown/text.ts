import type { Token } from "markdown-it";
import type { Block } from "./block.ts";
import { admonitionOpener, calloutOpener, footnoteOpener } from "./block-rules.ts";
import { dialect, type Environment } from "./dialect.ts";

/** One line in which nothing can be syntax. */
const plainLine = /^[\p{L}][^\n\r\\`*_~[<&$]*$/u;

const keepLines = (text: string): string => text.replace(/[^\n]+/g, "");

function htmlText(html: string): string {
  const visible = html.replace(/<!--[\s\S]*?(?:-->|$)|<(script|style)\b[\s\S]*?(?:<\/\1>|$)/gi, keepLines);
  return visible.replace(/`[^`\n]*`|<\/?[a-z][^<>]*>/gi, (match) =>
    match.startsWith("`") ? match : ` ${keepLines(match)}`,
  );
}

function inlineText(tokens: readonly Token[]): string {
  let text = "";
  for (const { type, content, children } of tokens) {
    if (type === "softbreak" || type === "hardbreak") text += "\n";
    else if (type === "image") text += inlineText(children ?? []);
    else if (type === "html_inline") text += /^<br\b/i.test(content) ? " " : "";
    else if (type === "wikilink") text += content.replace(/^!?\[\[(?:[^|]*\|)?|\]\]$/g, "");
    else if (type !== "footnoteReference") text += content;
  }
  return text;
}

/** The Markdown within an opaque block, without the syntax around it. It keeps its lines. */
export const unwrap: Record<string, (source: string) => string> = {
  htmlBlock: (source) => htmlText(source).replace(/^[ \t]+/gm, ""),
  container: (source) => source.replace(/^[ \t]*:{3,}[ \t]*[\w-]*/gm, ""),
  footnoteDefinition: (source) =>
    source
      .trimStart()
      .replace(footnoteOpener, "")
      .replace(/^[ \t]{1,4}/gm, ""),
  callout: (source) =>
    source
      .trimStart()
      .replace(calloutOpener, ">")
      .replace(admonitionOpener, "")
      .replace(/^(?: {4}|\t)/gm, ""),
};

/** Past this many opaque blocks within each other, the rest is given as it is written. */
export const maxUnwrapping = 4;

function visibleText(markdown: string, unwrapped: number): string {
  if (plainLine.test(markdown)) return markdown.trimEnd();
  const environment: Environment = {
    startOfFile: unwrapped === 0,
    tableCellBudget: markdown.length,
    mayNestTooDeeply: true,
  };
  const lines: string[] = [];
  let cells: string[] | undefined;
  for (const { type, content, children } of dialect().parse(markdown, environment)) {
    const inside = unwrap[type];
    if (type === "inline") (cells ?? lines).push(inlineText(children ?? []));
    else if (type === "tr_open") cells = [];
    else if (type === "tr_close") {
      lines.push(cells?.join("\t") ?? "");
      cells = undefined;
    } else if (inside && unwrapped < maxUnwrapping) lines.push(visibleText(inside(content), unwrapped + 1));
    else if (type !== "frontMatter" && type !== "linkDefinition") lines.push(content.trimEnd());
  }
  return lines.filter((line) => line !== "").join("\n");
}

/** The words that a reader sees: a line for each paragraph, item or row, with a tab between cells. */
export function plainText(markdown: string): string {
  return visibleText(markdown.replace(/^\uFEFF/, ""), 0);
}

/** From 1 to 6, or undefined for a block that is not a heading. */
export function headingLevel({ type, source }: Pick<Block, "type" | "source">): number | undefined {
  if (type !== "heading") return undefined;
  return /^ *(#{1,6})(?![^ \t\r\n])/.exec(source)?.[1]?.length ?? (source.trimEnd().endsWith("=") ? 1 : 2);
}

export function headingOf(
  block: Pick<Block, "type" | "source">,
): { level: number; text: string } | undefined {
  const level = headingLevel(block);
  if (level === undefined) return undefined;
  const words = block.source.slice(level + 1);
  if (block.source.startsWith(`${"#".repeat(level)} `) && plainLine.test(words) && !words.includes("#"))
    return { level, text: words.trimEnd() };
  const [, inline] = dialect().parse(block.source, {});
  return { level, text: inlineText(inline?.children ?? []).replaceAll("\n", " ") };
}
