import { diffArrays } from "diff";

/** `fromA` to `toA` of one sequence stands where `fromB` to `toB` of the other does. */
export interface Range {
  fromA: number;
  toA: number;
  fromB: number;
  toB: number;
}

/** Past this many insertions and deletions, all between the common ends counts as one difference. */
const maxEditLength = 1000;

/** Where two sequences differ, in order. */
export function differences<Item>(
  a: readonly Item[],
  b: readonly Item[],
  same: (a: Item, b: Item) => boolean = Object.is,
): Range[] {
  let start = 0;
  let [toA, toB] = [a.length, b.length];
  while (start < toA && start < toB && same(a[start] as Item, b[start] as Item)) start++;
  while (start < toA && start < toB && same(a[toA - 1] as Item, b[toB - 1] as Item))
    [toA, toB] = [toA - 1, toB - 1];
  if (start === toA && start === toB) return [];
  const isOneSided = start === toA || start === toB;
  const parts = isOneSided
    ? undefined
    : diffArrays(a.slice(start, toA), b.slice(start, toB), { comparator: same, maxEditLength });
  if (!parts) return [{ fromA: start, toA, fromB: start, toB }];
  const ranges: Range[] = [];
  let [atA, atB] = [start, start];
  for (const { added, removed, count } of parts) {
    const range = {
      fromA: atA,
      toA: added ? atA : atA + count,
      fromB: atB,
      toB: removed ? atB : atB + count,
    };
    const last = ranges.at(-1);
    if (last?.toA === atA && last.toB === atB && (added || removed))
      Object.assign(last, { toA: range.toA, toB: range.toB });
    else if (added || removed) ranges.push(range);
    [atA, atB] = [range.toA, range.toB];
  }
  return ranges;
}

/**
 * For each item of `b` that has one, the index of its counterpart in `a`, keeping their order: an item that is the
 * `same`, or else the next that is `alike` in the same stretch of differences.
 */
export function counterparts<Item>(
  a: readonly Item[],
  b: readonly Item[],
  same: (a: Item, b: Item) => boolean,
  alike: (a: Item, b: Item) => boolean,
): (number | undefined)[] {
  const found: (number | undefined)[] = [];
  const end = { fromA: a.length, toA: a.length, fromB: b.length, toB: b.length };
  for (const { fromA, toA, fromB, toB } of [...differences(a, b, same), end]) {
    while (found.length < fromB) found.push(found.length + fromA - fromB);
    for (let atA = fromA, atB = fromB; atB < toB; atB++) {
      // Passes over only as many as `a` has to spare.
      while (toA - atA > toB - atB && !alike(a[atA] as Item, b[atB] as Item)) atA++;
      found.push(atA < toA && alike(a[atA] as Item, b[atB] as Item) ? atA++ : undefined);
    }
  }
  return found;
}

/** Words, and any other character alone. Chinese and Japanese have no spaces, so each character is a word. */
export function wordsOf(text: string): string[] {
  return text.match(/(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}])[\p{L}\p{N}\p{M}])+|./gsu) ?? [];
}

/** Where each piece starts, and then where the last ends. */
export function offsetsOf(lengths: readonly number[], start = 0): (index: number) => number {
  const offsets = [start];
  for (const length of lengths) offsets.push((offsets.at(-1) as number) + length);
  return (index) => offsets[index] as number;
}
