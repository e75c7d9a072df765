import type { Node } from "prosemirror-model";
import { dialect, type Environment, type LinkDefinitions } from "../markdown/dialect.ts";
import { mergeRuns, toRuns } from "./inline-runs.ts";
import { htmlTags, type InlineRun, linkTarget, markKey, type OpenMark, readRuns } from "./inline-tokens.ts";

/** A `line` is an ATX heading's text: like a cell's, it cannot break. */
export type InlinePlace = "paragraph" | "line" | "cell";

interface Style {
  /** Escapes whatever could be syntax, and not only what starts a block. */
  escapes: boolean;
  /** Writes an address as its own link, with no `[text](…)`. */
  autolinks: boolean;
  /** What emphasis is made of at each level of nesting, in turn. */
  emphasis: string;
  /** Writes a mark as HTML tags where punctuation inside it meets a letter outside, which no delimiter allows. */
  tags?: boolean;
}

/** From the most readable to the most certain. */
const styles: Style[] = [
  { escapes: false, autolinks: true, emphasis: "*" },
  ...["*", "*_", "_*", "**_"].map((emphasis) => ({ escapes: true, autolinks: true, emphasis })),
  { escapes: false, autolinks: true, emphasis: "*", tags: true },
  ...["*", "*_", "_*"].map((emphasis) => ({ escapes: true, autolinks: false, emphasis, tags: true })),
];
/** For what no delimiters can express. Every mark is written as HTML tags. */
const htmlStyle: Style = { escapes: true, autolinks: false, emphasis: "" };

const syntax =
  /[\\`[\]~$]|(?<! )\*|\*(?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?![ \d=])|&(?=#?\w+;)|:(?=\/\/)|(?<=\bwww)\./gu;
const blockOpener =
  /^(?:#{1,6}(?=\s|$)|>|[-+*](?=\s|$)|[-=_*|:][-=_*|: \t]*$|:::|!!!|\?\?\?|\[[ xX]\](?=\s|$))/;

const entity = (character: string): string => `&#${character.codePointAt(0)};`;

function escapeLine(line: string, { escapes }: Style, startsLine: boolean): string {
  const escaped = escapes ? line.replace(syntax, "\\$&") : line;
  if (!startsLine) return escaped;
  if (blockOpener.test(escaped)) return `\\${escaped}`;
  return escaped.replace(/^(\d{1,9})([.)])(?=\s|$)/, "$1\\$2").replace(/^\t/, entity);
}

/** markdown-it renders no escaped character in an image's description, so it gets escapes only if it needs them. */
function writeAlt(alt: string, style: Style): string {
  const tokens = dialect().parseInline(alt, {})[0]?.children ?? [];
  const isText = tokens.every(({ type, content }) => type === "text" && content === alt);
  return isText && !/[[\]`\\]/.test(alt) ? alt : escapeLine(alt, style, false);
}

function codeSpan(code: string): string {
  const lengths = new Set(code.match(/`+/g)?.map((run) => run.length));
  let fence = "`";
  while (lengths.has(fence.length)) fence += "`";
  const padding =
    /^`|`$/.test(code) || (code.startsWith(" ") && code.endsWith(" ") && code.length > 2) ? " " : "";
  return fence + padding + code + padding + fence;
}

/** The run as an autolink, if it is the whole text of a link to itself. */
function writeAutolink(runs: readonly InlineRun[], index: number): string | undefined {
  const { type, text, marks } = runs[index] as InlineRun;
  const link = marks.at(-1);
  if (type !== "text" || link?.type !== "link" || link.attrs.title) return undefined;
  if (runs[index - 1]?.marks.includes(link) || runs[index + 1]?.marks.includes(link)) return undefined;
  const { href, bare } = link.attrs;
  const prefix = ["", "mailto:", "http://"].find((scheme) =>
    [href, dialect().normalizeLinkText(href)].includes(scheme + text),
  );
  if (prefix === undefined) return undefined;
  if (bare) return dialect().normalizeLink(prefix + text) === href ? text : href.slice(prefix.length);
  return prefix === "mailto:" || /^[a-z][a-z\d+.-]+:[^\s<>]*$/i.test(text) ? `<${text}>` : undefined;
}

function delimiter(mark: OpenMark, level: number, { emphasis }: Style, closes: boolean): string {
  if (mark.type === "link") return closes ? `]${linkTarget(mark.attrs.href ?? "", mark.attrs.title)}` : "[";
  if (mark.type === "underline" || emphasis === "") return `<${closes ? "/" : ""}${htmlTags[mark.type]}>`;
  if (mark.type === "strike") return "~~";
  return emphasis.charAt(level % emphasis.length).repeat(mark.type === "bold" ? 2 : 1);
}

/** Chinese, Japanese and Korean letters are not in the way of a delimiter. */
const plainLetter = /^(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}])[^\s\p{P}\p{S}]$/u;

/** The marks that start or end with punctuation, or with other syntax, right beside a letter. */
function findStuckMarks(runs: readonly InlineRun[]): Set<OpenMark> {
  const stuck = new Set<OpenMark>();
  const check = (inside: InlineRun, outside: InlineRun, ends: boolean): void => {
    const own = inside.marks.filter((mark) => !outside.marks.includes(mark));
    const edge = ({ text }: InlineRun, last: boolean): string =>
      (last ? [...text.slice(-2)].at(-1) : [...text.slice(0, 2)][0]) ?? "";
    const meetsLetter = outside.type === "text" && plainLetter.test(edge(outside, !ends));
    const hasSyntax = inside.type !== "text" || own.some(({ type }) => type === "link");
    if (meetsLetter && (hasSyntax || /[\p{P}\p{S}]/u.test(edge(inside, ends))))
      for (const mark of own) stuck.add(mark);
  };
  runs.slice(1).forEach((run, index) => {
    check(runs[index] as InlineRun, run, true);
    check(run, runs[index] as InlineRun, false);
  });
  return stuck;
}

