import type { Attrs, Mark, Node } from "prosemirror-model";
import { AgentDocsError } from "../api/errors.ts";
import { defaultLimits } from "../api/limits.ts";
import type { Block } from "../markdown/block.ts";
import { linkDefinitions } from "../markdown/links.ts";
import { splitMarkdown, withLineFeeds } from "../markdown/split.ts";
import { parseBlock } from "./parse.ts";
import { addedNodes, dropNulls, schema } from "./schema.ts";
import { serializeBlocks } from "./serialize.ts";

/** A node as ProseMirror and Tiptap write it. */
export interface ProseMirrorJSON {
  type?: string;
  attrs?: Attrs;
  content?: ProseMirrorJSON[];
  marks?: { type: string; attrs?: Attrs }[];
  text?: string;
}

function typeAndAttributes(own: Node | Mark): { type: string; attrs?: Attrs } {
  const attrs = dropNulls(own);
  return Object.keys(attrs).length > 0 ? { type: own.type.name, attrs } : { type: own.type.name };
}

function toJSON(node: Node): ProseMirrorJSON {
  const json: ProseMirrorJSON = typeAndAttributes(node);
  if (node.childCount > 0) json.content = node.children.map(toJSON);
  if (node.marks.length > 0) json.marks = node.marks.map(typeAndAttributes);
  if (node.text !== undefined) json.text = node.text;
  return json;
}

/**
 * A document as JSON with Tiptap's names. From `documents.blocks()`, blocks, items and rows have their stored ids;
 * from Markdown, the ids that a new document with that text would get.
 */
export function toProseMirrorJSON(document: string | { blocks: readonly Block[] }): ProseMirrorJSON {
  const { blocks } =
    typeof document === "string" ? splitMarkdown(document, { maxDepth: defaultLimits.depth }) : document;
  const definitions = linkDefinitions(blocks);
  const touchesNext = (index: number): boolean =>
    index + 1 < blocks.length && withLineFeeds(blocks[index]?.gap ?? "") === "\n";
  const content = blocks.map((block, index) => {
    const json = toJSON(parseBlock(block, definitions));
    if (block.type in addedNodes && touchesNext(index - 1))
      json.attrs = { ...json.attrs, touchesPrevious: true };
    if (block.type in addedNodes && touchesNext(index)) json.attrs = { ...json.attrs, touchesNext: true };
    return json;
  });
  return { type: "doc", content: content.length > 0 ? content : [{ type: "paragraph" }] };
}

function readJSON(json: ProseMirrorJSON): Node {
  try {
    return schema.nodeFromJSON(json);
  } catch (cause) {
    const message = `This is not ProseMirror JSON that Markdown can hold (${(cause as Error).message}). Use only the nodes and marks of the schema.`;
    throw new AgentDocsError("invalid_input", message, {}, { cause });
  }
}

/**
 * A document's JSON as Markdown that means the same, with `-` bullets, `*` emphasis, fenced code, inline links and LF.
 * Where punctuation inside a mark meets a letter it writes a tag, as in `<strong>Note:</strong>text`. Empty paragraphs
 * are left out. A node or a mark that the schema lacks is `invalid_input`.
 */
export function fromProseMirrorJSON(json: ProseMirrorJSON): string {
  const node = readJSON(json);
  const opaque: Pick<Block, "type" | "source">[] = [];
  node.descendants((child) => {
    if (child.type.name in addedNodes) opaque.push({ type: child.type.name, source: child.textContent });
    return !child.isTextblock;
  });
  const markdown = serializeBlocks(
    node.type.name === "doc" ? node.children : [node],
    linkDefinitions(opaque),
  );
  return markdown === "" ? "" : `${markdown}\n`;
}
