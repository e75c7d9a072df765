import { Fragment, type Node, Slice } from "prosemirror-model";
import type { Transform } from "prosemirror-transform";
import { align, splitWords, toOffsets } from "../diff/index.ts";
import { pairChildren, sameValue } from "./pair-nodes.ts";

/** New content for a range, or a new value for an attribute of the node at `from`. */
export type NodeChange = { from: number; to: number } & (
  | { content: Fragment }
  | { attribute: string; value: unknown }
);

/** Whether it only renumbers a node, which nobody sees. */
export const isIdChange = (change: NodeChange): boolean => "attribute" in change && change.attribute === "id";

/** Words and inline nodes, each with a key that is equal where text and marks are. */
function splitInline(node: Node): { keys: string[]; size: (index: number) => number } {
  const pieces = node.children.flatMap((child): [key: string, size: number][] => {
    if (child.text === undefined) return [[JSON.stringify(child), child.nodeSize]];
    const marks = JSON.stringify(child.marks);
    return splitWords(child.text).map((word) => [marks + word, word.length]);
  });
  return { keys: pieces.map(([key]) => key), size: (index) => pieces[index]?.[1] ?? 0 };
}

function diffInline(old: Node, next: Node, start: number): NodeChange[] {
  const [before, after] = [splitInline(old), splitInline(next)];
  const sizes = { old: before.size, next: after.size };
  return toOffsets(align(before.keys, after.keys), sizes, { old: start, next: 0 }).map((hunk) => ({
    from: hunk.oldStart,
    to: hunk.oldEnd,
    content: next.content.cut(hunk.newStart, hunk.newEnd),
  }));
}

function diffChildren(old: Node, next: Node, start: number): NodeChange[] {
  const changes: NodeChange[] = [];
  let [position, oldDone, nextDone] = [start, 0, 0];
  [...pairChildren(old, next), old.childCount].forEach((oldIndex, nextIndex) => {
    if (oldIndex < 0) return;
    const from = position;
    for (; oldDone < oldIndex; oldDone++) position += old.child(oldDone).nodeSize;
    const content = Fragment.fromArray(next.children.slice(nextDone, nextIndex));
    if (from < position || content.size > 0) changes.push({ from, to: position, content });
    if (oldIndex === old.childCount) return;
    const child = old.child(oldIndex);
    for (const change of diffNodes(child, next.child(nextIndex), position)) changes.push(change);
    [position, oldDone, nextDone] = [position + child.nodeSize, oldIndex + 1, nextIndex + 1];
  });
  return changes;
}

/** The word-sized changes, in order, that turn `old` into `next`. `position` is that of `old`: -1 for a document. */
export function diffNodes(old: Node, next: Node, position = -1): NodeChange[] {
  if (old === next) return [];
  if (old.type !== next.type)
    return [{ from: position, to: position + old.nodeSize, content: Fragment.from(next) }];
  const changes: NodeChange[] = Object.entries(next.attrs)
    .filter(([attribute, value]) => position >= 0 && !sameValue(value, old.attrs[attribute]))
    .map(([attribute, value]) => ({ from: position, to: position + 1, attribute, value }));
  if (old.content.eq(next.content)) return changes;
  return [...changes, ...(old.inlineContent ? diffInline : diffChildren)(old, next, position + 1)];
}

/** Applies changes that are in order, and whose positions are all in the transform's present document. */
export function applyNodeChanges(transform: Transform, changes: readonly NodeChange[]): void {
  const joined: NodeChange[] = [];
  for (const change of changes) {
    const last = joined.at(-1);
    // As one step, a deletion and the insertion beside it never leave a parent empty.
    if (last && "content" in last && "content" in change && last.to === change.from)
      joined[joined.length - 1] = { ...last, to: change.to, content: last.content.append(change.content) };
    else joined.push(change);
  }
  for (const change of joined.reverse()) {
    if ("content" in change) transform.replace(change.from, change.to, new Slice(change.content, 0, 0));
    else transform.setNodeAttribute(change.from, change.attribute, change.value);
  }
}
