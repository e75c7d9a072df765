import type { Fragment } from "prosemirror-model";
import { AgentDocsError } from "../../api/errors.ts";
import { sharedEnds } from "../../diff/index.ts";
import type { Block } from "../../markdown/block.ts";
import { calloutOpener } from "../../markdown/block-rules.ts";
import type { LinkDefinitions } from "../../markdown/dialect.ts";
import { plainText } from "../../markdown/text.ts";
import { lineStart, literalPattern } from "../../markdown/whitespace.ts";
import { linkDefinitions, parseBlock } from "../../prosemirror/parse.ts";
import { splitCells } from "../apply/rows.ts";
import {
  isList,
  isRow,
  type LinkedInnerNode,
  linkInnerNodes,
  listDescendants,
} from "../nodes/inner-nodes.ts";
import type { NodeLocation } from "../nodes/locate.ts";
import { endingAt } from "../reader.ts";
import type { BlockReader } from "../types.ts";
import { replaceInline } from "./inline-replace.ts";
import type { Replacement, ReplaceText } from "./planned-change.ts";
import { writeBack } from "./write-back.ts";

/** A part of a block that parses alone. It starts at `offset`, and only what is from `from` to `to` of it may change. */
interface Unit {
  block: Block;
  offset: number;
  from: number;
  to: number;
}

/** An item as a list of its own, or a row as the header of a table. */
function memberUnit(block: Block, innerNode: LinkedInnerNode, eol: string): Unit {
  const offset = isRow(innerNode) ? innerNode.start : lineStart(block.source, innerNode.start);
  const own = block.source.slice(offset, innerNode.end);
  const source = isRow(innerNode) ? `${own}${eol}${"| --- ".repeat(splitCells(own).length)}|` : own;
  return {
    block: { ...block, source, inner: [innerNode, ...listDescendants(block, innerNode)] },
    offset,
    from: 0,
    to: own.length,
  };
}

/** A callout is opaque to the schema. With its marker masked it is a quote, whose source has the same offsets. */
function blockUnit(block: Block): Unit {
  const marker = block.type === "callout" ? calloutOpener.exec(block.source)?.[0] : undefined;
  const whole = { block, offset: 0, from: 0, to: block.source.length };
  if (marker === undefined) return whole;
  const source = marker.replace(/[^>\s]/g, "\uE000") + block.source.slice(marker.length);
  return { ...whole, block: { ...block, type: "blockquote", source }, from: marker.length };
}

/** A cheap test that most text fails: the letters and digits of visible text are in its source, in order. */
function mayShow(source: string, letters: readonly string[]): boolean {
  let at = 0;
  for (const letter of letters) {
    at = source.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

function unitsOf(block: Block, letters: readonly string[], eol: string): Unit[] {
  if (!mayShow(block.source, letters)) return [];
  if (!isList(block) && block.type !== "table") return [blockUnit(block)];
  return linkInnerNodes(block)
    .list.filter(({ parent, start, end }) => !parent && mayShow(block.source.slice(start, end), letters))
    .map((innerNode) => memberUnit(block, innerNode, eol));
}

function cannotReplace({ id }: Block): AgentDocsError {
  return new AgentDocsError(
    "invalid_input",
    `The text is in node ${id}, but formatting runs through it that this replacement cannot keep. Quote its Markdown source instead, or update the node.`,
    { nodeId: id },
  );
}

/** Finds text as a reader sees it, across marks and wrapped lines, and replaces it in as little of the source as it can. */
export class VisibleFinder {
  readonly #reader: BlockReader;
  #definitions: LinkDefinitions | undefined;

  constructor(reader: BlockReader) {
    this.#reader = reader;
  }

  find({ find, content }: ReplaceText, scope: NodeLocation | undefined): Replacement[] {
    const reader = this.#reader;
    const words = find.split(/\s+/).map(literalPattern);
    const pattern = new RegExp((words[0] === "" ? "(?<!\\s)" : "") + words.join("\\s+"), "g");
    const letters = find.match(/[\p{L}\p{N}]/gu) ?? [];
    return (scope ? [scope.index] : [...reader.all().keys()]).flatMap((index) => {
      const eol = endingAt(reader, index) ?? "\n";
      return unitsOf(reader.at(index), letters, eol).flatMap(({ block, offset, from, to }) => {
        const { source } = block;
        // Only a parse with the document's definitions tells what a reference link shows.
        if (!source.includes("[") && plainText(source).search(pattern) < 0) return [];
        const definitions = this.#definitionsFor(source);
        const old = parseBlock(block, definitions);
        const parse = (markdown: string): Fragment => this.#inlineContent(markdown, block);
        const { node, count } = replaceInline(old, pattern, { content, parse }, scope?.innerNode?.id);
        if (count === 0) return [];
        const written = old.eq(node) ? source : writeBack(block, old, node, { definitions, eol });
        if (!written?.startsWith(source.slice(0, from)) || !written.endsWith(source.slice(to)))
          throw cannotReplace(block);
        const [was, is] = [source.slice(0, to), written.slice(0, written.length - source.length + to)];
        const { head, tail } = sharedEnds(was, is);
        return {
          index,
          last: index,
          start: offset + head,
          end: offset + to - tail,
          text: is.slice(head, is.length - tail),
          count,
        };
      });
    });
  }

  #definitionsFor(markdown: string): LinkDefinitions {
    if (!markdown.includes("[")) return {};
    this.#definitions ??= linkDefinitions(this.#reader.all());
    return this.#definitions;
  }

  /** Markdown as the content of a paragraph, the spaces at its ends included. */
  #inlineContent(markdown: string, block: Block): Fragment {
    const { type, content } = parseBlock(
      { type: "paragraph", source: `. ${markdown} .` },
      this.#definitionsFor(markdown),
    );
    if (type.name !== "paragraph") throw cannotReplace(block);
    return content.cut(2, content.size - 2);
  }
}
