import type { Attrs, Node } from "prosemirror-model";
import { align } from "../diff/index.ts";
import { carryTyping, type Orphan } from "./carry-typing.ts";
import { readId } from "./ids.ts";
import { mergeInline } from "./merge-inline.ts";
import { pairChildren, sameValue, sayTheSame } from "./pair-nodes.ts";
import { countParts, isItemStart, joinParts, restoreParts, type SplitParts } from "./split-parts.ts";

export type MergeSide = "mine" | "theirs";

export interface NodeMerge {
  node: Node;
  /** Places where both sides changed the same words, or the same attribute, each in its own way. */
  conflicts: number;
}

/** What one side made of the base's children. */
interface Children {
  /** By index in the base: the child that is still in its place. */
  inPlace: (SplitParts | undefined)[];
  /** By index in the base: the child that this side has put elsewhere. */
  moved: ([Node] | undefined)[];
  /** By index in the base: the children, new or moved, that come after that one. -1 is the start. */
  added: Map<number, Node[]>;
}

function sortChildren(base: Node, side: Node, indexById: ReadonlyMap<unknown, number>): Children {
  const children: Children = { inPlace: [], moved: [], added: new Map() };
  const untilMoved = (nodes: Node[]): Node[] => {
    const end = nodes.findIndex((node) => indexById.has(readId(node)));
    return end < 0 ? nodes : nodes.slice(0, end);
  };
  let previous = -1;
  pairChildren(base, side).forEach((index, at) => {
    const child = side.child(at);
    if (index >= 0) {
      const added = children.added.get(previous) ?? [];
      const count = countParts(base.child(index), child, untilMoved(added.toReversed()), "before");
      children.inPlace[index] = [child];
      children.inPlace[index].unshift(...added.splice(added.length - count));
      previous = index;
      return;
    }
    const origin = indexById.get(readId(child));
    if (origin !== undefined) children.moved[origin] = [child];
    if (!children.added.has(previous)) children.added.set(previous, []);
    children.added.get(previous)?.push(child);
  });
  for (const [index, added] of children.added) {
    const parts = children.inPlace[index];
    parts?.push(
      ...added.splice(0, countParts(base.child(index), parts.at(-1) as Node, untilMoved(added), "after")),
    );
  }
  return children;
}

/** Both sides' new children at one place: theirs, then mine. One that both have added comes once. */
function joinAdded(mine: readonly Node[], theirs: readonly Node[]): Node[] {
  const joined: Node[] = [];
  let done = 0;
  for (const { oldEnd, newStart, newEnd } of align(theirs, mine, sayTheSame)) {
    for (const node of theirs.slice(done, oldEnd).concat(mine.slice(newStart, newEnd))) joined.push(node);
    done = oldEnd;
  }
  return joined.concat(theirs.slice(done));
}

class Merger {
  conflicts = 0;
  /** By the side that no longer has them. */
  readonly orphans: Record<MergeSide, Orphan[]> = { mine: [], theirs: [] };
  readonly #side: MergeSide;
  /** Nodes of the base whose changes are already where their words have gone, each with the side that has them. */
  readonly #carried = new Map<Node, MergeSide>();

  constructor(side: MergeSide) {
    this.#side = side;
  }

