// A list or a table may be very long. Work on a few of its items or rows is done on a stretch: those alone, as a list
// of their own, or as a table under the same header.

import type { InnerNode } from "@agent-docs/core";
import type { Codec } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import { isInner } from "../ids.ts";
import type { SavedBlock } from "./saved.ts";

/** How many children a stretch leaves out at the start, and how many at the end. */
export interface Margins {
  head: number;
  tail: number;
}

export const hasInnerChildren = ({ firstChild }: Node): boolean => firstChild !== null && isInner(firstChild);

/** Where the source has each child of a list or a table. Nothing for another block, or if they are indented. */
export function findChildSources({
  block: { source, inner = [] },
  node,
}: SavedBlock): InnerNode[] | undefined {
  const found = inner.filter(({ start }) => start === 0 || source[start - 1] === "\n");
  return hasInnerChildren(node) && found.length === node.childCount ? found : undefined;
}

/** A table's header is part of every stretch. */
export const cutChildren = ({ type, children }: Node, { head, tail }: Margins): Node[] => [
  ...children.slice(0, type.name === "table" ? Math.min(head, 1) : 0),
  ...children.slice(head, children.length - tail),
];

export interface Stretch extends SavedBlock {
  /** The source that is left out at each end, and the header that stands in for the first. */
  before: string;
  after: string;
  header: string;
}

/** `sources` is what `findChildSources` gave. */
export function cutStretch(
  { block, node }: SavedBlock,
  sources: readonly InnerNode[],
  margins: Margins,
  codec: Codec,
): Stretch {
  const { source, inner = [] } = block;
  const [start = 0, end = 0] = [sources[margins.head]?.start, sources.at(-1 - margins.tail)?.end];
  const header = node.type.name === "table" && start > 0 ? source.slice(0, sources[1]?.start) : "";
  const shift = header.length - start;
  const within = inner
    .filter((own) => own.start >= start && own.end <= end)
    .map((own) => ({ ...own, start: own.start + shift, end: own.end + shift }));
  const cut = {
    ...block,
    source: header + source.slice(start, end),
    inner: [...inner.slice(0, header ? 1 : 0), ...within],
  };
  return {
    block: cut,
    // Its first number, and whether it is tight, are those of its own source.
    node: node.type.create(codec.parse(cut).attrs, cutChildren(node, margins)),
    before: source.slice(0, start),
    after: source.slice(end),
    header,
  };
}
