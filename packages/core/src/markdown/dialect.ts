import markdownItFactory, { type Env, type MarkdownIt, type Token } from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import {
  admonition,
  container,
  footnoteDefinition,
  frontMatter,
  mathBlock,
  withCallouts,
  withDefinitionTokens,
  withWholeElements,
} from "./block-rules.ts";
import { opaqueInline } from "./inline-rules.ts";
import type { RuleBlock } from "./lines.ts";
import { indentOf, interrupts, lineText, textStart } from "./lines.ts";
import { quickParagraph } from "./paragraph-rule.ts";

/** Link destinations by normalised label. */
export type LinkDefinitions = Record<string, { href: string; title: string }>;

export interface Environment extends Env {
  startOfFile?: boolean;
  /** Whether the quote that has just opened is a callout. */
  opensCallout?: boolean;
  references?: LinkDefinitions;
  /** How many cells markdown-it may add to fill short table rows. */
  tableCellBudget?: number;
  /** No split has checked the depth of the text, so blocks past `safeNesting` are dropped. */
  mayNestTooDeeply?: boolean;
  /** Only where blocks start and end is wanted, and not their text. */
  extentsOnly?: boolean;
  /** With this, a table reports its rows here and makes no cells, so it has no cap on them. */
  onTableRow?: (line: number) => void;
  /** Asked between the items of a list. If it says so, the list's rule stops above that line, to be run again from there. */
  suspendsList?: (line: number) => boolean;
}

/** The checkbox that starts the first line of a task item. */
export const checkbox = /^\[([ xX])\](?:[ \t\n]|$)/;

function withRowsOnly(table: RuleBlock): RuleBlock {
  return (state, start, end, silent) => {
    const { onTableRow }: Environment = state.env;
    if (silent || !onTableRow) return table(state, start, end, silent);
    if (!table(state, start, end, true)) return false;
    const { parentType } = state;
    state.parentType = "table";
    onTableRow(start);
    let line = start + 2;
    for (; line < end && indentOf(state, line) >= 0 && indentOf(state, line) < 4; line++) {
      const isPiped = state.src[textStart(state, line)] === "|";
      if (!isPiped && (lineText(state, line).trim() === "" || interrupts(state, "blockquote", line, end)))
        break;
      onTableRow(line);
    }
    state.parentType = parentType;
    state.line = line;
    state.push("table_close", "table", 0);
    return true;
  };
}

function addBlockRules({ block: { ruler } }: MarkdownIt): void {
  const wrap = (name: string, wrapper: (rule: RuleBlock) => RuleBlock, alt: string[]): void => {
    const all = ruler.getRules("");
    ruler.disable(name);
    const builtIn = all.find((rule) => !ruler.getRules("").includes(rule)) as RuleBlock;
    ruler.enable(name);
    ruler.at(name, wrapper(builtIn), { alt });
  };
  const alt = ["paragraph", "reference", "blockquote"];
  wrap("table", withRowsOnly, ["paragraph", "reference"]);
  wrap("blockquote", withCallouts, [...alt, "list"]);
  wrap("reference", withDefinitionTokens, []);
  wrap("html_block", withWholeElements, alt);
  for (const [name, rule] of Object.entries({ mathBlock, container, footnoteDefinition, admonition })) {
    ruler.before("table", name, rule, { alt });
  }
  ruler.before("mathBlock", "frontMatter", frontMatter);
  ruler.before("frontMatter", "quickParagraph", quickParagraph);
  ruler.push("suspendList", ({ env }: { env: Environment }, line) => env.suspendsList?.(line) === true, {
    alt: ["list"],
  });
}

/** GFM links `www.example.com` and addresses with a scheme, but not `README.md`. */
function useGfmAutolinks({ linkify }: MarkdownIt): void {
  linkify.set({ fuzzyLink: false }).add("//", null);
  linkify.add("www.", {
    validate: (text, position) => {
      const address = `http://${text.slice(position, position + 2048)}`;
      return (linkify.matchAtStart(address)?.lastIndex ?? 7) - 7;
    },
    normalize: (match) => {
      match.url = `http://${match.url}`;
    },
  });
}

/** Deeper than a document may nest, though a list counts twice, and not so deep as to exhaust the stack. */
const safeNesting = 300;

function createDialect(): MarkdownIt {
  const markdownIt = markdownItFactory({ html: true, linkify: true }).use(cjkFriendly).use(addBlockRules);
  markdownIt.use(useGfmAutolinks).inline.ruler.before("link", "opaqueInline", opaqueInline);
  // Past `maxNesting`, inline rules keep the text but block rules drop it. Splitting enforces the depth limit instead.
  const nesting = (maxNesting: number): MarkdownIt =>
    Object.create(markdownIt, { options: { value: { ...markdownIt.options, maxNesting } } });
  const [unbounded, bounded] = [nesting(Number.POSITIVE_INFINITY), nesting(safeNesting)];
  markdownIt.core.ruler.at("block", ({ src, env, tokens }) =>
    markdownIt.block.parse(src, env.mayNestTooDeeply ? bounded : unbounded, env, tokens),
  );
  markdownIt.core.ruler.after("block", "checkboxes", ({ tokens }) => liftCheckboxes(tokens));
  return markdownIt;
}

/** Moves each task's checkbox from its text to the item's `meta.checked`. */
function liftCheckboxes(tokens: Token[]): void {
  tokens.forEach((item, index) => {
    if (item.type !== "list_item_open" || tokens[index + 1]?.type !== "paragraph_open") return;
    const inline = tokens[index + 2] as Token;
    const match = inline.map?.[0] === item.map?.[0] ? checkbox.exec(inline.content) : null;
    if (!match) return;
    item.meta = { checked: match[1] !== " " };
    inline.content = inline.content.slice(match[0].length);
  });
}

let instance: MarkdownIt | undefined;

/** The one markdown-it: CommonMark, GFM, CJK-friendly emphasis and the opaque syntax. Made on first use. */
export function dialect(): MarkdownIt {
  instance ??= createDialect();
  return instance;
}
