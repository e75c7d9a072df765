import type { Token } from "markdown-it";
import { dialect, type LinkDefinitions } from "./dialect.ts";
import { linkTail } from "./links.ts";

/** Syntax on both sides of some visible text, from `start` to `end` of it: emphasis, code, a link or an element. */
export interface Wrapper {
  start: number;
  end: number;
  opening: string;
  closing: string;
  /** It is emphasis, which may not start or end with a space. */
  hugs: boolean;
  /** The text of a link such as `[label]`, which is also what names its definition. */
  label?: string;
}

/** Inline Markdown as a reader sees it, with the source of each part. */
export interface InlineMap {
  /** A line break is a space, and an image or a lone tag is U+FFFC. */
  text: string;
  /** The source of each code unit of `text`. That of an entity is at its first. */
  sources: string[];
  /** In the order in which they open. */
  wrappers: Wrapper[];
}

const placeholder = "\uFFFC";
const wrappedLine = /[ \t]*\\?\n[ \t]*/y;
const referenceTail = /\](?:\[[^[\]]*\])?/y;

/** Follows markdown-it's tokens through their source, since they do not say where they are. */
class InlineMapper {
  readonly map: InlineMap = { text: "", sources: [], wrappers: [] };
  at = 0;
  readonly #source: string;
  /** The source with quote marks and CRs as spaces, which is what was parsed. */
  readonly #parsed: string;
  readonly #open: Wrapper[] = [];
  #linkStart = 0;

  constructor(source: string, parsed: string) {
    this.#source = source;
    this.#parsed = parsed;
  }

  read(tokens: readonly Token[]): void {
    for (let index = 0; index < tokens.length; index++) {
      const { type, content, markup, nesting } = tokens[index] as Token;
      if (type === "text_special") this.#show(content, markup.length);
      else if (type === "softbreak" || type === "hardbreak")
        this.#show(" ", this.#measure(wrappedLine, this.at));
      else if (type === "code_inline") this.#readCode(content, markup);
      else if (type === "html_inline") this.#readTag(content, tokens.slice(index + 1, index + 100));
      else if (type === "image")
        this.#show(placeholder, 2 + content.length + this.#measureTail(this.at + 2 + content.length));
      else if (type === "link_open")
        index += this.#readLink(tokens[index] as Token, tokens[index + 1]?.content ?? "");
      else if (type === "link_close") this.#closeLink();
      else if (nesting > 0) this.#wrap(markup.length, true);
      else if (nesting < 0) this.#close(markup.length);
      else this.#copy(content.length);
    }
  }

  #measure(pattern: RegExp, at: number): number {
    pattern.lastIndex = at;
    return pattern.exec(this.#parsed)?.[0].length ?? 0;
  }

  #measureTail(at: number): number {
    return this.#measure(linkTail, at) || this.#measure(referenceTail, at);
  }

  #take(length: number): string {
    this.at += length;
    return this.#source.slice(this.at - length, this.at);
  }

  #show(text: string, length: number): void {
    this.map.text += text;
    for (let unit = 0; unit < text.length; unit++) this.map.sources.push(this.#take(unit === 0 ? length : 0));
  }

  #copy(length: number): void {
    this.map.text += this.#parsed.slice(this.at, this.at + length).replaceAll("\n", " ");
    for (let unit = 0; unit < length; unit++) this.map.sources.push(this.#take(1));
  }

  #wrap(length: number, hugs = false): void {
    const { length: start } = this.map.sources;
    const wrapper = { start, end: start, opening: this.#take(length), closing: "", hugs };
    this.map.wrappers.push(wrapper);
    this.#open.push(wrapper);
  }

  #close(length: number): void {
    Object.assign(this.#open.pop() ?? {}, { end: this.map.sources.length, closing: this.#take(length) });
  }

  #closeLink(): void {
    const link = this.#open.at(-1);
    const label = this.#source.slice(this.#linkStart, this.at);
    this.#close(this.#measureTail(this.at));
    if (link && /^\](?:\[\])?$/.test(link.closing)) link.label = label;
  }

  #readCode(content: string, fence: string): void {
    const start = this.at + fence.length;
    const isBare =
      this.#parsed.slice(start, start + content.length + fence.length).replaceAll("\n", " ") ===
      content + fence;
    const padding = isBare ? 0 : 1;
    this.#wrap(fence.length + padding);
    this.#copy(content.length);
    this.#close(fence.length + padding);
  }

  #readTag(tag: string, following: readonly Token[]): void {
    const [, slash, name] = /^<(\/?)(\w+)/.exec(tag) ?? [];
    if (slash === "" && following.some(({ content }) => content === `</${name}>`)) this.#wrap(tag.length);
    else if (slash && this.#open.at(-1)?.opening.startsWith(`<${name}`)) this.#close(tag.length);
    else this.#show(name === "br" ? " " : placeholder, tag.length);
  }

  /** Returns how many more tokens it has read. */
  #readLink(link: Token, text: string): number {
    if (link.markup === "linkify") {
      const address = dialect().linkify.matchAtStart(this.#parsed.slice(this.at))?.url ?? text;
      this.#copy(address.replace(/\*+$/, "").length);
    } else if (link.markup === "autolink") {
      this.#wrap(1);
      this.#copy(this.#parsed.indexOf(">", this.at) - this.at);
      this.#close(1);
    } else if (text === link.attrGet("href") && this.#parsed.startsWith(`[${text}]`, this.at)) {
      // Its text is its address, and changing the one alone would mislead.
      this.#show(placeholder, 1 + text.length + this.#measureTail(this.at + 1 + text.length));
    } else {
      this.#wrap(1);
      this.#linkStart = this.at;
      return 0;
    }
    return 2;
  }
}

/** Maps the source of a paragraph, heading or cell, whose later lines may have quote marks. Undefined if it cannot be followed. */
export function mapInline(source: string, references: LinkDefinitions): InlineMap | undefined {
  const parsed = source.replace(/(?:\r\n?|\n)[ \t>]*/g, (ending) => "\n".padEnd(ending.length));
  const tokens: Token[] = [];
  dialect().inline.parse(parsed, dialect(), { references }, tokens);
  const mapper = new InlineMapper(source, parsed);
  mapper.read(tokens);
  return mapper.at === source.length ? mapper.map : undefined;
}

/** The source that a map stands for. */
export function writeInline({ sources, wrappers }: Omit<InlineMap, "text">): string {
  const parts = [...sources, ""];
  // From the innermost out, so that each goes around those within it.
  for (const { start, end, opening, closing } of wrappers.toReversed()) {
    parts[start] = opening + (start === end ? closing : "") + parts[start];
    if (start < end) parts[end - 1] += closing;
  }
  return parts.join("");
}
