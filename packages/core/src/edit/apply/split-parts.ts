// Enter splits a paragraph or an item, and leaves its id on the first part. A change to the node follows its words.

import { mergeText, splitWords } from "../../diff/index.ts";
import type { StoredChange } from "../change.ts";
import { locateBlock, type NodeLocation, textAt } from "../nodes/locate.ts";
import type { BlockReader } from "../types.ts";

/** How many new nodes after a node are looked at. */
const maxSplitParts = 4;

/** No stored text has a NUL. */
const partBreak = "\0";

function findNextSibling(reader: BlockReader, place: NodeLocation): NodeLocation | undefined {
  const { index, innerNode } = place;
  if (innerNode) return innerNode.next && { ...place, id: innerNode.next.id, innerNode: innerNode.next };
  return index + 1 < reader.length ? locateBlock(reader, index + 1) : undefined;
}

const listWords = (text: string): string[] =>
  splitWords(text.replace(/^(?:\d+[.)]|[-+*])\s+(?:\[[xX]\])?/, "")).filter((piece) =>
    /[\p{L}\p{N}]/u.test(piece),
  );

/**
 * Whether the parts were cut from `before`: its words run on across each break, or the last part is just its end. A new
 * node that only happens to have one of its words is someone's own text.
 */
function areCutFrom(before: string, parts: readonly NodeLocation[]): boolean {
  const old = listWords(before).join("");
  const words = parts.map((part) => listWords(textAt(part))).filter((list) => list.length > 0);
  return (
    old.endsWith(words.at(-1)?.join("") ?? "") ||
    words.slice(1).every(([first], index) => old.includes(`${words[index]?.at(-1)}${first}`))
  );
}

/** The node, and the new ones after it up to that which now has the last word of `before`. Nothing if it was not split. */
function findParts(
  reader: BlockReader,
  place: NodeLocation,
  { before, nextId }: StoredChange,
): NodeLocation[] {
  const word = listWords(before.slice(-100)).at(-1);
  if (word === undefined || nextId === undefined) return [];
  const count = (text: string): number => text.split(word).length - 1;
  const parts = [place];
  for (let missing = count(before) - count(textAt(place)); missing > 0; ) {
    const next = findNextSibling(reader, parts.at(-1) as NodeLocation);
    if (!next || next.id < nextId || parts.length > maxSplitParts) return [];
    parts.push(next);
    missing -= count(textAt(next));
  }
  return parts.length > 1 && areCutFrom(before, parts) ? parts : [];
}

/** An update of a node that has been split since, as an update of each part that it changes. Nothing if it is no such one. */
export function followSplit(reader: BlockReader, place: NodeLocation, change: StoredChange): StoredChange[] {
  const parts = findParts(reader, place, change);
  if (parts.length === 0) return [];
  const { text, conflicts } = mergeText(change.before, change.after, parts.map(textAt).join(partBreak));
  const texts = text.split(partBreak);
  if (conflicts.length > 0 || texts.length !== parts.length) return [];
  return parts
    .map((part, index) => ({
      ...change,
      nodeId: part.id,
      before: textAt(part),
      after: texts[index] as string,
    }))
    .filter(({ before, after }) => before !== after);
}
