import type MarkdownIt from "markdown-it";
import type { Token } from "markdown-it";
import { MarkdownParser, type ParseSpec } from "prosemirror-markdown";
import type { Attrs, Node } from "prosemirror-model";
import type { Block } from "../markdown/block.ts";
import { dialect, type Environment, type LinkDefinitions } from "../markdown/dialect.ts";
import { withLineFeeds } from "../markdown/split.ts";
import { irregularMarks, type Run, runsOf } from "./inline-tokens.ts";
import { addedNodes, schema } from "./schema.ts";

/** A token named after a node or mark of the schema. It has all that prosemirror-markdown reads. */
interface SchemaToken {
  type: string;
  meta?: Attrs;
  content?: string;
}

const nodeTypes: Record<string, string> = {
  paragraph: "paragraph",
  heading: "heading",
  blockquote: "blockquote",
  bullet_list: "bulletList",
  ordered_list: "orderedList",
  list_item: "listItem",
  table: "table",
  tr: "tableRow",
  th: "tableHeader",
  td: "tableCell",
};

function pushRun(out: SchemaToken[], { type, text, attrs, marks }: Run, withLevels: boolean): void {
  const byType = new Map<string, Attrs>();
  marks.forEach((mark, level) => {
    const levels = withLevels ? [...(byType.get(mark.type)?.levels ?? []), level] : null;
    byType.set(mark.type, { ...mark.attrs, levels });
  });
  if (type === "code") byType.set("code", {});
  for (const [name, meta] of byType) out.push({ type: `${name}_open`, meta });
  out.push(
    type === "text" || type === "code"
      ? { type: "text", content: text }
      : { type, meta: attrs ?? { source: text } },
  );
  for (const name of byType.keys()) out.push({ type: `${name}_close` });
}

function pushInline(out: SchemaToken[], token: Token, inCell: boolean): void {
  const runs = runsOf(token.children ?? [], inCell);
  const irregular = irregularMarks(runs);
  if (inCell) out.push({ type: "paragraph_open" });
  for (const run of runs) pushRun(out, run, run.marks[0] !== undefined && irregular.has(run.marks[0]));
  if (inCell) out.push({ type: "paragraph_close" });
}

function codeToken({ info, content }: Token): SchemaToken {
  const [, language, meta] = /^(\S*)\s*(.*)$/s.exec(info.trim()) ?? [];
  return {
    type: "codeBlock",
    content,
    meta: { language: language || null, meta: meta || null, blank: content === "\n" || null },
  };
}

function attributesOf(token: Token): Record<string, unknown> {
  if (token.type === "heading_open") return { level: Number(token.tag.slice(1)) };
  if (token.type === "ordered_list_open") return { start: Number(token.attrGet("start") ?? 1) };
  if (token.type === "list_item_open") return { checked: token.meta };
  return { align: token.attrGet("style")?.replace("text-align:", "") };
}

/** Renames markdown-it's tokens after the schema, and gives them their attributes and ids. */
function schemaTokens(tokens: readonly Token[], block: Partial<Block>): SchemaToken[] {
  const out: SchemaToken[] = [];
  const open: { name: string; token: SchemaToken; meta: Record<string, unknown>; children: SchemaToken[] }[] =
    [];
  const leaves = tokens.filter(({ nesting }) => nesting === 0);
  const starts = new Set(leaves.map(({ map }) => map?.[0]));
  const ends = new Set(leaves.map(({ map }) => map?.[1]));
  let innerCount = 0;
  for (const token of tokens) {
    const name = nodeTypes[token.type.replace(/_(open|close)$/, "")];
    const parent = open.at(-1);
    if (token.type === "inline") pushInline(out, token, parent?.name.startsWith("table") === true);
    else if (token.type === "fence" || token.type === "code_block") out.push(codeToken(token));
    else if (token.type === "hr") out.push({ type: "horizontalRule" });
    else if (token.nesting === 0) {
      const [first, end] = token.map ?? [];
      const meta = { touchesPrevious: ends.has(first) || null, touchesNext: starts.has(end) || null };
      out.push({ type: token.type, content: token.content, meta });
    } else if (name !== undefined && token.nesting > 0) {
      const meta = attributesOf(token);
      if (name === "listItem" || name === "tableRow") meta.id = block.inner?.[innerCount++]?.id;
      if (name === "paragraph" && parent?.name === "listItem")
        Object.assign(open.at(-2)?.meta ?? {}, { tight: token.hidden });
      const opening = { type: `${name}_open`, meta };
      parent?.children.push(opening);
      open.push({ name, token: opening, meta, children: [] });
      out.push(opening);
    } else if (name !== undefined && parent) {
      if (name === "bulletList" && parent.children.every((item) => item.meta?.checked !== null)) {
        parent.token.type = "taskList_open";
        for (const item of parent.children) item.type = "taskItem_open";
      }
      open.pop();
      out.push({ type: `${name}_close` });
    }
  }
  if (out[0]) out[0].meta = { ...out[0].meta, id: block.id };
  return out;
}

function createParser(): MarkdownParser {
  const getAttrs = (token: Token): Attrs | null => token.meta ?? null;
  const specs: Record<string, ParseSpec> = {};
  for (const [name, type] of Object.entries(schema.nodes)) {
    specs[name] = type.isLeaf
      ? { node: name, getAttrs }
      : { block: name, getAttrs, noCloseToken: type.spec.code };
  }
  for (const name of Object.keys(schema.marks)) specs[name] = { mark: name, getAttrs };
  const prepared = { parse: (_text: string, tokens: SchemaToken[]) => tokens };
  return new MarkdownParser(schema, prepared as unknown as MarkdownIt, specs);
}

let parser: MarkdownParser | undefined;

/**
 * One block as a node of `schema`, with the ids of the block and its inner nodes. `definitions` resolves reference
 * links. A table that is mostly missing cells, and so far larger than its source, stays a `rawBlock`.
 */
export function parseBlock(
  block: Pick<Block, "type" | "source"> & Partial<Block>,
  definitions: LinkDefinitions = {},
): Node {
  const { type, source, id } = block;
  const opaque = (name: string): Node =>
    schema.node(name, { id }, source === "" ? [] : schema.text(withLineFeeds(source)));
  if (type in addedNodes) return opaque(type);
  const environment: Environment = {
    references: Object.create(definitions),
    tableCellBudget: 100_000 + source.length,
  };
  const tokens = dialect().parse(source + (block.gap || "\n"), environment);
  parser ??= createParser();
  const parsed = parser.parse(source, schemaTokens(tokens, block));
  return parsed.childCount === 1 ? parsed.child(0) : opaque("rawBlock");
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
