import { type Block, defaultLimits } from "@agent-docs/core";
import { Codec, linkDefinitions, splitMarkdown, withLineFeeds } from "@agent-docs/core/markdown";
import { Fragment, type Mark, type Node, type Schema } from "prosemirror-model";
import { createProvisionalId } from "../ids.ts";
import type { SavedBlock } from "../sync/saved.ts";

/** Markdown from outside as blocks with provisional ids. Only a text at the start of a document may have front matter. */
export function parseText(
  text: string,
  schema: Schema,
  { definitions = {}, isAtStart = false }: { definitions?: Codec["definitions"]; isAtStart?: boolean } = {},
): { lead: string; blocks: SavedBlock[] } {
  const storable = withLineFeeds(text).replaceAll("\0", "\uFFFD").toWellFormed();
  const { lead, blocks } = splitMarkdown(isAtStart ? storable : storable.replace(/^\uFEFF/, ""), {
    maxDepth: defaultLimits.depth,
    fragment: !isAtStart,
  });
  const codec = new Codec(schema, { ...linkDefinitions(blocks), ...definitions });
  const parse = ({ inner, ...own }: Block): SavedBlock => {
    const block = { ...own, id: createProvisionalId() };
    return { block, node: codec.parse({ ...block, inner: inner?.map(({ id, ...extent }) => extent) }) };
  };
  return { lead, blocks: blocks.map(parse) };
}

/** The inline nodes of a text that is one paragraph. */
export function parseInline(text: string, schema: Schema): Fragment | undefined {
  // A word before it keeps the text from opening a block, as a tag or a formula would.
  const { blocks } = parseText(`x ${text}`, schema);
  const node = blocks.length === 1 ? blocks[0]?.node : undefined;
  return node?.type.name === "paragraph" ? node.content.cut(2) : undefined;
}

/** The nodes with these marks too. Their own come first, where two exclude each other. */
export const addMarks = (nodes: readonly Node[], marks: readonly Mark[]): Fragment =>
  Fragment.fromArray(
    nodes.map((node) => node.mark(node.marks.reduce((set, own) => own.addToSet(set), marks))),
  );
