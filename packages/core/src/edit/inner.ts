import type { Block, InnerNode } from "../markdown/block.ts";
import { lineBreak, lineStart } from "./whitespace.ts";

/** A list item or table row, with its place among the others. */
export interface Member extends InnerNode {
  /** Its index in the block's `inner`. */
  position: number;
  parent: Member | undefined;
  /** Its neighbours in the same list or table. */
  previous: Member | undefined;
  next: Member | undefined;
}

interface Members {
  list: Member[];
  byId: Map<number, Member>;
}

export const isRow = (node: { type: string }): boolean => node.type === "tableRow";
export const isList = (node: { type: string }): boolean => node.type.endsWith("List");
export const isHeaderRow = (member: Member): boolean => isRow(member) && member.previous === undefined;

/** The bullet of the item at `start`, or the punctuation after its number. Items of one list share it. */
export function delimiterAt(source: string, start: number): string {
  let at = start;
  while (source.charCodeAt(at) >= 48 && source.charCodeAt(at) <= 57) at++;
  return source.charAt(at);
}

/** The indentation and quote marks that put a new line at the depth of the node. */
export function prefixOf(source: string, node: InnerNode): string {
  return source.slice(lineStart(source, node.start), node.start).replace(/[^\s>]/g, " ");
}

function areNeighbours(source: string, first: Member, second: InnerNode): boolean {
  if (isRow(first) !== isRow(second)) return false;
  const between = source.slice(first.end, second.start);
  if (isRow(first)) return between.split(lineBreak).length === (isHeaderRow(first) ? 3 : 2);
  if (delimiterAt(source, first.start) !== delimiterAt(source, second.start)) return false;
  if (between === "\n") return true;
  const quotes = (node: InnerNode): number => prefixOf(source, node).split(">").length;
  return /^[\s>]*$/.test(between) && quotes(first) === quotes(second);
}

const cache = new WeakMap<Block, Members>();

/** A block's items and rows, linked up. Worked out once for each block. */
export function membersOf(block: Block): Members {
  let members = cache.get(block);
  if (members) return members;
  members = { list: [], byId: new Map() };
  for (const node of block.inner ?? []) {
    let parent = members.list.at(-1);
    let previous: Member | undefined;
    for (; parent && parent.end <= node.start; parent = parent.parent) previous = parent;
    if (previous && !areNeighbours(block.source, previous, node)) previous = undefined;
    const { id, type, start, end } = node;
    const member = { id, type, start, end, position: members.list.length, parent, previous, next: undefined };
    if (previous) previous.next = member;
    members.list.push(member);
    members.byId.set(id, member);
  }
  cache.set(block, members);
  return members;
}

/** The items and rows within a member, in document order. */
export function descendantsOf(block: Block, member: Member): Member[] {
  const { list } = membersOf(block);
  let end = member.position + 1;
  while ((list[end]?.start ?? member.end) < member.end) end++;
  return list.slice(member.position + 1, end);
}

/** The smallest item or row that holds the range. */
export function memberAround(block: Block, start: number, end: number): Member | undefined {
  if (!block.inner) return undefined;
  const { list } = membersOf(block);
  let member = list[lastAtOrBefore(list, start)];
  while (member && member.end < end) member = member.parent;
  return member;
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
