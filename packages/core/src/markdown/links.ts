import type { Token } from "markdown-it";
import type { Block } from "./block.ts";
import { dialect, type Environment, type LinkDefinitions } from "./dialect.ts";
import { mathInline } from "./inline-rules.ts";
import { findLeaves, type Leaf } from "./leaves.ts";
import { withLineFeeds } from "./split.ts";

/** A link to another file or note. */
export interface SourceLink {
  /** A `link` is `[text](note.md)` or the definition `[label]: note.md`. An `embed` is `![[…]]` or `![…](…)`. */
  kind: "wikilink" | "embed" | "link";
  /** The name or path as it is written, without its anchor. Empty for a link within the page. */
  target: string;
  /** What follows the `#`: a heading, or `^` and a block's name. */
  anchor: string | null;
  /** A wikilink's text after the `|`, a link's text or a definition's label. */
  alias: string | null;
  /** Where the block's source has the target, without its anchor. */
  start: number;
  end: number;
  /** The innermost node that holds the link. */
  nodeId: number;
}

type Found = Omit<SourceLink, "nodeId">;

const bareCharacter = String.raw`\\.|[^\s()\\]`;
const title = String.raw`"(?:\\.|[^"\\]){0,2000}"|'(?:\\.|[^'\\]){0,2000}'|\((?:\\.|[^()\\]){0,2000}\)`;
/** What ends an inline link: `](address "title")`. It is sticky, and the address is its first or second group. */
export const linkTail = new RegExp(
  String.raw`\]\(\s{0,99}(?:<([^<>\r\n]*)>|((?:${bareCharacter}|\((?:${bareCharacter})*\))*))(?:\s{1,99}(?:${title}))?\s{0,99}\)`,
  "dy",
);

const wikilink = String.raw`(?<wiki>!?\[\[[^[\]\r\n]+\]\])(?!\()`;
/** Brackets and wikilinks, and what hides them: escapes, code, comments and formulas. */
const inlineSyntax = new RegExp(
  String.raw`\\.|(\`+)(?!\`)[^]{0,4000}?(?<!\`)\1(?!\`)|\`+|<!--[^]*?(?:-->|$)|${mathInline.source}|${wikilink}|!?\[|\]`,
  "g",
);
const definition = /^[ \t>]*\[((?:\\.|[^[\]\\])+)\]:\s*(?:<([^<>\r\n]*)>|(\S+))/dgm;

function readWikilink(text: string, offset: number): Found | undefined {
  const [, opening = "", name = "", anchor, alias] =
    /^(!?\[\[\s*)([^#|]*)(?:#([^|]*))?(?:\|(.*))?\]\]$/.exec(text) ?? [];
  // In a table, the pipe has a backslash before it.
  const clean = (part: string): string => part.replace(/\\$/, "").trim();
  const target = clean(name);
  const start = offset + opening.length;
  if (target === "" && anchor === undefined) return undefined;
  return {
    kind: text.startsWith("!") ? "embed" : "wikilink",
    target,
    anchor: anchor === undefined ? null : clean(anchor),
    alias: alias?.trim() ?? null,
    start,
    end: start + target.length,
  };
}

/** The address that `match` has in one of two groups from `group` on, unless it leads out of the folder. */
function readAddress(
  match: RegExpExecArray,
  group: number,
  offset: number,
): Pick<Found, "target" | "anchor" | "start" | "end"> | undefined {
  const index = match[group] === undefined ? group + 1 : group;
  const [, path = "", anchor] = /^([^#?]*)[^#]*(?:#(.*))?/.exec(match[index] ?? "") ?? [];
  if ((path === "" && anchor === undefined) || /^(?:[a-z][a-z\d+.-]*:|\/\/|www\.)/i.test(path))
    return undefined;
  const start = offset + (match.indices?.[index]?.[0] ?? 0);
  return {
    target: path,
    anchor: anchor ?? null,
    start,
    end: start + path.length,
  };
}

function* readInlineLinks(text: string, offset: number): Generator<Found | undefined> {
  const open: RegExpExecArray[] = [];
  let done = 0;
  for (const match of text.matchAll(inlineSyntax)) {
    if (match.index < done) continue;
    if (match.groups?.wiki) yield readWikilink(match[0], offset + match.index);
    else if (match[0] === "[" || match[0] === "![") open.push(match);
    else if (match[0] === "]") {
      const opener = open.pop();
      linkTail.lastIndex = match.index;
      const tail = opener && linkTail.exec(text);
      if (!opener || !tail) continue;
      done = linkTail.lastIndex;
      const address = readAddress(tail, 1, offset);
      const alias = text.slice(opener.index + opener[0].length, match.index);
      yield address && { kind: opener[0] === "![" ? "embed" : "link", alias, ...address };
    }
  }
}

function* readLinks({ type, source }: Block): Generator<Found | undefined> {
  if (type === "frontMatter") {
    // Obsidian reads a property whose value is a quoted wikilink. Without quotes it is a list in a list.
    for (const match of source.matchAll(new RegExp(`(?<=["'])${wikilink}`, "g")))
      yield readWikilink(match[0], match.index);
    return;
  }
  const whole: Leaf = { kind: "text", start: 0, end: source.length };
  for (const { kind, start, end } of type === "paragraph" || type === "heading"
    ? [whole]
    : findLeaves(source)) {
    const text = source.slice(start, end);
    if (kind === "text" || kind === "row") yield* readInlineLinks(text, start);
    for (const match of kind === "definitions" ? text.matchAll(definition) : []) {
      const address = readAddress(match, 2, start);
      yield address && { kind: "link", alias: match[1] ?? null, ...address };
    }
  }
}

/** A block's wikilinks, embeds, relative Markdown links and definitions, in order. Those in code are not links. */
export function findLinks(block: Block): SourceLink[] {
  if (block.type === "codeBlock" || !/\[\[|\]\((?!https?:)|\]:/.test(block.source)) return [];
  const links: SourceLink[] = [];
  const { inner = [] } = block;
  const holders: typeof inner = [];
  let next = 0;
  for (const link of readLinks(block)) {
    if (!link) continue;
    for (let node = inner[next]; node && node.start <= link.start; node = inner[++next]) holders.push(node);
    while ((holders.at(-1)?.end ?? link.end) < link.end) holders.pop();
    links.push({ ...link, nodeId: holders.at(-1)?.id ?? block.id });
  }
  return links;
}

/** The link definitions of a document. The first of a label wins. */
export function linkDefinitions(blocks: readonly Pick<Block, "type" | "source">[]): LinkDefinitions {
  const references: LinkDefinitions = {};
  const collect = (source: string): Token[] => {
    const tokens: Token[] = [];
    dialect().block.parse(
      source,
      dialect(),
      { references, onTableRow: () => {} } satisfies Environment,
      tokens,
    );
    return tokens;
  };
  for (const { type, source } of blocks) {
    if (type === "frontMatter" || !source.includes("]:")) continue;
    for (const token of collect(withLineFeeds(source))) {
      // Other renderers see Markdown within these two, so a definition there serves the whole document.
      if (token.type === "container" || token.type === "htmlBlock")
        collect(token.content.replace(/^[ \t]*(?::::|<\/?(?:div|details)).*/gm, ""));
    }
  }
  return references;
}
