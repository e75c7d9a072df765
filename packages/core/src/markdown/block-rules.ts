import type { StateBlock } from "markdown-it";
import type { OpaqueBlockType } from "./block.ts";
import type { RuleBlock } from "./lines.ts";
import {
  fenceTracker,
  indentOf,
  interrupts,
  isInside,
  lineText,
  opensWith,
  pushOpaque,
  textStart,
} from "./lines.ts";

// The edit engine splits a few blocks at a time. So, front matter aside, no rule here decides what a line opens by
// looking past the next blank line: what is never closed runs on, as a code fence does.

/** YAML between `---` lines, or TOML between `+++` lines, at the very start of a file. */
export function frontMatter(state: StateBlock, start: number, end: number): boolean {
  if (start !== 0 || !state.env.startOfFile || state.tShift[0] !== 0 || state.bMarks[0] !== 0) return false;
  const fence = lineText(state, 0).trimEnd();
  if (fence !== "---" && fence !== "+++") return false;
  // A rule, a blank line and prose is how a deck of slides starts.
  if (state.isEmpty(1) && !/^[\w-]+ ?[:=](\s|$)/.test(lineText(state, state.skipEmptyLines(1)))) return false;
  for (let line = 1; line < end; line++) {
    const text = state.tShift[line] === 0 ? lineText(state, line).trimEnd() : "";
    if (text === fence || (text === "..." && fence === "---"))
      return pushOpaque(state, "frontMatter", 0, line + 1);
  }
  return false;
}

