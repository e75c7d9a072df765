import markdownItFactory, { type MarkdownIt } from "markdown-it";

/** Obsidian's `#tag`, which follows a space and is not all digits, and Logseq's `#[[two words]]`. */
const tag =
  /(?<=^|\s)#(?:\[\[([^[\]\n]{1,256})\]\]|((?:[\p{L}\p{M}\p{N}_/-]|\p{Extended_Pictographic}|\u200d)+))/gu;
const mayHaveTag = /#(?<![^\s*_~|>]#)[^\s#]/;

let parser: MarkdownIt | undefined;

/** The tags written in a note's prose. Code, HTML, formulas and links' addresses hold none. */
export function findInlineTags(body: string): string[] {
  if (!mayHaveTag.test(body)) return [];
  // Without `text_join`, an escaped `\#` stays a token of its own.
  parser ??= markdownItFactory({ html: true }).disable("text_join");
  const tags: string[] = [];
  for (const { content, children } of parser.parse(body, {})) {
    if (!children || !content.includes("#")) continue;
    const prose = children
      .map((token) =>
        token.type === "text" ? token.content : /break$|^(strong|em|s)_open$/.test(token.type) ? " " : "\0",
      )
      .join("")
      .replace(/(?<!#)\[\[[^[\]]*\]\]|\$\$[^$]*\$\$|\$[^\s$][^$]*(?<=\S)\$(?!\d)/g, "\0");
    for (const [, words, word = ""] of prose.matchAll(tag))
      if (words || /\D/.test(word)) tags.push((words ?? word).normalize("NFC"));
  }
  return tags;
}
