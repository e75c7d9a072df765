import { diffArrays } from "diff";

/** A stretch in which two sequences differ: `old[oldStart..oldEnd)` became `next[newStart..newEnd)`. */
export interface Hunk {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** The exact diff costs the square of this. Past it, a stretch is first cut at the items that occur once. */
const maxEdits = 128;
/** How often a stretch is cut again. With `maxEdits`, it keeps the cost near linear for any input. */
const maxCuts = 4;

/** For each item of the range, its index, or -1 if it occurs more than once. */
function soleIndexes(items: readonly string[], start: number, end: number): Map<string, number> {
  const indexes = new Map<string, number>();
  for (let index = start; index < end; index++) {
    const item = items[index] as string;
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

/** The longest run, in order on both sides, of the items that occur once on each. Undefined if they share no item. */
function anchorsOf(
  old: readonly string[],
  next: readonly string[],
  hunk: Hunk,
): [number, number][] | undefined {
  const inOld = soleIndexes(old, hunk.oldStart, hunk.oldEnd);
  const sources = new Int32Array(hunk.newEnd - hunk.newStart).fill(-1);
  let shared = false;
  for (const [item, newIndex] of soleIndexes(next, hunk.newStart, hunk.newEnd)) {
    shared ||= inOld.has(item);
    if (newIndex >= 0) sources[newIndex - hunk.newStart] = inOld.get(item) ?? -1;
  }
  return shared
    ? longestRise(sources).map((index) => [sources[index] as number, index + hunk.newStart])
    : undefined;
}

/** Where two sequences differ, in order. What lies between the hunks is equal. The shortest diff, if it is short. */
export function align(old: readonly string[], next: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  const add = (oldStart: number, oldEnd: number, newStart: number, newEnd: number): void => {
    const last = hunks.at(-1);
    if (last?.oldEnd === oldStart && last.newEnd === newStart) Object.assign(last, { oldEnd, newEnd });
    else if (oldStart < oldEnd || newStart < newEnd) hunks.push({ oldStart, oldEnd, newStart, newEnd });
  };

  const compare = ({ oldStart, oldEnd, newStart, newEnd }: Hunk, cuts: number): void => {
    const remains = (): boolean => oldStart < oldEnd && newStart < newEnd;
    for (; remains() && old[oldStart] === next[newStart]; oldStart++) newStart++;
    for (; remains() && old[oldEnd - 1] === next[newEnd - 1]; oldEnd--) newEnd--;
    const anchors = remains() && anchorsOf(old, next, { oldStart, oldEnd, newStart, newEnd });
    const parts =
      anchors &&
      diffArrays(old.slice(oldStart, oldEnd), next.slice(newStart, newEnd), { maxEditLength: maxEdits });
    if (parts) {
      for (const { added, removed, count } of parts) {
        const [oldNext, newNext] = [oldStart + (added ? 0 : count), newStart + (removed ? 0 : count)];
        if (added || removed) add(oldStart, oldNext, newStart, newNext);
        [oldStart, newStart] = [oldNext, newNext];
      }
    } else if (anchors && anchors.length > 0 && cuts > 0) {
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
