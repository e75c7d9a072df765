// Indenting an item, making a paragraph a list or joining it to the one above takes a node away and keeps its words.
// What someone else has typed in that node belongs where the words are now.

import type { Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import { alignText, type Hunk } from "../diff/index.ts";
import { withId } from "./ids.ts";
import { diffNodes, isIdChange } from "./node-changes.ts";
import { sayTheSame } from "./pair-nodes.ts";
import { isItem, type SplitParts } from "./split-parts.ts";

/** A node of the base that one side no longer has in that shape, and what the other side made of it. */
export interface Orphan {
  old: Node;
  changed: SplitParts;
}

interface Range {
  from: number;
  to: number;
}

/** A node's content as text whose offsets are positions. A paragraph or the like is a line, and all else a NUL. */
function flatten({ children }: Node): string {
  const write = (child: Node): string =>
    child.isLeaf ? "\0" : `\0${flatten(child)}${child.inlineContent ? "\n" : "\0"}`;
  return children.map((child) => child.text ?? write(child)).join("");
}

/** The paragraphs and the like that a node is or holds, each with the position at which its text starts. */
function listTextblocks(node: Node): [textblock: Node, start: number][] {
  if (node.inlineContent) return [[node, 0]];
  const found: [Node, number][] = [];
  node.descendants((child, position) => {
    if (child.inlineContent) found.push([child, position + 1]);
    return !child.inlineContent;
  });
  return found;
}

const occursOnce = (text: string, part: string): boolean =>
  text.includes(part) && text.indexOf(part) === text.lastIndexOf(part);

/** Where `side` has the words that the base has in this range, if a third of their text is left, in one paragraph. */
function followRange(side: Node, hunks: readonly Hunk[], { from, to }: Range): Range | undefined {
  const within = hunks.filter(({ oldStart, oldEnd }) => oldStart < to && oldEnd > from);
  const lost = within.reduce(
    (sum, hunk) => sum + Math.min(hunk.oldEnd, to) - Math.max(hunk.oldStart, from),
    0,
  );
  if (lost * 3 > (to - from) * 2) return undefined;
  /** The new place of a character that no hunk holds. */
  const follow = (offset: number): number => {
    const { oldEnd = 0, newEnd = 0 } = hunks.findLast((hunk) => hunk.oldEnd <= offset) ?? {};
    return offset + newEnd - oldEnd;
  };
  // A hunk at an edge may reach into a neighbour, so its words count only as far as their paragraph goes.
  const head = within.find(({ oldStart }) => oldStart <= from);
  const tail = within.find(({ oldEnd }) => oldEnd >= to);
  const $first = side.resolve(follow(head?.oldEnd ?? from));
  const $last = side.resolve(follow((tail?.oldStart ?? to) - 1) + 1);
  if (!$first.parent.inlineContent || !$first.sameParent($last)) return undefined;
  return {
    from: Math.max(head?.newStart ?? $first.pos, $first.start()),
    to: Math.min(tail?.newEnd ?? $last.pos, $last.end()),
  };
}

/** Each paragraph that was changed, with what it has become. Nothing if more was done than to type and press Enter. */
function listTyped({ old, changed }: Orphan): [before: Node, typed: Node[]][] | undefined {
  // The attributes of the node itself are not among its changes.
  if (!changed.every((part) => sayTheSame(old, part.copy(old.content)))) return undefined;
  const [before = [], typed = []] = [[old], changed].map((nodes) =>
    nodes.flatMap(listTextblocks).map(([textblock]) => textblock),
  );
  const isOneLine = (node: Node): boolean =>
    node.inlineContent || (node.childCount === 1 && node.firstChild?.type.name === "paragraph");
  if (changed.length > 1)
    return [old, ...changed].every(isOneLine) ? before.map((only) => [only, typed]) : undefined;
  if (
    !diffNodes(old, changed[0]).every((own) => isIdChange(own) || old.resolve(own.from).parent.inlineContent)
  )
    return undefined;
  return before.flatMap((own, index) =>
    typed[index]?.content.eq(own.content) === false ? [[own, [typed[index]]]] : [],
  );
}

/** Puts these paragraphs' text in the range, and splits the paragraph or item there as Enter would. */
function putText(transform: Transform, { from, to }: Range, paragraphs: readonly Node[]): void {
  const $from = transform.doc.resolve(from);
  const startsItem = $from.depth > 1 && isItem($from.node(-1)) && $from.index(-1) === 0;
  const after = [...(startsItem ? [$from.node(-1)] : []), $from.parent].map((node) => withId(node));
  transform.delete(from, to);
  for (const [index, { content }] of paragraphs.toReversed().entries()) {
    if (index > 0) transform.split(from, after.length, after);
    transform.insert(from, content);
  }
}

/**
 * Makes the orphans' changes in `side`, for those that changed only text which it still has. `carried` are their old
 * nodes. `merge` is given a paragraph as it was, as `side` has it, and as it was changed.
 */
export function carryTyping(
  base: Node,
  side: Node,
  orphans: readonly Orphan[],
  merge: (old: Node, moved: Node, changed: Node[]) => Node[],
): { node: Node; carried: Node[] } {
  if (orphans.length === 0) return { node: side, carried: [] };
  const [baseText, sideText] = [flatten(base), flatten(side)];
  let hunks: Hunk[] | undefined;
  const starts = new Map(listTextblocks(base));
  /** An alignment does not follow words that were cut and pasted, so the very same text is looked for first. */
  const findWords = (old: Node): Range | undefined => {
    const [text, start] = [flatten(old), starts.get(old)];
    if (old.textContent === "" || start === undefined) return undefined;
    if (!occursOnce(baseText, text) || !occursOnce(sideText, text)) {
      hunks ??= alignText(baseText, sideText);
      return followRange(side, hunks, { from: start, to: start + text.length });
    }
    const from = sideText.indexOf(text);
    return { from, to: from + text.length };
  };
  const changes: [Range, Node[]][] = [];
  const carry = (orphan: Orphan): boolean => {
    const paragraphs = listTyped(orphan);
    if (!paragraphs) return false;
    const merges: [Range, Node, Node[]][] = [];
    for (const [before, typed] of paragraphs) {
      const range = findWords(before);
      const type = range && side.resolve(range.from).parent.type;
      if (!range || !typed.every(({ content }) => type?.validContent(content))) return false;
      if ([...changes, ...merges].some(([{ from, to }]) => from < range.to && range.from < to)) return false;
      merges.push([range, before, typed]);
    }
    for (const [range, before, typed] of merges) {
      const moved = before.copy(side.slice(range.from, range.to).content);
      changes.push([range, merge(before, moved, typed)]);
    }
    return true;
  };
  const carried = orphans.filter(carry).map(({ old }) => old);
  const transform = new Transform(side);
  for (const [range, paragraphs] of changes.sort(([one], [other]) => other.from - one.from))
    putText(transform, range, paragraphs);
  return { node: transform.doc, carried };
}
