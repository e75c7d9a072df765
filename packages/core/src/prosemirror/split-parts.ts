// Enter splits a paragraph or a list item into parts. A merge takes them as one node, or else it would see words
// deleted here and others added there, and keep both beside what someone else has typed.

import { Fragment, type Node } from "prosemirror-model";
import { splitWords } from "../diff/index.ts";

/** A node, or the nodes that it has been split into. */
export type SplitParts = [Node, ...Node[]];

export const isItem = ({ type }: Node): boolean => type.name === "listItem" || type.name === "taskItem";

/** An item with no content. Among the children of joined items, it says where the next one starts. */
export const isItemStart = (node: Node): boolean => isItem(node) && node.childCount === 0;

const readText = (node: Node): string => node.textBetween(0, node.content.size, " ");

/** How many of the new nodes on one side of `kept`, nearest first, are parts of `old`: up to the one with its outermost word. */
export function countParts(old: Node, kept: Node, beside: readonly Node[], side: "before" | "after"): number {
  if (beside.length === 0 || !(old.inlineContent || isItem(old))) return 0;
  const text = readText(old);
  const edge = side === "before" ? splitWords(text.slice(0, 100)) : splitWords(text.slice(-100)).reverse();
  const word = edge.find((piece) => /[\p{L}\p{N}]/u.test(piece));
  const count = (node: Node): number => (word ? readText(node).split(word).length - 1 : 0);
  if (count(kept) >= count(old)) return 0;
  for (const [index, node] of beside.entries()) {
    if (!(old.inlineContent ? node.inlineContent || isItemStart(node) : isItem(node))) break;
    if (count(node) > 0) return index + 1;
  }
  return 0;
}

/** The first item, with the children of them all. */
export function joinParts([first, ...rest]: SplitParts): Node {
  const added = rest.flatMap((item) => [item.copy(), ...item.children]);
  return first.copy(first.content.append(Fragment.fromArray(added)));
}

/** Undoes `joinParts`. `first` gives the first its type and attributes. */
export function restoreParts(first: Node, children: readonly Node[]): Node[] {
  const items = [{ item: first, nodes: [] as Node[] }];
  for (const child of children) {
    if (isItemStart(child)) items.push({ item: child, nodes: [] });
    else items.at(-1)?.nodes.push(child);
  }
  return items.map(({ item, nodes }) => item.copy(Fragment.fromArray(nodes)));
}
