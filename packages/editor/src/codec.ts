import type { Block } from "@agent-docs/core";
import {
  type LinkDefinitions,
  listMarkers,
  parseBlock,
  serializeBlock,
  splitMarkdown,
  withLineFeeds,
} from "@agent-docs/core/markdown";
import { Fragment, Mark, type Node, type Schema } from "prosemirror-model";

/** Throws unless the schema can hold a block's id, and any Markdown that it has no nodes for. */
export function checkSchema({ nodes }: Schema): void {
  if (nodes.rawBlock && nodes.rawInline && nodes.paragraph?.spec.attrs?.id) return;
  throw new TypeError(
    "This editor's schema cannot hold an Agent Docs document. Use `schema` from @agent-docs/core/markdown, or a schema with its `addedNodes` and `addedAttributes`.",
  );
}

/** Markdown to and from the nodes of one editor. What its schema lacks becomes a raw node that keeps the source. */
export class Codec {
  readonly #schema: Schema;
  /** By node, then list marker. */
  readonly #serialized = new WeakMap<Node, Record<string, string>>();
  readonly definitions: LinkDefinitions;

  constructor(schema: Schema, definitions: LinkDefinitions = {}) {
    this.#schema = schema;
    this.definitions = definitions;
  }

  parse(block: Pick<Block, "type" | "source"> & Partial<Block>): Node {
    const node = this.#adoptBlock(parseBlock(block, this.definitions));
    if (node && "id" in node.attrs) return node;
    return this.#schema.node("rawBlock", { id: block.id }, this.#schema.text(withLineFeeds(block.source)));
  }

  serialize(node: Node, marker = listMarkers(node)[0] ?? ""): string {
    const known = this.#serialized.get(node) ?? {};
    this.#serialized.set(node, known);
    // No storage takes a NUL or a lone surrogate, and one would hold up every later save.
    known[marker] ??= serializeBlock(node, { definitions: this.definitions, marker })
      .replaceAll("\0", "\uFFFD")
      .toWellFormed();
    return known[marker];
  }

  /** Equal for two texts that this editor would show alike. */
  normalize(markdown: string, marker?: string): string {
    const { blocks } = splitMarkdown(markdown, { maxDepth: Number.POSITIVE_INFINITY });
    return blocks.map((block) => this.serialize(this.parse(block), marker)).join("\n\n");
  }

  #adoptBlock(node: Node): Node | undefined {
    const type = this.#schema.nodes[node.type.name];
    if (!type) return undefined;
    const children = node.children.flatMap((child) =>
      child.isInline ? this.#adoptInline(child, type.spec.code === true) : [this.#adoptBlock(child)],
    );
    if (!children.every((child) => child !== undefined)) return undefined;
    const content = Fragment.fromArray(children);
    return type.validContent(content) ? type.create(setAttributes(node), content) : undefined;
  }

  #adoptInline(node: Node, inCode: boolean): (Node | undefined)[] {
    const { nodes, marks: markTypes } = this.#schema;
    let marks = Mark.none;
    for (const mark of node.marks) {
      const added = markTypes[mark.type.name]?.create(setAttributes(mark)).addToSet(marks);
      if (added?.length === marks.length + 1) marks = added;
      // Tiptap's own `code` excludes other marks, and a link around code is too common to cost the whole block.
      else if (mark.type.name === "code") return [this.#rawInline(node.mark([mark]), marks)];
      else return [undefined];
    }
    if (node.text === undefined) {
      const type = nodes[node.type.name];
      return [
        type?.isInline
          ? type.create(setAttributes(node), null, marks)
          : this.#rawInline(node.mark([]), marks),
      ];
    }
    const { softBreak } = nodes;
    const lines = inCode || !softBreak ? [node.text] : node.text.split(/(\n)/).filter((line) => line !== "");
    return lines.map((line) =>
      line === "\n" && softBreak && !inCode
        ? softBreak.create(null, null, marks)
        : this.#schema.text(line, marks),
    );
  }

  #rawInline(node: Node, marks: readonly Mark[]): Node {
    const source = node.type.name === "hardBreak" ? "\\\n" : serializeBlock(node);
    return this.#schema.node("rawInline", { source }, undefined, marks);
  }
}

/** Leaves out the nulls, so that the editor's own defaults apply. */
function setAttributes({ attrs }: Node | Mark): Record<string, unknown> {
  return Object.fromEntries(Object.entries(attrs).filter(([, value]) => value !== null));
}
