import { Fragment, type Node, Slice } from "prosemirror-model";
import type { Transaction } from "prosemirror-state";
import { counterparts, differences, offsetsOf, wordsOf } from "./align.ts";

/** New content for a range, or a new value for an attribute of the node at `from`. */
export type NodeChange = {
  from: number;
  to: number;
  /** The position of the paragraph or the like whose text this changes. */
  textblock?: number;
} & ({ content: Fragment } | { attribute: string; value: unknown });

function inlineChanges(a: Node, b: Node, position: number): NodeChange[] {
  const piecesOf = (node: Node): { key: string; size: number }[] =>
    node.children.flatMap((child) => {
      if (child.text === undefined) return [{ key: JSON.stringify(child), size: child.nodeSize }];
      const marks = JSON.stringify(child.marks);
      return wordsOf(child.text).map((word) => ({ key: marks + word, size: word.length }));
    });
  const [piecesA, piecesB] = [piecesOf(a), piecesOf(b)];
  const atA = offsetsOf(
    piecesA.map(({ size }) => size),
    position + 1,
  );
  const atB = offsetsOf(piecesB.map(({ size }) => size));
  return differences(piecesA, piecesB, (x, y) => x.key === y.key).map(({ fromA, toA, fromB, toB }) => ({
    from: atA(fromA),
    to: atA(toA),
    content: b.content.cut(atB(fromB), atB(toB)),
    textblock: position,
  }));
}

/** The small changes that turn `a`, which is at `position`, into `b`. */
export function nodeChanges(a: Node, b: Node, position = 0): NodeChange[] {
  if (a.eq(b)) return [];
  if (a.type !== b.type) return [{ from: position, to: position + a.nodeSize, content: Fragment.from(b) }];
  const changes: NodeChange[] = Object.entries(b.attrs)
    .filter(([attribute, value]) => JSON.stringify(value) !== JSON.stringify(a.attrs[attribute]))
    .map(([attribute, value]) => ({ from: position, to: position + 1, attribute, value }));
  if (a.content.eq(b.content)) return changes;
  if (a.inlineContent) return [...changes, ...inlineChanges(a, b, position)];
  const alike = (x: Node, y: Node): boolean => x.type === y.type;
  const same = (x: Node, y: Node): boolean =>
    alike(x, y) && (x.attrs.id && y.attrs.id && x.attrs.id === y.attrs.id ? true : x.content.eq(y.content));
  const at = offsetsOf(
    a.children.map(({ nodeSize }) => nodeSize),
    position + 1,
  );
  let [nextA, nextB] = [0, 0];
  [...counterparts(a.children, b.children, same, alike), a.childCount].forEach((indexA, indexB) => {
    if (indexA === undefined) return;
    if (indexA > nextA || indexB > nextB) {
      changes.push({
        from: at(nextA),
        to: at(indexA),
        content: Fragment.fromArray(b.children.slice(nextB, indexB)),
      });
    }
    if (indexA < a.childCount)
      for (const change of nodeChanges(a.child(indexA), b.child(indexB), at(indexA))) changes.push(change);
    [nextA, nextB] = [indexA + 1, indexB + 1];
  });
  return changes;
}

const isId = (change: NodeChange): boolean => "attribute" in change && change.attribute === "id";

function areEqual(a: NodeChange, b: NodeChange): boolean {
  if (a.from !== b.from || a.to !== b.to) return false;
  if ("content" in a) return "content" in b && a.content.eq(b.content);
  return "attribute" in b && a.attribute === b.attribute && a.value === b.value;
}

/** Changes to text collide even where they only touch: `Room 9` and `, 10:00` were not written for each other. */
function collide(a: NodeChange, b: NodeChange): boolean {
  if ("attribute" in a && "attribute" in b)
    return a.from === b.from && a.attribute === b.attribute && !isId(a);
  if (a.textblock !== undefined && a.textblock === b.textblock) return a.from <= b.to && b.from <= a.to;
  return a.from < b.to && b.from < a.to;
}

/**
 * `theirs`, moved to where they apply after `mine`; both are changes to the same node. Those that collide with one
 * of mine are left out, and so are the others in the same paragraph.
 */
export function rebase(
  theirs: readonly NodeChange[],
  mine: readonly NodeChange[],
): { changes: NodeChange[]; conflict: boolean } {
  const own = mine.filter((change) => !isId(change));
  const news = theirs.filter((change) => !own.some((other) => areEqual(change, other)));
  const colliding = new Set(news.filter((change) => own.some((other) => collide(change, other))));
  const spoiled = new Set([...colliding].flatMap(({ textblock }) => textblock ?? []));
  const changes = news
    .filter((change) => !colliding.has(change) && !spoiled.has(change.textblock ?? -1))
    .map((change) => {
      let shift = 0;
      for (const other of own)
        if ("content" in other && other.to <= change.from)
          shift += other.content.size - (other.to - other.from);
      return { ...change, from: change.from + shift, to: change.to + shift };
    });
  return { changes, conflict: [...colliding].some((change) => !isId(change)) };
}

/** Applies changes whose positions are all in the transaction's present document. */
export function applyChanges(tr: Transaction, changes: readonly NodeChange[]): void {
  const joined: NodeChange[] = [];
  for (const change of changes.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    const last = joined.at(-1);
    // As one step, a deletion and the insertion beside it never leave a parent empty.
    if (last && "content" in last && "content" in change && last.to === change.from) {
      joined[joined.length - 1] = { ...last, to: change.to, content: last.content.append(change.content) };
    } else joined.push(change);
  }
  for (const change of joined.reverse()) {
    if ("content" in change) tr.replace(change.from, change.to, new Slice(change.content, 0, 0));
    else tr.setNodeAttribute(change.from, change.attribute, change.value);
  }
}
