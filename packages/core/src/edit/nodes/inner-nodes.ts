import type { Block, InnerNode } from "../../markdown/block.ts";
import { lineBreak, lineStart } from "../../markdown/whitespace.ts";

/** A list item or table row, with its place among the others. */
export interface LinkedInnerNode extends Readonly<InnerNode> {
  /** Its index in the block's `inner`. */
  readonly position: number;
  readonly parent: LinkedInnerNode | undefined;
  /** Its neighbours in the same list or table. */
  readonly previous: LinkedInnerNode | undefined;
  readonly next: LinkedInnerNode | undefined;
}

export const isRow = (node: { type: string }): boolean => node.type === "tableRow";
export const isList = (node: { type: string }): boolean => node.type.endsWith("List");
export const isSameKind = (one: { type: string }, other: { type: string }): boolean =>
  one.type === other.type || (isList(one) && isList(other));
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

function areNeighbours(source: string, first: InnerNode, second: InnerNode): boolean {
  if (isRow(first) !== isRow(second)) return false;
  const between = source.slice(first.end, second.start);
  if (isRow(first)) {
    // Only a delimiter row may lie between two rows of one table.
    const lines = between.split(lineBreak);
    return lines.length === 2 || (lines.length === 3 && /^[\s>|:-]*-[\s|:-]*$/.test(lines[1] ?? ""));
  }
  if (delimiterAt(source, first.start) !== delimiterAt(source, second.start)) return false;
  if (between === "\n") return true;
  const quotes = (node: InnerNode): number => linePrefix(source, node).split(">").length;
  return /^[\s>]*$/.test(between) && quotes(first) === quotes(second);
}

/** A block's inner nodes. Each is linked to its neighbours only when they are asked for, since a list may be very long. */
class InnerTree {
  readonly source: string;
  readonly nodes: readonly InnerNode[];
  /** By position: the position of the parent, or -1. */
  readonly parents: Int32Array;
  readonly #linked = new Map<number, LinkedInnerNode>();
  #positions: Map<number, number> | undefined;

  constructor({ source, inner = [] }: Block) {
    this.source = source;
    this.nodes = inner;
    this.parents = new Int32Array(inner.length);
    for (let position = 0; position < inner.length; position++) {
      let parent = position - 1;
      while (parent >= 0 && (inner[parent] as InnerNode).end <= (inner[position] as InnerNode).start)
        parent = this.parents[parent] as number;
      this.parents[position] = parent;
    }
  }

  at(position: number): LinkedInnerNode | undefined {
    const node = this.nodes[position];
    if (node && !this.#linked.has(position)) this.#linked.set(position, new TreeNode(this, node, position));
    return this.#linked.get(position);
  }

  byId(id: number): LinkedInnerNode | undefined {
    // A scan is far quicker than building the map, which only a large batch repays.
    if (this.#linked.size < 32) return this.at(this.nodes.findIndex((node) => node.id === id));
    this.#positions ??= new Map(this.nodes.map((node, position) => [node.id, position]));
    return this.at(this.#positions.get(id) ?? -1);
  }
}

class TreeNode implements LinkedInnerNode {
  readonly id: number;
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly position: number;
  readonly #tree: InnerTree;

  constructor(tree: InnerTree, { id, type, start, end }: InnerNode, position: number) {
    [this.id, this.type, this.start, this.end] = [id, type, start, end];
    this.position = position;
    this.#tree = tree;
  }

  get parent(): LinkedInnerNode | undefined {
    return this.#tree.at(this.#tree.parents[this.position] as number);
  }

  get previous(): LinkedInnerNode | undefined {
    const { parents, source, nodes } = this.#tree;
    const parent = parents[this.position] as number;
    let position = this.position - 1;
    while (position > parent && parents[position] !== parent) position = parents[position] as number;
    return position > parent && areNeighbours(source, nodes[position] as InnerNode, this)
      ? this.#tree.at(position)
      : undefined;
  }

  get next(): LinkedInnerNode | undefined {
    const following = this.#tree.at(lastAtOrBefore(this.#tree.nodes, this.end - 1) + 1);
    return following?.previous === this ? following : undefined;
  }
}

const trees = new WeakMap<Block, InnerTree>();

function getTree(block: Block): InnerTree {
  const tree = trees.get(block) ?? new InnerTree(block);
  trees.set(block, tree);
  return tree;
}

export const findInnerNodeById = (block: Block, id: number): LinkedInnerNode | undefined =>
  getTree(block).byId(id);

/** The block's first item or row, or with -1 its last. */
export function findInnerNodeAt(block: Block, position: 0 | -1): LinkedInnerNode | undefined {
  return getTree(block).at(position < 0 ? (block.inner?.length ?? 0) - 1 : position);
}

/** The items and rows within an inner node, in document order. */
export function listDescendants({ inner = [] }: Block, { position, end }: LinkedInnerNode): InnerNode[] {
  return inner.slice(position + 1, lastAtOrBefore(inner, end - 1) + 1);
}

/** The items or rows that lie within no other. */
export function listOutermost({ inner = [] }: Pick<Block, "inner">): InnerNode[] {
  let end = 0;
  return inner.filter((node) => {
    const isOutermost = node.start >= end;
    if (isOutermost) end = node.end;
    return isOutermost;
  });
}

/** The smallest item or row that holds the range. */
export function findInnerNodeAround(block: Block, start: number, end: number): LinkedInnerNode | undefined {
  if (!block.inner) return undefined;
  let node = getTree(block).at(lastAtOrBefore(block.inner, start));
  while (node && node.end < end) node = node.parent;
  return node;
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