function write(runs: readonly InlineRun[], place: InlinePlace, style: Style): string {
  const parts: string[] = [];
  const replaceEnd = (pattern: RegExp, replace: (match: string) => string): void => {
    if (parts.length > 0) parts.push((parts.pop() as string).replace(pattern, replace));
  };
  const startsLine = (): boolean => place === "paragraph" && (parts.at(-1)?.endsWith("\n") ?? true);
  let open: readonly OpenMark[] = [];
  const tagged = style.tags ? findStuckMarks(runs) : undefined;
  const styleFor = (mark: OpenMark): Style => (tagged?.has(mark) ? htmlStyle : style);
  /** Closes and opens marks. */
  const moveTo = (marks: readonly OpenMark[]): void => {
    const closed = open.findIndex((mark, level) => mark !== marks[level]);
    const kept = closed < 0 ? open.length : closed;
    for (let level = open.length - 1; level >= kept; level--) {
      const mark = open[level] as OpenMark;
      parts.push(delimiter(mark, level, styleFor(mark), true));
    }
    for (let level = kept; level < marks.length; level++) {
      const mark = marks[level] as OpenMark;
      if (mark.type === "link") replaceEnd(/!$/, () => "\\!");
      parts.push(delimiter(mark, level, styleFor(mark), false));
    }
    open = marks;
  };
  runs.forEach(({ type, text, attrs, marks }, index) => {
    const autolink = style.autolinks ? writeAutolink(runs, index) : undefined;
    moveTo(autolink === undefined ? marks : marks.slice(0, -1));
    if (autolink !== undefined) parts.push(autolink);
    else if (type === "code") parts.push(codeSpan(text));
    else if (type === "hardBreak") parts.push(place === "paragraph" ? "\\\n" : "<br>");
    else if (type === "image") {
      const alt = writeAlt(attrs?.alt ?? "", style).replaceAll("\n", place === "paragraph" ? "\n" : " ");
      parts.push(`![${alt}]${linkTarget(attrs?.src ?? "", attrs?.title)}`);
    } else if (type !== "text") {
      // Indented, a tag or formula at the start of a later line cannot open a block.
      const indent = style.escapes && parts.length > 0 && startsLine() ? "    " : "";
      parts.push(indent + (place === "paragraph" ? text : text.replaceAll("\n", " ")));
    } else {
      text.split("\n").forEach((line, number) => {
        if (number > 0) parts.push(place === "paragraph" && !startsLine() ? "\n" : entity("\n"));
        if (line !== "") parts.push(escapeLine(line, style, startsLine()));
      });
    }
  });
  moveTo([]);
  const markdown = parts.join("").replace(/\t$/, entity);
  return place === "line" ? markdown.replace(/(^|\s)(#+)$/, "$1\\$2") : markdown;
}

/** Equal for runs that mean the same. Whether an address in plain text is a link is left to the reader. */
function describeMeaning(runs: readonly InlineRun[]): string {
  const { normalizeLink } = dialect();
  const withoutBareLinks = runs.map((run, index) =>
    run.marks.at(-1)?.attrs.bare && writeAutolink(runs, index) !== undefined
      ? { ...run, marks: run.marks.slice(0, -1) }
      : run,
  );
  const describeMark = (mark: OpenMark): string =>
    markKey({ ...mark, attrs: { ...mark.attrs, href: normalizeLink(mark.attrs.href ?? "") } });
  return JSON.stringify(
    mergeRuns(withoutBareLinks).map(({ type, text, attrs, marks }) => [
      type,
      text,
      attrs?.alt || "",
      marks.map(describeMark),
    ]),
  );
}

function readsBack(
  markdown: string,
  place: InlinePlace,
  meaning: string,
  references: LinkDefinitions,
): boolean {
  const environment: Environment = { references: Object.create(references) };
  const tokens =
    place === "paragraph"
      ? dialect().parse(markdown, environment)
      : dialect().parseInline(markdown, environment);
  if (place === "paragraph" && (tokens.length !== 3 || tokens[0]?.type !== "paragraph_open")) return false;
  const children = tokens.find(({ type }) => type === "inline")?.children ?? [];
  return describeMeaning(readRuns(children, place !== "paragraph")) === meaning;
}

/**
 * Inline nodes as Markdown, in the plainest style that parses back to them. With no `definitions`, any text in
 * brackets might be a link, and is escaped.
 */
export function serializeInline(
  nodes: readonly Node[],
  place: InlinePlace,
  definitions?: LinkDefinitions,
): string {
  const runs = toRuns(nodes);
  const texts = runs.filter(({ type }) => type === "text").map(({ text }) => text);
  const isPlain = runs.every(
    ({ type, text, marks }) => type === "text" && marks.length === 0 && !/[\\`*_~[<&$]/.test(text),
  );
  const mayLink = definitions === undefined && texts.some((text) => text.includes("["));
  const meaning = isPlain ? "" : describeMeaning(runs);
  for (const style of mayLink ? styles.filter(({ escapes }) => escapes) : styles) {
    const markdown = write(runs, place, style);
    if (isPlain || readsBack(markdown, place, meaning, definitions ?? {})) return markdown;
  }
  // What differs may be no fault of the delimiters, such as an opaque node whose source is not what its type says.
  const hasEmphasis = runs.some(({ marks }) => marks.some(({ type }) => type !== "link"));
  return write(runs, place, hasEmphasis ? htmlStyle : (styles[1] as Style));
}