/** Whether an earlier line of the open paragraph has begun a formula, which a `$$` on `line` would end. */
function endsInlineFormula(state: StateBlock, line: number): boolean {
  for (let earlier = line - 1; earlier >= state.line; earlier--) {
    const parts = lineText(state, earlier)
      .replace(/`[^`]*`/g, "")
      .split("$$");
    if (parts.length > 1) return parts.length % 2 === 0 && parts[0] !== "";
  }
  return false;
}

export function mathBlock(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (!opensWith(state, start, "$")) return false;
  const opening = lineText(state, start).trimEnd();
  if (!opening.startsWith("$$") || (silent && endsInlineFormula(state, start))) return false;
  const rest = opening.slice(2);
  if (rest.includes("$$")) {
    return (
      rest.indexOf("$$") === rest.length - 2 && (silent || pushOpaque(state, "mathBlock", start, start + 1))
    );
  }
  // `$$5 a head` is prose, unless a `$$` ends a line of the same paragraph.
  const isFormula = /^ *[a-z]?$|[\\^_={]/i.test(rest);
  if (isFormula && silent) return true;
  let line = start + 1;
  for (; isInside(state, line, end) && (isFormula || !state.isEmpty(line)); line++) {
    const text = lineText(state, line);
    if (!text.includes("$$")) {
      if (!isFormula && (/^(?:=+|-+)\s*$/.test(text) || interrupts(state, "paragraph", line, end)))
        return false;
      continue;
    }
    if (!isFormula && !text.trimEnd().endsWith("$$")) return false;
    return silent || pushOpaque(state, "mathBlock", start, line + 1);
  }
  return isFormula && pushOpaque(state, "mathBlock", start, line, "$$");
}

/** The colons with which the line opens a container. `::: tip Text :::` closes itself. */
function containerOpener(text: string): string | undefined {
  return text.trimEnd().endsWith(":::") ? undefined : /^:{3,}(?=[ \t]*[^\s:])/.exec(text)?.[0];
}

/** `::: name` to its `:::`. Containers nest, with equal or longer runs of colons on the outside. */
export function container(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (!opensWith(state, start, ":")) return false;
  const opener = containerOpener(lineText(state, start));
  if (opener === undefined || silent) return opener !== undefined;
  const open = [opener];
  const isCode = fenceTracker();
  let line = start + 1;
  for (; open.length > 0 && isInside(state, line, end); line++) {
    const text = lineText(state, line).trimEnd();
    if (isCode(text)) continue;
    const nested = containerOpener(text);
    if (nested !== undefined) open.push(nested);
    else if (text === opener && text !== open.at(-1)) open.length = 0;
    else if (/^:{3,}$/.test(text)) open.pop();
  }
  const closers = [isCode.open, ...open.reverse()].filter((closer) => closer !== "");
  return pushOpaque(state, "container", start, line, closers.join("\n"));
}

/** A rule for an opening line, the rest of its paragraph, and whatever is indented under it. */
function indentedBlock(type: OpaqueBlockType, firstCharacters: string[], opener: RegExp): RuleBlock {
  return (state, start, end, silent) => {
    if (!firstCharacters.some((character) => opensWith(state, start, character))) return false;
    if (!opener.test(lineText(state, start))) return false;
    if (silent) return true;
    let line = start + 1;
    for (; isInside(state, line, end); line++) {
      if (state.isEmpty(line) || indentOf(state, line) >= 4) continue;
      if (state.isEmpty(line - 1) || interrupts(state, "paragraph", line, end)) break;
    }
    return pushOpaque(state, type, start, line);
  };
}

export const footnoteOpener = /^\[\^[^\s[\]]+\]:/;
export const footnoteDefinition: RuleBlock = indentedBlock("footnoteDefinition", ["["], footnoteOpener);

/** MkDocs' form of a callout: `!!! note "Title"`. */
export const admonitionOpener = /^(?:!!!|\?\?\?\+?) +[a-z][\w-]*(?: [\w-]+){0,2}(?= +"| *$)/i;
export const admonition: RuleBlock = indentedBlock("callout", ["!", "?"], admonitionOpener);

export const calloutOpener = /^>[ \t]{0,4}\[![\w-]+(?:\|[^\]]*)?\](?![([])[+-]?/;

const maxQuoteResumptions = 32;

/**
 * markdown-it scans from each quote to the next blank line, which is quadratic where short quotes and prose take turns
 * with no blank line. So one quote may leave out its `>` and take it up again only so often; the rest is a new quote.
 */
function quoteLimit(state: StateBlock, start: number, end: number): number {
  const isMarked = (line: number): boolean =>
    state.src[textStart(state, line)] === ">" && indentOf(state, line) >= 0;
  let resumptions = 0;
  for (let line = start + 1; line < end && !state.isEmpty(line); line++) {
    if (!isMarked(line) && interrupts(state, "blockquote", line, end)) break;
    if (isMarked(line) && !isMarked(line - 1) && ++resumptions > maxQuoteResumptions) return line;
  }
  return end;
}

/** `> [!NOTE]` ends where the quote does. */
export function withCallouts(blockquote: RuleBlock): RuleBlock {
  return (state, start, end, silent) => {
    if (!opensWith(state, start, ">")) return false;
    if (silent) return true;
    state.env.opensCallout = calloutOpener.test(lineText(state, start));
    const limit = quoteLimit(state, start, end);
    if (!state.env.opensCallout) return blockquote(state, start, limit, false);
    const tokenCount = state.tokens.length;
    blockquote(state, start, limit, false);
    state.tokens.length = tokenCount;
    return pushOpaque(state, "callout", start, state.line);
  };
}

/** One token for each run of link definitions, in place of markdown-it's one for each. */
export function withDefinitionTokens(reference: RuleBlock): RuleBlock {
  return (state, start, end) => {
    const tokenCount = state.tokens.length;
    if (!reference(state, start, end, false)) return false;
    let line = state.line;
    while (
      isInside(state, line, end) &&
      opensWith(state, line, "[") &&
      !interrupts(state, "reference", line, end)
    ) {
      if (!reference(state, line, end, false)) break;
      line = state.line;
    }
    state.tokens.length = tokenCount;
    return pushOpaque(state, "linkDefinition", start, line);
  };
}

/** Elements that hold other blocks, and whose end tag is never left out. */
const wrapperTag =
  /^<(details|div|table|section|figure|aside|center|blockquote|dl|ul|ol|picture|video|svg)(?=[\s>]|$)/i;

const rawHtmlClosers: [opener: RegExp, closer: string][] = [
  [/^<!--/, "-->"],
  [/^<\?/, "?>"],
  [/^<!\[CDATA\[/, "]]>"],
  [/^<![a-z]/i, ">"],
  ...["script", "pre", "style", "textarea"].map((tag): [RegExp, string] => [
    new RegExp(`^<${tag}(?=[\\s>]|$)`, "i"),
    `</${tag}>`,
  ]),
];

/**
 * CommonMark ends `<details>` or `<div>` at a blank line. Here it runs on to its end tag. Any but `<details>` also
 * ends at a heading, so that a wrapper around a whole page, or a forgotten end tag, does not make the page one block.
 */
export function withWholeElements(htmlBlock: RuleBlock): RuleBlock {
  return (state, start, end, silent) => {
    if (!opensWith(state, start, "<")) return false;
    if (silent) return htmlBlock(state, start, end, true);
    if (!htmlBlock(state, start, end, false)) return false;
    state.tokens.pop();
    const opening = lineText(state, start);
    const tag = wrapperTag.exec(opening)?.[1]?.toLowerCase();
    if (tag === undefined) {
      const closer = rawHtmlClosers.find(([opener]) => opener.test(opening))?.[1] ?? "";
      const isClosed = lineText(state, state.line - 1)
        .toLowerCase()
        .includes(closer);
      return pushOpaque(state, "htmlBlock", start, state.line, isClosed ? "" : closer);
    }
    const tags = new RegExp(`\`[^\`]*\`|<(/?)${tag}(?=[\\s>]|$)(?![^<>]*/>)`, "gi");
    const isCode = fenceTracker();
    let depth = 0;
    let line = start;
    for (; isInside(state, line, end); line++) {
      const text = lineText(state, line);
      if (line >= state.line) {
        if (depth <= 0 && text === "") break;
        if (isCode(text)) continue;
        if (tag !== "details" && indentOf(state, line) < 4 && /^#{1,6}(\s|$)/.test(text)) break;
      }
      for (const [, slash] of text.matchAll(tags)) if (slash !== undefined) depth += slash === "" ? 1 : -1;
    }
    const closers = [isCode.open, `</${tag}>`.repeat(Math.max(depth, 0))].filter((closer) => closer !== "");
    return pushOpaque(state, "htmlBlock", start, line, closers.join("\n"));
  };
}
