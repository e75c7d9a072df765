import { diffArrays } from "diff/lib/diff/array.js";

/** A stretch in which two sequences differ: `old[oldStart..oldEnd)` became `next[newStart..newEnd)`. */
export interface Hunk {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** The exact diff costs the square of this. Past it, a stretch is first cut at the items that occur once. */
const maxEdits = 128;
/** Items that only a function can compare are never cut, so their exact diff may go further. */
const maxComparedEdits = 1000;
/** How often a stretch is cut again. With `maxEdits`, it keeps the cost near linear for any input. */
const maxCuts = 4;

/** For each item of the range, its index, or -1 if it occurs more than once. */
function soleIndexes<Item>(items: readonly Item[], start: number, end: number): Map<Item, number> {
  const indexes = new Map<Item, number>();
  for (let index = start; index < end; index++) {
    const item = items[index] as Item;
    indexes.set(item, indexes.has(item) ? -1 : index);
  }
  return indexes;
}

/** The indexes of a longest run of rising values. Negative values are passed over. */
export function longestRise(values: ArrayLike<number>): number[] {
  const tails: number[] = [];
  const previous = new Int32Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    if (value < 0) continue;
    let low = 0;
    for (let high = tails.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((values[tails[middle] as number] as number) < value) low = middle + 1;
      else high = middle;
    }
    tails[low] = index;
    previous[index] = tails[low - 1] ?? -1;
  }
  const indexes: number[] = [];
  for (let index = tails.at(-1) ?? -1; index >= 0; index = previous[index] as number) indexes.push(index);
  return indexes.reverse();
}

/** The longest run, in order on both sides, of the items that occur once on each, and whether they share any item. */
function findAnchors<Item>(
  old: readonly Item[],
  next: readonly Item[],
  hunk: Hunk,
): { anchors: [oldIndex: number, newIndex: number][]; shared: boolean } {
  const inOld = soleIndexes(old, hunk.oldStart, hunk.oldEnd);
  const sources = new Int32Array(hunk.newEnd - hunk.newStart).fill(-1);
  let shared = false;
  for (const [item, newIndex] of soleIndexes(next, hunk.newStart, hunk.newEnd)) {
    shared ||= inOld.has(item);
    if (newIndex >= 0) sources[newIndex - hunk.newStart] = inOld.get(item) ?? -1;
  }
  return {
    anchors: longestRise(sources).map((index) => [sources[index] as number, index + hunk.newStart]),
    shared,
  };
}

type Comparison<Item> = (old: Item, next: Item) => boolean;

/**
 * Where two sequences differ, in order. What lies between the hunks is equal. The shortest diff, if it is short.
 * Prefer strings or numbers to `same`: with it, all between the equal ends is one hunk once very much differs.
 */
export function align<Item>(old: readonly Item[], next: readonly Item[], same?: Comparison<Item>): Hunk[] {
  const hunks: Hunk[] = [];
  const add = (oldStart: number, oldEnd: number, newStart: number, newEnd: number): void => {
    const last = hunks.at(-1);
    if (last?.oldEnd === oldStart && last.newEnd === newStart) Object.assign(last, { oldEnd, newEnd });
    else if (oldStart < oldEnd || newStart < newEnd) hunks.push({ oldStart, oldEnd, newStart, newEnd });
  };
  const isSame = (oldIndex: number, newIndex: number): boolean =>
    same ? same(old[oldIndex] as Item, next[newIndex] as Item) : old[oldIndex] === next[newIndex];

  const compare = ({ oldStart, oldEnd, newStart, newEnd }: Hunk, cuts: number): void => {
    const remains = (): boolean => oldStart < oldEnd && newStart < newEnd;
    for (; remains() && isSame(oldStart, newStart); oldStart++) newStart++;
    for (; remains() && isSame(oldEnd - 1, newEnd - 1); oldEnd--) newEnd--;
    const { anchors, shared } =
      remains() && !same
        ? findAnchors(old, next, { oldStart, oldEnd, newStart, newEnd })
        : { anchors: [], shared: remains() };
    const parts =
      shared &&
      diffArrays(old.slice(oldStart, oldEnd), next.slice(newStart, newEnd), {
        comparator: same,
        maxEditLength: same ? maxComparedEdits : maxEdits,
      });
    if (parts) {
      for (const { added, removed, count } of parts) {
        const [oldNext, newNext] = [oldStart + (added ? 0 : count), newStart + (removed ? 0 : count)];
        if (added || removed) add(oldStart, oldNext, newStart, newNext);
        [oldStart, newStart] = [oldNext, newNext];
      }
    } else if (anchors.length > 0 && cuts > 0) {
      for (const [oldIndex, newIndex] of anchors) {
        compare({ oldStart, oldEnd: oldIndex, newStart, newEnd: newIndex }, cuts - 1);
        [oldStart, newStart] = [oldIndex + 1, newIndex + 1];
      }
      compare({ oldStart, oldEnd, newStart, newEnd }, cuts - 1);
    } else add(oldStart, oldEnd, newStart, newEnd);
  };

  compare({ oldStart: 0, oldEnd: old.length, newStart: 0, newEnd: next.length }, maxCuts);
  return hunks;
}

/**
 * For each item of `next`, the index of its counterpart in `old`, or -1. Counterparts keep their order. One is an item
 * that is the `same`, or else the next in the same hunk that is `alike`.
 */
export function findCounterparts<Item>(
  old: readonly Item[],
  next: readonly Item[],
  { same, alike }: { same?: Comparison<Item>; alike?: Comparison<Item> } = {},
): number[] {
  const found: number[] = [];
  const end = { oldStart: old.length, oldEnd: old.length, newStart: next.length, newEnd: next.length };
  for (const { oldStart, oldEnd, newStart, newEnd } of [...align(old, next, same), end]) {
    while (found.length < newStart) found.push(found.length + oldStart - newStart);
    for (let from = oldStart, to = newStart; to < newEnd; to++) {
      const isAlike = (): boolean => alike?.(old[from] as Item, next[to] as Item) === true;
      // Passes over only as many as `old` has to spare.
      while (oldEnd - from > newEnd - to && !isAlike()) from++;
      found.push(from < oldEnd && isAlike() ? from++ : -1);
    }
  }
  return found;
}

/** Hunks of pieces, such as words, as hunks of offsets. `sizes` are the pieces' lengths, and `starts` the first offsets. */
export function toOffsets(
  hunks: readonly Hunk[],
  sizes: { old: (index: number) => number; next: (index: number) => number },
  starts: { old: number; next: number } = { old: 0, next: 0 },
): Hunk[] {
  const counter = (size: (index: number) => number, start: number): ((end: number) => number) => {
    let [index, offset] = [0, start];
    return (end) => {
      while (index < end) offset += size(index++);
      return offset;
    };
  };
  const [inOld, inNext] = [counter(sizes.old, starts.old), counter(sizes.next, starts.next)];
  return hunks.map((hunk) => ({
    oldStart: inOld(hunk.oldStart),
    oldEnd: inOld(hunk.oldEnd),
    newStart: inNext(hunk.newStart),
    newEnd: inNext(hunk.newEnd),
  }));
}
