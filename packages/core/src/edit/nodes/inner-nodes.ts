import type { Block, InnerNode } from "../../markdown/block.ts";
import { lineBreak, lineStart } from "../../markdown/whitespace.ts";

/** A list item or table row, with its place among the others. */
export interface LinkedInnerNode extends InnerNode {
  /** Its index in the block's `inner`. */
  position: number;
  parent: LinkedInnerNode | undefined;
  /** Its neighbours in the same list or table. */
  previous: LinkedInnerNode | undefined;
  next: LinkedInnerNode | undefined;
}

interface InnerNodeTree {
  list: LinkedInnerNode[];
  byId: Map<number, LinkedInnerNode>;
}

export const isRow = (node: { type: string }): boolean => node.type === "tableRow";
export const isList = (node: { type: string }): boolean => node.type.endsWith("List");
export const isHeaderRow = (innerNode: LinkedInnerNode): boolean =>
  isRow(innerNode) && innerNode.previous === undefined;

/** The bullet of the item at `start`, or the punctuation after its number. Items of one list share it. */
export function delimiterAt(source: string, start: number): string {
  let at = start;
  while (source.charCodeAt(at) >= 48 && source.charCodeAt(at) <= 57) at++;
  return source.charAt(at);
}

/** The indentation and quote marks that put a new line at the depth of the node. */
export function linePrefix(source: string, node: InnerNode): string {
  return source.slice(lineStart(source, node.start), node.start).replace(/[^\s>]/g, " ");
}

function areNeighbours(source: string, first: LinkedInnerNode, second: InnerNode): boolean {
  if (isRow(first) !== isRow(second)) return false;
  const between = source.slice(first.end, second.start);
  if (isRow(first)) return between.split(lineBreak).length === (isHeaderRow(first) ? 3 : 2);
  if (delimiterAt(source, first.start) !== delimiterAt(source, second.start)) return false;
  if (between === "\n") return true;
  const quotes = (node: InnerNode): number => linePrefix(source, node).split(">").length;
  return /^[\s>]*$/.test(between) && quotes(first) === quotes(second);
}

const cache = new WeakMap<Block, InnerNodeTree>();

/** A block's items and rows, linked up. Worked out once for each block. */
export function linkInnerNodes(block: Block): InnerNodeTree {
  let innerNodes = cache.get(block);
  if (innerNodes) return innerNodes;
  innerNodes = { list: [], byId: new Map() };
  for (const node of block.inner ?? []) {
    let parent = innerNodes.list.at(-1);
    let previous: LinkedInnerNode | undefined;
    for (; parent && parent.end <= node.start; parent = parent.parent) previous = parent;
    if (previous && !areNeighbours(block.source, previous, node)) previous = undefined;
    const { id, type, start, end } = node;
    const innerNode = {
      id,
      type,
      start,
      end,
      position: innerNodes.list.length,
      parent,
      previous,
      next: undefined,
    };
    if (previous) previous.next = innerNode;
    innerNodes.list.push(innerNode);
    innerNodes.byId.set(id, innerNode);
  }
  cache.set(block, innerNodes);
  return innerNodes;
}

/** The items and rows within an inner node, in document order. */
export function listDescendants(block: Block, innerNode: LinkedInnerNode): LinkedInnerNode[] {
  const { list } = linkInnerNodes(block);
  let end = innerNode.position + 1;
  while ((list[end]?.start ?? innerNode.end) < innerNode.end) end++;
  return list.slice(innerNode.position + 1, end);
}

/** The smallest item or row that holds the range. */
export function findInnerNodeAround(block: Block, start: number, end: number): LinkedInnerNode | undefined {
  if (!block.inner) return undefined;
  const { list } = linkInnerNodes(block);
  let innerNode = list[lastAtOrBefore(list, start)];
  while (innerNode && innerNode.end < end) innerNode = innerNode.parent;
  return innerNode;
}

/** The index of the last of the ascending `ranges` that starts at or before `offset`, or -1. */
export function lastAtOrBefore(ranges: readonly { start: number }[], offset: number): number {
  let low = 0;
  for (let high = ranges.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((ranges[middle] as { start: number }).start <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
