import { Fragment, type Mark, type Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import { AgentDocsError } from "../errors.ts";
import type { Block } from "../markdown/block.ts";
import { calloutOpener } from "../markdown/block-rules.ts";
import type { LinkDefinitions } from "../markdown/dialect.ts";
import { linkDefinitions, parseBlock } from "../markdown/parse.ts";
import { schema } from "../markdown/schema.ts";
import { plainText } from "../markdown/text.ts";
import { wordSpans } from "./diff.ts";
import type { Replacement, ReplaceText } from "./find.ts";
import type { Place } from "./nodes.ts";
import type { BlockReader } from "./types.ts";
import { endingAt, literalPattern } from "./whitespace.ts";
import { writeBack } from "./write-back.ts";

/** Visible text that matches, and the position in the block's node at which it starts. */
interface Match {
  from: number;
  text: string;
}

/** A cheap test that most blocks fail: the letters and digits of visible text are in its source, in order. */
function mayShow(source: string, letters: readonly string[]): boolean {
  let at = -1;
  return letters.every((letter) => {
    at = source.indexOf(letter, at + 1);
    return at >= 0;
  });
}

function matchesIn(doc: Node, pattern: RegExp, scopeId: number | undefined): Match[] {
  const matches: Match[] = [];
  const leafText = (leaf: Node): string => (leaf.type.name === "hardBreak" ? "\n" : "\uFFFC");
  const search = (parent: Node, offset: number, inScope: boolean): void =>
    parent.forEach((node, position) => {
      const start = offset + position + 1;
      if (!node.isTextblock) search(node, start, inScope || node.attrs.id === scopeId);
      else if (inScope && !node.type.spec.code) {
        for (const { index, 0: text } of node
          .textBetween(0, node.content.size, "", leafText)
          .matchAll(pattern)) {
          matches.push({ from: start + index, text });
        }
      }
    });
  search(doc, 0, scopeId === undefined);
  return matches;
}

/** Markdown as the content of a paragraph, the spaces at its ends included. Undefined if it is more than that. */
function inlineContent(markdown: string, definitions: LinkDefinitions): Fragment | undefined {
  const { type, content } = parseBlock({ type: "paragraph", source: `. ${markdown} .` }, definitions);
  return type.name === "paragraph" ? content.cut(2, content.size - 2) : undefined;
}

/** Replaces a range with content that also takes the marks which all of the range had. */
function replaceRange(transform: Transform, from: number, to: number, content: readonly Node[]): void {
  let shared: readonly Mark[] | undefined = from === to ? transform.doc.resolve(from).marks() : undefined;
  transform.doc.nodesBetween(from, to, (node) => {
    if (node.isInline && from < to)
      shared = (shared ?? node.marks).filter((mark) => mark.isInSet(node.marks));
  });
  const marked = content.map((node) =>
    node.mark(node.marks.reduce((set, mark) => mark.addToSet(set), shared ?? [])),
  );
  transform.replaceWith(from, to, Fragment.fromArray(marked));
}

/** Plain content changes only the words that differ, so that the rest keep their marks. */
function replaceMatch(transform: Transform, { from, text }: Match, content: Fragment): void {
  const only = content.childCount === 1 ? content.child(0) : undefined;
  if (only?.text === undefined || only.marks.length > 0) {
    replaceRange(transform, from, from + text.length, content.content);
    return;
  }
  let [position, added] = [from + text.length, ""];
  const replaceUpTo = (length: number): void => {
    if (length > 0 || added !== "")
      replaceRange(transform, position - length, position, added === "" ? [] : [schema.text(added)]);
    added = "";
  };
  for (const span of wordSpans(text.replaceAll("\n", " "), only.text).reverse()) {
    if (span.kind === "added") added = span.text;
    else {
      replaceUpTo(span.kind === "removed" ? span.text.length : 0);
      position -= span.text.length;
    }
  }
  replaceUpTo(0);
}

/** A callout is opaque to the schema. With its marker masked it is a quote, whose source has the same offsets. */
function asQuote(block: Block): { block: Block; markerEnd: number } {
  const marker = block.type === "callout" ? calloutOpener.exec(block.source)?.[0] : undefined;
  if (marker === undefined) return { block, markerEnd: 0 };
  const source = marker.replace(/[^>\s]/g, "\uE000") + block.source.slice(marker.length);
  return { block: { ...block, type: "blockquote", source }, markerEnd: marker.length };
}

function cannotReplace({ id }: Block): AgentDocsError {
  return new AgentDocsError(
    "invalid_input",
    `The text is in node ${id}, but formatting runs through it that this replacement cannot keep. Quote its Markdown source instead, or update the node.`,
    { nodeId: id },
  );
}

/** Finds text as a reader sees it, across marks and wrapped lines, and replaces it in as little of the source as it can. */
export function findVisible(
  reader: BlockReader,
  { find, content }: ReplaceText,
  scope: Place | undefined,
): Replacement[] {
  const pattern = new RegExp(find.split(/\s+/).map(literalPattern).join("\\s+"), "g");
  const letters = find.match(/[\p{L}\p{N}]/gu) ?? [];
  let definitions: LinkDefinitions | undefined;
  const indexes = scope ? [scope.index] : [...reader.all().keys()];
  return indexes.flatMap((index) => {
    if (!mayShow(reader.at(index).source, letters)) return [];
    const { block, markerEnd } = asQuote(reader.at(index));
    const mayLink = block.source.includes("[");
    if (!mayLink && plainText(block.source).search(pattern) < 0) return [];
    if (mayLink || content.includes("[")) definitions ??= linkDefinitions(reader.all());
    const node = parseBlock(block, definitions);
    const transform = new Transform(schema.node("doc", null, node));
    const matches = matchesIn(transform.doc, pattern, scope?.member?.id);
    if (matches.length === 0) return [];

    const inline = inlineContent(content, definitions ?? {});
    if (!inline) throw cannotReplace(block);
    for (const match of matches.toReversed()) replaceMatch(transform, match, inline);
    transform.doc.check();
    const ranges = writeBack(block, node, transform.doc.child(0), {
      definitions,
      eol: endingAt(reader, index) ?? "\n",
    });
    if (!ranges || ranges.some(({ start, end, text }) => start < markerEnd && (start < end || text !== "")))
      throw cannotReplace(block);
    // Each range stands for a match at least, and the first for the rest as well.
    const spare = matches.length - ranges.length;
    return ranges.map((range, order) => ({
      ...range,
      index,
      last: index,
      count: order === 0 ? 1 + spare : 1,
    }));
  });
}
