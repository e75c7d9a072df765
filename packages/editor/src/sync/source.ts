import type { Block, InnerNode } from "@agent-docs/core";
import { sharedEnds } from "@agent-docs/core/diff";
import { type Codec, diffNodes, keepSource, listMarkers, withLineFeeds } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { isSourceNode, type SavedBlock } from "./saved.ts";
import { cutChildren, cutStretch, findChildSources, type Margins } from "./stretch.ts";

/** How many items or rows on each side of a change show the author's style. */
const context = 50;

const readMarker = (block: Block | undefined): string | undefined =>
  block?.type.endsWith("List") ? /[-*+.)]/.exec(block.source)?.[0] : undefined;

/** The stretch of the children that differ, with some on each side. */
function findChanged(old: Node, node: Node): Margins {
  const most = Math.min(old.childCount, node.childCount);
  let [head, tail] = [0, 0];
  while (head < most && old.child(head).eq(node.child(head))) head++;
  const renumbers = node.type.name === "orderedList" && old.childCount !== node.childCount;
  const fromEnd = (parent: Node): Node => parent.child(parent.childCount - 1 - tail);
  while (!renumbers && head + tail < most && fromEnd(old).eq(fromEnd(node))) tail++;
  return { head: Math.max(head - context, 0), tail: Math.max(tail - context, 0) };
}

/** Writes only the changed stretch of a long list or table anew. Nothing if that will not do. */
function writeStretch(node: Node, earlier: SavedBlock, codec: Codec): string | undefined {
  const sources = earlier.node.sameMarkup(node) && findChildSources(earlier);
  const margins = sources && findChanged(earlier.node, node);
  if (!sources || !margins || margins.head + margins.tail === 0) return undefined;
  const stretch = cutStretch(earlier, sources, margins, codec);
  const text = writeWhole(
    node.type.create(stretch.node.attrs, cutChildren(node, margins)),
    stretch,
    codec,
    [],
  );
  const header = withLineFeeds(stretch.header);
  if (!text.startsWith(header)) return undefined;
  return withLineFeeds(stretch.before + text.slice(header.length) + stretch.after);
}

function writeWhole(
  node: Node,
  earlier: SavedBlock | undefined,
  codec: Codec,
  neighbours: (Block | undefined)[],
): string {
  const markers = listMarkers(node);
  // A list with its neighbour's marker would join it.
  const marker =
    markers.find((own) => own === readMarker(earlier?.block)) ??
    markers.find((free) => !neighbours.map(readMarker).includes(free));
  const after = codec.serialize(node, marker);
  if (!earlier) return after;
  const before = codec.serialize(earlier.node, marker);
  if (before !== after && isSourceNode(node)) return after;
  return keepSource(withLineFeeds(earlier.block.source), before, after, (text) =>
    codec.normalize(text, marker),
  );
}

/** The node's Markdown, in the bytes of `earlier` as far as they can stay. */
export function writeSource(
  node: Node,
  earlier: SavedBlock | undefined,
  codec: Codec,
  neighbours: (Block | undefined)[] = [],
): string {
  return (earlier && writeStretch(node, earlier, codec)) ?? writeWhole(node, earlier, codec, neighbours);
}

/**
 * Whether an edit of this item or row alone would store it as it is. An edit tidies its content: it gives a row its
 * opening pipe, trims it and escapes a pipe in a wikilink, and it indents an item's later lines in full.
 */
function isFitted(source: string, { type, start, end }: InnerNode): boolean {
  const [first = "", ...rest] = source.slice(start, end).split(/\r?\n/);
  if (type === "tableRow") return /^\|.*\S$/.test(first) && !/\[\[[^[\]]*(?<!\\)\|/.test(first);
  const prefix = source.slice(source.lastIndexOf("\n", start) + 1, start);
  const indent = " ".repeat(/^\S+ */.exec(first)?.[0].length ?? 0);
  const isIndented = (line: string): boolean =>
    line === prefix.trimEnd() || line.startsWith(prefix + indent) || line.startsWith(`${prefix}\t`);
  return prefix === "" || rest.every(isIndented);
}

/** Typing within one line of an item or a row. */
export interface InnerTyping {
  /** The id of that item or row, and its source before and after. */
  id: number;
  before: string;
  after: string;
  /** The whole block once the typing is in. */
  block: Block;
}

/** Nothing if more than that has made `node`, whose Markdown is `written`. */
export function findInnerTyping(earlier: SavedBlock, node: Node, written: string): InnerTyping | undefined {
  const { block, node: old } = earlier;
  if (!block.inner || earlier.mended) return undefined;
  const source = block.source.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written;
  const { head, tail } = sharedEnds(block.source, source);
  const end = block.source.length - tail;
  const typedIn = block.inner.findLast((own) => own.start < head && end <= own.end);
  const changed = block.source.slice(head, end) + source.slice(head, source.length - tail);
  const isInText = ({ from }: { from: number }): boolean =>
    from >= 0 && old.resolve(from).parent.inlineContent;
  if (!typedIn || /[\r\n]/.test(changed) || !diffNodes(old, node).every(isInText)) return undefined;
  const shift = (offset: number): number =>
    offset < end ? offset : offset + source.length - block.source.length;
  const typed = { ...typedIn, end: shift(typedIn.end) };
  if (!isFitted(source, typed)) return undefined;
  const inner = block.inner.map((own) => ({ ...own, start: shift(own.start), end: shift(own.end) }));
  return {
    id: typedIn.id,
    before: block.source.slice(typedIn.start, typedIn.end),
    after: source.slice(typed.start, typed.end),
    block: { ...block, source, inner },
  };
}
