// A posting says that a passage holds a term, and has all that ranking needs to know of both. It is two or three
// 32-bit words: the head, whose bits are below; a hash of the passage's group; and a place or a minute.

/** The head has a passage's slot within its page. */
export const slotsPerPage = 2048;

/** What a posting says of its term and its passage, as bits of its head. */
export const marks = {
  /** The term names who speaks, or is in a document's title passage. */
  naming: 1 << 11,
  /** The term is only in the heading above the passage. */
  above: 1 << 12,
  /** The passage says when something happened. */
  timed: 1 << 13,
  /** It holds a question. */
  asks: 1 << 14,
  /** Its speaker tells of themself. */
  personal: 1 << 15,
  /** It states what holds for good: a habit, a preference or a standing instruction. */
  lasting: 1 << 16,
  assistant: 1 << 17,
} as const;

const countShift = 18;
const mostCount = 7;
const lengthShift = 21;
const lengthSteps = 3;
export const sentenceShift = 26;
export const sentenceCount = 6;
/** For a term that is said of the whole passage, such as a tag. */
export const everySentence = -1 << sentenceShift;

/** The bits for a passage's length in words, which is kept on a logarithmic scale. */
export function lengthBits(length: number): number {
  return Math.min(Math.round(lengthSteps * Math.log2(length + 1)), 31) << lengthShift;
}

/** The bit for a term's use in a passage's sentence of that index. The seventh shares the bit of the first. */
export function sentenceBit(index: number): number {
  return 1 << (sentenceShift + (index % sentenceCount));
}

/** The head, with more uses of its term. A count of 0 is for a term that is only part of a name. */
export function addUses(head: number, uses: number): number {
  return head + (Math.min(uses, mostCount - ((head >> countShift) & mostCount)) << countShift);
}

/** A head's count and length as one byte, to index a table. */
export function sizeCode(head: number): number {
  return (head >> countShift) & 255;
}

export function decodeSize(code: number): { count: number; length: number } {
  return { count: code & mostCount, length: 2 ** ((code >> (lengthShift - countShift)) / lengthSteps) - 1 };
}

/** Times are kept in minutes. */
export function toMinute(time: number): number {
  return Math.max(-(2 ** 31), Math.min(Math.floor(time / 60_000), 2 ** 31 - 1));
}

/**
 * A place is two numbers that wrap around. For a message: the day that it was sent, and its position. For a document's
 * passage: how late the document arrived, and how early the node did. Of equal passages, the higher place wins.
 */
export function encodePlace([major, minor]: readonly [number, number]): number {
  return ((major & 0x7fff) << 16) | (minor & 0xffff);
}

export const placeDay = (place: number): number => place >> 16;
export const placePosition = (place: number): number => place & 0xffff;

/** One term's postings in one page, as they are stored. */
export interface PostingRun {
  view: DataView;
  /** Byte offsets. */
  start: number;
  end: number;
  postingSize: number;
  /** Added to the slot in a head. */
  firstSlot: number;
}

export function forEachPosting(
  runs: readonly PostingRun[],
  visit: (slot: number, head: number, group: number, last: number) => void,
): void {
  for (const { view, start, end, postingSize, firstSlot } of runs) {
    for (let at = start; at < end; at += postingSize) {
      const head = view.getInt32(at, true);
      const last = view.getInt32(at + postingSize - 4, true);
      visit(firstSlot + (head & (slotsPerPage - 1)), head, view.getInt32(at + 4, true), last);
    }
  }
}
