import type { Node } from "prosemirror-model";
import { align, type Hunk, sharedEnds } from "../diff/index.ts";
import { readId } from "./ids.ts";
import { schema } from "./schema.ts";

/** In a hunk with more possible pairs than this, nodes pair up in order and not by their text. */
const maxComparisons = 2500;

/** Whether two nodes are equal but for their ids, and for attributes that other extensions add to Markdown's nodes. */
export function sayTheSame(one: Node, other: Node): boolean {
  if (one === other) return true;
  if (one.type !== other.type) return false;
  const names = Object.keys(schema.nodes[one.type.name]?.spec.attrs ?? one.attrs);
  if (names.some((name) => name !== "id" && !sameValue(one.attrs[name], other.attrs[name]))) return false;
  if (one.inlineContent) return one.content.eq(other.content);
  return (
    one.childCount === other.childCount &&
    one.children.every((child, index) => sayTheSame(child, other.child(index)))
  );
}

export const sameValue = (one: unknown, other: unknown): boolean =>
  one === other || JSON.stringify(one) === JSON.stringify(other);

/** How likely it is that one node became the other. A command such as "make this a list" changes the type. */
function rateLikeness(old: Node, next: Node): number {
  const { head, tail } = sharedEnds(old.textContent, next.textContent);
  return head + tail + (old.type === next.type ? 1 : 0);
}

/** Gives each node of a hunk's shorter side the likest that is left on the other. Nodes with nothing in common stay single. */
function pairAlike(old: readonly [number, Node][], next: readonly [number, Node][], pairs: number[]): void {
  const isOldShorter = old.length <= next.length;
  const [few, many] = isOldShorter ? [old, next] : [next, old];
  const compares = old.length * next.length <= maxComparisons;
  let first = 0;
  few.forEach(([index, node], done) => {
    const candidates = many.slice(first, compares ? many.length - few.length + done + 1 : first + 1);
    const ratings = candidates.map(([, other]) => rateLikeness(node, other));
    const best = ratings.indexOf(Math.max(...ratings));
    const [otherIndex] = candidates[best] ?? [];
    if (otherIndex === undefined || ratings[best] === 0) return;
    pairs[isOldShorter ? otherIndex : index] = isOldShorter ? index : otherIndex;
    first += best + 1;
  });
}

/**
 * For each of `next`, the index of the node of `old` that it was, or -1. Pairs keep their order, so a node that has
 * moved has none. A node is known by its id, else by its text, else by its place.
 */
export function pairNodes(old: readonly Node[], next: readonly Node[]): number[] {
  // After typing, nearly all are the very same objects.
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const pairs = pairByKeys(old.slice(head, old.length - tail), next.slice(head, next.length - tail));
  return next.map((_, index) => {
    const found = pairs[index - head];
    if (found !== undefined) return found < 0 ? -1 : found + head;
    return index < head ? index : index + old.length - next.length;
  });
}

function pairByKeys(old: readonly Node[], next: readonly Node[]): number[] {
  const oldIds = new Set(old.map(readId));
  const shared = new Set(next.map(readId).filter((id) => id !== undefined && oldIds.has(id)));
  const toKey = (node: Node): string | number =>
    shared.has(readId(node)) ? node.attrs.id : `${node.type.name} ${node.textContent}`;
  const unclaimed = (nodes: readonly Node[], start: number, end: number): [number, Node][] =>
    nodes.slice(start, end).flatMap((node, at) => (shared.has(readId(node)) ? [] : [[start + at, node]]));
  const last: Hunk = { oldStart: old.length, oldEnd: old.length, newStart: next.length, newEnd: next.length };
  const pairs: number[] = [];
  for (const { oldStart, oldEnd, newStart, newEnd } of [...align(old.map(toKey), next.map(toKey)), last]) {
    while (pairs.length < newEnd)
      pairs.push(pairs.length < newStart ? pairs.length + oldStart - newStart : -1);
    pairAlike(unclaimed(old, oldStart, oldEnd), unclaimed(next, newStart, newEnd), pairs);
  }
  return pairs;
}

/** `pairNodes` for the children of two nodes. The cells of two rows of one length pair up by their columns. */
export function pairChildren(old: Node, next: Node): number[] {
  return old.type.name === "tableRow" && old.childCount === next.childCount
    ? next.children.map((_, index) => index)
    : pairNodes(old.children, next.children);
}
