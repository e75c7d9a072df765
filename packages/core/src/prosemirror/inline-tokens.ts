import type { Token } from "markdown-it";
import type { Attrs } from "prosemirror-model";
import { dialect } from "../markdown/dialect.ts";
import { markOrder } from "./schema.ts";

/** A mark that is open around a run. */
export interface OpenMark {
  type: string;
  attrs: Attrs;
}

/** Text, a code span or an inline node, with the marks around it from the outermost in. */
export interface InlineRun {
  /** `text`, `code`, or a node's name. */
  type: string;
  /** The text, or an opaque node's source. */
  text: string;
  /** An image's. */
  attrs?: Attrs;
  marks: readonly OpenMark[];
}

const markTypes: Record<string, string> = { a: "link", em: "italic", strong: "bold", s: "strike" };
const runTypes: Record<string, string> = {
  code_inline: "code",
  hardbreak: "hardBreak",
  html_inline: "htmlInline",
};

/** `(destination "title")`. Letters that parsing would percent-encode again are written as letters. */
export function linkTarget(address: string, title: string | null): string {
  const markdownIt = dialect();
  const decoded = address.replace(/(?:%[89a-f][\da-f])+/gi, (bytes) =>
    markdownIt.utils.lib.mdurl.decode(bytes),
  );
  const isSame = !/\s/.test(decoded) && markdownIt.normalizeLink(decoded) === address;
  const escaped = (text: string, special: RegExp): string =>
    text.replace(special, "\\$&").replace(/&(?=#?\w+;)/g, "\\&");
  const destination = escaped(isSame ? decoded : address, /[\\()<>]/g).replace(
    /[\s\p{Cc}]/gu,
    encodeURIComponent,
  );
  if (!title) return `(${destination})`;
  return `(${destination || "<>"} "${escaped(title, /[\\"]/g).replaceAll("\n", "&#10;")}")`;
}

function altText(tokens: readonly Token[]): string {
  return tokens
    .map(({ type, content, children }) =>
      children ? altText(children) : type.endsWith("break") ? "\n" : content,
    )
    .join("");
}

/** The marks that HTML can write. Markdown has no underline, and no emphasis that ends in punctuation before a letter. */
export const htmlTags: Record<string, string> = { italic: "em", bold: "strong", strike: "s", underline: "u" };
const marksByTag = new Map(Object.entries(htmlTags).map(([type, tag]) => [`<${tag}>`, type]));

/** The tags of `htmlTags` that pair up, around something and within one mark. */
function findMarkTags(tokens: readonly Token[]): Set<Token> {
  const paired = new Set<Token>();
  const open: Token[] = [];
  tokens.forEach((token, index) => {
    while (token.level < (open.at(-1)?.level ?? 0)) open.pop();
    if (token.type !== "html_inline") return;
    const last = open.at(-1);
    if (marksByTag.has(token.content)) open.push(token);
    else if (last?.level === token.level && token.content === last.content.replace("<", "</")) {
      if (last !== tokens[index - 1]) paired.add(last).add(token);
      open.pop();
    }
  });
  return paired;
}

/** Equal for two marks that Markdown writes as one. */
export function markKey({ type, attrs }: OpenMark): string {
  return `${type} ${attrs.apart ?? ""} ${attrs.href ?? ""} ${attrs.title ?? ""}`;
}

function openMark(token: Token): OpenMark {
  const type = markTypes[token.tag] ?? (marksByTag.get(token.content) as string);
  if (type !== "link") return { type, attrs: {} };
  const bare = token.markup === "linkify" ? true : null;
  return { type, attrs: { href: token.attrGet("href"), title: token.attrGet("title"), bare } };
}

/** Flattens inline tokens. Runs within one mark share its `OpenMark`. In a table cell, `<br>` is a hard break. */
export function readRuns(tokens: readonly Token[], inCell: boolean): InlineRun[] {
  const markTags = findMarkTags(tokens);
  const runs: InlineRun[] = [];
  let marks: readonly OpenMark[] = [];
  tokens.forEach((token, index) => {
    const { type, content, nesting } = token;
    const isMarkTag = markTags.has(token);
    if (nesting > 0 || (isMarkTag && marksByTag.has(content))) {
      const mark = openMark(token);
      const before = runs.at(-1)?.marks ?? [];
      const followsItsLike = before.some(
        (other) => !marks.includes(other) && markKey(other) === markKey(mark),
      );
      if (followsItsLike) mark.attrs = { ...mark.attrs, apart: true };
      marks = [...marks, mark];
    } else if (nesting < 0 || isMarkTag) {
      const { href, title } = marks.at(-1)?.attrs ?? {};
      marks = marks.slice(0, -1);
      // A link with no text leaves nothing to carry its mark.
      if (tokens[index - 1]?.type === "link_open")
        runs.push({ type: "rawInline", text: `[]${linkTarget(href, title)}`, marks });
    } else if (type === "image") {
      const attrs = {
        src: token.attrGet("src"),
        alt: altText(token.children ?? []) || null,
        title: token.attrGet("title"),
      };
      runs.push({ type, text: "", attrs, marks });
    } else if (type === "softbreak") runs.push({ type: "text", text: "\n", marks });
    else if (inCell && type === "html_inline" && content === "<br>")
      runs.push({ type: "hardBreak", text: "", marks });
    else if (type !== "text" || content !== "")
      runs.push({ type: runTypes[type] ?? type, text: content, marks });
  });
  return runs;
}

/** The outermost marks within which a set of marks cannot tell how they nest. */
export function irregularMarks(runs: readonly InlineRun[]): Set<OpenMark> {
  const irregular = new Set<OpenMark>();
  const lengths = new Map<OpenMark, number>();
  for (const { marks } of runs) for (const mark of marks) lengths.set(mark, (lengths.get(mark) ?? 0) + 1);
  for (const { marks } of runs) {
    const seen = new Set<string>();
    marks.forEach((mark, level) => {
      const outer = marks[level - 1];
      const isInverted =
        outer &&
        lengths.get(outer) === lengths.get(mark) &&
        markOrder.indexOf(outer.type) > markOrder.indexOf(mark.type);
      if (isInverted || seen.has(mark.type)) irregular.add(marks[0] as OpenMark);
      seen.add(mark.type);
    });
  }
  return irregular;
}
