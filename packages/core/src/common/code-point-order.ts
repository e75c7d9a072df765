/** Moves surrogates above the rest of UTF-16, which gives code point order. */
const rankUnit = (unit: number): number => (unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit);

/** Sorts text as every storage does. */
export function compareByCodePoint(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  if (index === a.length || index === b.length) return a.length - b.length;
  return rankUnit(a.charCodeAt(index)) - rankUnit(b.charCodeAt(index));
}