  /** The side `into`, with the typing of the orphans that it has the words of. Nothing if there is none. */
  carry(base: Node, side: Node, into: MergeSide, orphans: readonly Orphan[]): Node | undefined {
    const { node, carried } = carryTyping(base, side, orphans, (old, moved, changed) => {
      const [mine, theirs] = into === "mine" ? [[moved], changed] : [changed, [moved]];
      return mergeInline(old, mine, theirs, () => this.#choose());
    });
    for (const old of carried) this.#carried.set(old, into);
    return carried.length > 0 ? node : undefined;
  }

  /** One node, unless a side has split it. */
  merge(base: Node, myParts: SplitParts, theirParts: SplitParts): Node[] {
    const carriedInto = this.#carried.get(base);
    if (carriedInto) return carriedInto === "mine" ? myParts : theirParts;
    const [[mine, ...myRest], [theirs, ...theirRest]] = [myParts, theirParts];
    if (theirs.eq(base)) return [...myParts, ...theirRest];
    if (mine.eq(base) || mine.eq(theirs)) return [theirs, ...joinAdded(myRest, theirRest)];
    const restructured = mine.type === base.type ? "theirs" : "mine";
    const [{ type }, changed] = restructured === "mine" ? [mine, theirParts] : [theirs, myParts];
    const versions = [base, mine, theirs];
    const hasTwoNewTypes = new Set(versions.map((node) => node.type)).size === 3;
    const mergesText = versions.every((node) => node.inlineContent);
    const mergesChildren = versions.every((node) => node.type.compatibleContent(type) && !node.inlineContent);
    const chooseWhole = (): Node[] => [
      this.#chooseWhole(base, mine, theirs),
      ...joinAdded(myRest, theirRest),
    ];
    if (hasTwoNewTypes) return chooseWhole();
    if (!mergesText && !mergesChildren) {
      this.orphans[restructured].push({ old: base, changed });
      return chooseWhole();
    }
    const [first, ...rest] = mergesText
      ? mergeInline(base, myParts, theirParts, () => this.#choose())
      : restoreParts(base, this.#mergeChildren(base, joinParts(myParts), joinParts(theirParts)));
    const merged = type.createAndFill(this.#mergeAttributes(base, mine, theirs), first?.content, mine.marks);
    const isValid =
      merged &&
      [merged, ...rest].every(
        (node) => (mergesText && isItemStart(node)) || node.type.validContent(node.content),
      );
    return isValid ? [merged, ...rest] : chooseWhole();
  }

  #choose(): MergeSide {
    this.conflicts++;
    return this.#side;
  }

  #chooseWhole(base: Node, mine: Node, theirs: Node): Node {
    if (sayTheSame(base, mine) || sayTheSame(mine, theirs)) return theirs;
    return sayTheSame(base, theirs) || this.#choose() === "mine" ? mine : theirs;
  }

  #mergeAttributes(base: Node, mine: Node, theirs: Node): Attrs {
    const attrs = { ...theirs.attrs, ...mine.attrs };
    for (const [name, value] of Object.entries(theirs.attrs)) {
      if (sameValue(value, attrs[name]) || sameValue(value, base.attrs[name])) continue;
      // Ids come from the workspace, but one that another extension has written stays.
      const takesTheirs =
        name === "id"
          ? typeof attrs.id !== "string"
          : sameValue(attrs[name], base.attrs[name]) || this.#choose() === "theirs";
      if (takesTheirs) attrs[name] = value;
    }
    return attrs;
  }

  #mergeChildren(base: Node, mineNode: Node, theirsNode: Node): Node[] {
    const indexById = new Map<unknown, number>(base.children.map((child, index) => [readId(child), index]));
    indexById.delete(undefined);
    const mine = sortChildren(base, mineNode, indexById);
    const theirs = sortChildren(base, theirsNode, indexById);
    const mergeChild = (index: number): Node[] => {
      const old = base.child(index);
      const [own, other] = [mine, theirs].map((side) => side.inPlace[index] ?? side.moved[index]);
      if (own && other) return this.merge(old, own, other);
      // A deletion stands only for the text that its author saw.
      const left = own ?? other;
      if (!left || this.#carried.has(old) || left.every((node) => sayTheSame(old, node))) return [];
      this.orphans[own ? "theirs" : "mine"].push({ old, changed: left });
      return left;
    };
    const mergeAdded = (side: Children, after: number): Node[] =>
      (side.added.get(after) ?? []).flatMap((child) => {
        const origin = indexById.get(readId(child));
        if (origin === undefined || side.inPlace[origin]) return [child];
        return side === mine && theirs.moved[origin] ? [] : mergeChild(origin);
      });
    const children: Node[][] = [];
    for (let index = -1; index < base.childCount; index++) {
      if (index >= 0 && !mine.moved[index] && !theirs.moved[index]) children.push(mergeChild(index));
      if (mine.added.has(index) || theirs.added.has(index))
        children.push(joinAdded(mergeAdded(mine, index), mergeAdded(theirs, index)));
    }
    return children.flat();
  }
}

/**
 * A three-way merge of two nodes, or documents, that both come from `base`. Where they conflict it has the words of
 * `side`, and all else that either changed is in it. A node that one deleted and the other changed stays, unless
 * its words have only gone elsewhere. They may still stand twice if both sides have moved words.
 */
export function mergeNodes(base: Node, mine: Node, theirs: Node, side: MergeSide = "mine"): NodeMerge {
  const first = new Merger(side);
  const [node = mine] = first.merge(base, [mine], [theirs]);
  // One way only: typing that is carried into a node would be lost if that node's own were carried out of it.
  const into = first.orphans.mine.length > 0 ? "mine" : "theirs";
  const sides = { mine, theirs };
  const second = new Merger(side);
  const typed = second.carry(base, sides[into], into, first.orphans[into]);
  if (!typed) return { node, conflicts: first.conflicts };
  sides[into] = typed;
  return { node: second.merge(base, [sides.mine], [sides.theirs])[0] ?? node, conflicts: second.conflicts };
}
