import { Fragment, Mark, type Node, type Schema } from "prosemirror-model";
import { AgentDocsError } from "../api/errors.ts";
import type { LinkDefinitions } from "../markdown/dialect.ts";
import { splitMarkdown, withLineFeeds } from "../markdown/split.ts";
import { type BlockSource, parseBlock } from "./parse.ts";
import { dropNulls } from "./schema.ts";
import { listMarkers, serializeBlock } from "./serialize.ts";
import { widenTables } from "./widen-tables.ts";

/**
 * Markdown to and from the nodes of an editor's own schema. What that lacks becomes a raw node that keeps the source,
 * and formulas become those of Tiptap's Mathematics where it has them.
 */
export class Codec {
  readonly #schema: Schema;
  /** By node, then list marker. */
  readonly #serialized = new WeakMap<Node, Record<string, string>>();
  readonly definitions: LinkDefinitions;

  constructor(schema: Schema, definitions: LinkDefinitions = {}) {
    this.#schema = schema;
    this.definitions = definitions;
  }

  parse(block: BlockSource): Node {
    const parsed = parseBlock({ ...block, source: widenTables(block) }, this.definitions);
    const node = this.#adoptBlock(parsed);
    if (!this.#schema.nodes.rawBlock) return node ?? this.#refuse(parsed);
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
    const { blockMath, [node.type.name]: type } = this.#schema.nodes;
    const [, latex] = (node.type.name === "mathBlock" && /^ *\$\$(.*)\$\$\s*$/s.exec(node.textContent)) || [];
    if (blockMath && latex !== undefined) return blockMath.create({ id: node.attrs.id, latex: latex.trim() });
    if (!type) return undefined;
    const children = node.children.flatMap((child) =>
      child.isInline ? this.#adoptInline(child, type.spec.code === true) : [this.#adoptBlock(child)],
    );
    if (!children.every((child) => child !== undefined)) return undefined;
    const content = Fragment.fromArray(children);
    return type.validContent(content) ? type.create(dropNulls(node), content) : undefined;
  }

  #adoptInline(node: Node, inCode: boolean): (Node | undefined)[] {
    const { nodes, marks: markTypes } = this.#schema;
    let marks = Mark.none;
    for (const mark of node.marks) {
      const added = markTypes[mark.type.name]?.create(dropNulls(mark)).addToSet(marks);
      if (added?.length === marks.length + 1) marks = added;
      // Tiptap's own `code` excludes other marks, and a link around code is too common to cost the whole block.
      else if (mark.type.name === "code") return [this.#rawInline(node.mark([mark]), marks)];
      else return [undefined];
    }
    if (node.text === undefined) {
      const { inlineMath, [node.type.name]: type } = nodes;
      const [, latex] = (node.type.name === "mathInline" && /^\$([^$]+)\$$/.exec(node.attrs.source)) || [];
      if (inlineMath && latex !== undefined) return [inlineMath.create({ latex }, null, marks)];
      return [
        type?.isInline ? type.create(dropNulls(node), null, marks) : this.#rawInline(node.mark([]), marks),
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

  /** For a schema that has no raw nodes. */
  #refuse(node: Node): never {
    const { nodes, marks } = this.#schema;
    const lacking = new Set<string>();
    const check = ({ type, marks: own }: Node): void => {
      if (!nodes[type.name]) lacking.add(type.name);
      for (const mark of own) if (!marks[mark.type.name]) lacking.add(mark.type.name);
    };
    check(node);
    node.descendants(check);
    const cause =
      lacking.size > 0
        ? `has no ${[...lacking].join(", ")}`
        : `does not allow this ${node.type.name}'s content`;
    throw new AgentDocsError(
      "invalid_input",
      `The editor's schema ${cause}. Write this Markdown another way, or give the schema that or the \`addedNodes\` of @agent-docs/core/markdown.`,
    );
  }

  #rawInline(node: Node, marks: readonly Mark[]): Node {
    if (!this.#schema.nodes.rawInline) this.#refuse(node);
    const source = node.type.name === "hardBreak" ? "\\\n" : serializeBlock(node);
    return this.#schema.node("rawInline", { source }, undefined, marks);
  }
}
