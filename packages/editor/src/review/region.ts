import { type Codec, readId } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";
import type { SavedBlock } from "../sync/saved.ts";
import { cutChildren, cutStretch, findChildSources } from "../sync/stretch.ts";

/** The part of the document that a change is drawn on. */
export interface Region {
  /** What to add to a position in the region, to get that in the editor's document. */
  offset: number;
  /** The saved nodes and the editor's that it is made of. */
  inputs: Node[];
  /** Its blocks as they are saved, and as they are in the editor. */
  read(): [saved: readonly SavedBlock[], typed: readonly Node[]];
}

/** How many items or rows on each side of a change are drawn with it. An item's newer parts are among them. */
const context = 5;

const sumSizes = (nodes: readonly Node[]): number => nodes.reduce((sum, { nodeSize }) => sum + nodeSize, 0);

/** The stretch of a long list or table that holds these items or rows. `typed` is the editor's block, at `position`. */
export function findStretchRegion(
  saved: SavedBlock,
  { typed, position }: { typed: Node; position: number },
  ids: readonly unknown[],
  codec: Codec,
): Region | undefined {
  const sources = findChildSources(saved) ?? [];
  const places = ids.map((id) => {
    const { start = -1 } = saved.block.inner?.find((own) => own.id === id) ?? {};
    return sources.findLastIndex((own) => own.start <= start);
  });
  if (places.includes(-1) || sources.length <= 2 * context || !typed.sameMarkup(saved.node)) return undefined;
  const [first, last] = [Math.min(...places) - context, Math.max(...places) + context];
  const findTyped = (at: number): number =>
    typed.children.findIndex((child) => readId(child) === sources[at]?.id);
  const head = first > 0 ? findTyped(first) : 0;
  const end = last < sources.length ? findTyped(last) : typed.childCount - 1;
  if (head < 0 || end < head) return undefined;
  const margins = { head: Math.max(first, 0), tail: Math.max(sources.length - 1 - last, 0) };
  const children = cutChildren(typed, { head, tail: typed.childCount - 1 - end });
  return {
    offset: position + sumSizes(typed.children.slice(0, end + 1)) - sumSizes(children),
    inputs: [...cutChildren(saved.node, margins), ...children],
    read: () => {
      const stretch = cutStretch(saved, sources, margins, codec);
      return [[stretch], [typed.type.create(stretch.node.attrs, children)]];
    },
  };
}
