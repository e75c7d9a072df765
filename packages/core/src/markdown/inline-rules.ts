import type { StateInline } from "markdown-it";

/** Each is sticky. One followed by `(` is the text of an ordinary link. */
const wikilink = ["wikilink", /!?\[\[[^[\]\n]+\]\](?!\()/y] as const;
const footnoteReference = ["footnoteReference", /\[\^[^\s[\]]+\](?!\()/y] as const;
/** Pandoc's rule, which leaves `$5 or $6` alone: no space just inside the dollars, and no digit after them. */
export const mathInline = /\$\$[^$`]+\$\$|\$(?!\s)[^$`]+(?<![\s\\])\$(?!\d)/y;

const syntaxByFirstCharacter: Record<string, (readonly [type: string, pattern: RegExp])[]> = {
  "[": [wikilink, footnoteReference],
  "!": [wikilink],
  $: [["mathInline", mathInline]],
};

/** Inline syntax that the schema lacks. Each token's content is its source. */
export function opaqueInline(state: StateInline, silent: boolean): boolean {
  // A silent run looks for the end of a link's text, and would take these brackets for a link within the link.
  if (silent) return false;
  for (const [type, pattern] of syntaxByFirstCharacter[state.src.charAt(state.pos)] ?? []) {
    pattern.lastIndex = state.pos;
    if (!pattern.test(state.src) || pattern.lastIndex > state.posMax) continue;
    state.push(type, "", 0).content = state.src.slice(state.pos, pattern.lastIndex);
    state.pos = pattern.lastIndex;
    return true;
  }
  return false;
}
