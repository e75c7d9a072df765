// The Markdown for a node that the person has changed. A list or a table may be very long, so the work, and the edit
// that is sent, take in only the items or rows near the change.

import type { Block } from "@agent-docs/core";
import {
  type Codec,
  diffNodes,
  keepSource,
  listMarkers,
  sharedEnds,
  withLineFeeds,
} from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { isSourceNode, type SavedBlock } from "./saved.ts";

/** How many items or rows on each side of a change show the author's style. */
const margin = 50;

const readMarker = (block: Block | undefined): string | undefined =>
  block?.type.endsWith("List") ? /[-*+.)]/.exec(block.source)?.[0] : undefined;

/** The children that may differ, with their margins: all but the first `head` and the last `tail`. */
function findChanged(old: Node, node: Node): { head: number; tail: number } {
  const most = Math.min(old.childCount, node.childCount);
  let [head, tail] = [0, 0];
  while (head < most && old.child(head).eq(node.child(head))) head++;
  const renumbers = node.type.name === "orderedList" && old.childCount !== node.childCount;
  const fromEnd = (parent: Node): Node => parent.child(parent.childCount - 1 - tail);
  while (!renumbers && head + tail < most && fromEnd(old).eq(fromEnd(node))) tail++;
  return { head: Math.max(head - margin, 0), tail: Math.max(tail - margin, 0) };
}

/** Writes the changed stretch of a long list or table as if it were one of its own. Nothing if that will not do. */
function writeStretch(node: Node, { block, node: old }: SavedBlock, codec: Codec): string | undefined {
  const isTable = node.type.name === "table";
  if (!old.sameMarkup(node) || !(isTable || listMarkers(node).length > 0)) return undefined;
  const { source, inner = [] } = block;
  const { head, tail } = findChanged(old, node);
  // These are the outermost, unless those are indented.
  const lines = inner.filter(({ start }) => start === 0 || /[\r\n]/.test(source.charAt(start - 1)));
  if (head + tail === 0 || lines.length !== old.childCount) return undefined;
  const [start, end] = [lines[head]?.start, lines.at(-1 - tail)?.end];
  const header = isTable && head > 0 ? withLineFeeds(source.slice(0, lines[1]?.start)) : "";
  const stretch = { ...block, source: header + source.slice(start, end), inner: undefined };
  const { attrs } = codec.parse(stretch);
  const cut = ({ type, children }: Node): Node =>
    type.create(attrs, [
      ...children.slice(0, header ? 1 : 0),
      ...children.slice(head, children.length - tail),
    ]);
  const text = writeSource(cut(node), { block: stretch, node: cut(old) }, codec);
  if (!text.startsWith(header)) return undefined;
  return withLineFeeds(source.slice(0, start) + text.slice(header.length) + source.slice(end));
}

/** The node's Markdown, in the bytes of `earlier` as far as they can stay. */
export function writeSource(
  node: Node,
  earlier: SavedBlock | undefined,
  codec: Codec,
  neighbours: (Block | undefined)[] = [],
): string {
  const stretched = earlier?.block.inner && writeStretch(node, earlier, codec);
  if (stretched) return stretched;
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
  // An edit of a row would give it the opening pipe that its author left out.
  if (typedIn.type === "tableRow" && block.source[typedIn.start] !== "|") return undefined;
  const shift = (offset: number): number =>
    offset < end ? offset : offset + source.length - block.source.length;
  const inner = block.inner.map((own) => ({ ...own, start: shift(own.start), end: shift(own.end) }));
  return {
    id: typedIn.id,
    before: block.source.slice(typedIn.start, typedIn.end),
    after: source.slice(typedIn.start, shift(typedIn.end)),
    block: { ...block, source, inner },
  };
}
