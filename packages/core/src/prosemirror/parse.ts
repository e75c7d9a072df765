import type { Token } from "markdown-it";
import { type Attrs, Mark, type Node } from "prosemirror-model";
import type { Block, InnerNode } from "../markdown/block.ts";
import { dialect, type Environment, type LinkDefinitions } from "../markdown/dialect.ts";
import { withLineFeeds } from "../markdown/split.ts";
import { withId } from "./ids.ts";
import { type InlineRun, irregularMarks, readRuns } from "./inline-tokens.ts";
import { addedNodes, schema } from "./schema.ts";

/** A block to read. A node whose id is left out gets none. */
export type BlockSource = Pick<Block, "type" | "source"> &
  Partial<Pick<Block, "id" | "gap">> & { inner?: readonly (Omit<InnerNode, "id"> & { id?: number })[] };

/** A node whose closing token is still to come. */
interface OpenNode {
  name: string;
  attrs: Record<string, unknown>;
  children: Node[];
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

/** Content that the type does not allow gives no node. */
const createNode = (name: string, attrs: Attrs | undefined, children: readonly Node[] = []): Node[] => {
  const node = schema.nodes[name]?.createAndFill(attrs, children);
  return node ? [node] : [];
};

const createText = (text: string, marks?: readonly Mark[]): Node[] =>
  text === "" ? [] : [schema.text(text, marks)];

function createInline({ type, text, attrs, marks }: InlineRun, withLevels: boolean): Node[] {
  const byType = new Map<string, Attrs>();
  marks.forEach((mark, level) => {
    const levels = withLevels ? [...(byType.get(mark.type)?.levels ?? []), level] : null;
    byType.set(mark.type, { ...mark.attrs, levels });
  });
  if (type === "code") byType.set("code", {});
  const set = Mark.setFrom(Array.from(byType, ([name, own]) => schema.mark(name, own)));
  if (type === "text" || type === "code") return createText(text, set);
  return [schema.node(type, attrs ?? { source: text }, undefined, set)];
}

function readInline(token: Token, inCell: boolean): Node[] {
  const runs = readRuns(token.children ?? [], inCell);
  const irregular = irregularMarks(runs);
  const nodes = runs.flatMap((run) =>
    createInline(run, run.marks[0] !== undefined && irregular.has(run.marks[0])),
  );
  return inCell ? createNode("paragraph", undefined, nodes) : nodes;
}

const readSource = (content: string): Node[] => createText(content.replace(/\n$/, ""));

function readCode({ info, content }: Token): Node[] {
  const [, language, meta] = /^(\S*)\s*(.*)$/s.exec(info.trim()) ?? [];
  const attrs = { language: language || null, meta: meta || null, blank: content === "\n" || null };
  return createNode("codeBlock", attrs, readSource(content));
}

function readAttributes(token: Token): Record<string, unknown> {
  if (token.type === "heading_open") return { level: Number(token.tag.slice(1)) };
  if (token.type === "ordered_list_open") return { start: Number(token.attrGet("start") ?? 1) };
  if (token.type === "list_item_open") return { checked: token.meta?.checked ?? null };
  return { align: token.attrGet("style")?.toString().replace("text-align:", "") };
}

/** A bullet list whose items are all tasks is a task list. */
function closeNode({ name, attrs, children }: OpenNode): Node[] {
  if (name !== "bulletList" || children.some((item) => item.attrs.checked === null))
    return createNode(name, attrs, children);
  const tasks = children.flatMap((item) => createNode("taskItem", item.attrs, item.children));
  return createNode("taskList", attrs, tasks);
}

/** markdown-it's tokens as nodes. Items and rows take the ids of `inner`, in order. */
function readBlocks(tokens: readonly Token[], inner: BlockSource["inner"] = []): Node[] {
  const root: OpenNode = { name: "doc", attrs: {}, children: [] };
  const open = [root];
  const add = (nodes: readonly Node[]): void => {
    for (const node of nodes) open.at(-1)?.children.push(node);
  };
  const leaves = tokens.filter(({ nesting }) => nesting === 0);
  const starts = new Set(leaves.map(({ map }) => map?.[0]));
  const ends = new Set(leaves.map(({ map }) => map?.[1]));
  let innerCount = 0;
  for (const token of tokens) {
    const name = nodeTypes[token.type.replace(/_(open|close)$/, "")];
    const parent = open.at(-1) ?? root;
    if (token.type === "inline") add(readInline(token, parent.name.startsWith("table")));
    else if (token.type === "fence" || token.type === "code_block") add(readCode(token));
    else if (token.type === "hr") add(createNode("horizontalRule", undefined));
    else if (token.nesting === 0) {
      const [first, end] = token.map ?? [];
      const attrs = { touchesPrevious: ends.has(first) || null, touchesNext: starts.has(end) || null };
      add(createNode(token.type, attrs, readSource(token.content)));
    } else if (name !== undefined && token.nesting > 0) {
      const attrs = readAttributes(token);
      if (name === "listItem" || name === "tableRow") attrs.id = inner[innerCount++]?.id;
      if (name === "paragraph" && parent.name === "listItem")
        Object.assign(open.at(-2)?.attrs ?? {}, { tight: token.hidden });
      open.push({ name, attrs, children: [] });
    } else if (name !== undefined) add(closeNode(open.pop() as OpenNode));
  }
  return root.children;
}

/**
 * One block as a node of `schema`, with the ids of the block and its inner nodes. `definitions` resolves reference
 * links. A table that is mostly missing cells, and so far larger than its source, stays a `rawBlock`.
 */
export function parseBlock(block: BlockSource, definitions: LinkDefinitions = {}): Node {
  const { type, source, id } = block;
  const opaque = (name: string): Node =>
    schema.node(name, { id }, source === "" ? [] : schema.text(withLineFeeds(source)));
  if (type in addedNodes) return opaque(type);
  const environment: Environment = {
    references: Object.create(definitions),
    tableCellBudget: 100_000 + source.length,
  };
  const tokens = dialect().parse(source + (block.gap || "\n"), environment);
  const [node, ...others] = readBlocks(tokens, block.inner);
  return node && others.length === 0 ? withId(node, id) : opaque("rawBlock");
}
