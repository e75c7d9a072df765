import { hashText } from "../../hash.ts";
import { rewriteRecords, viewOf } from "./records.ts";

/** A write touches one page of each of its terms' buckets, and a query reads every page of each of its own. */
export const slotsPerPage = 2048;
export const bucketCount = 1024;

/** What a posting says of its term and its passage, as bits. */
export const marks = {
  /** The term names who speaks or what follows, as in `Anna: …`. */
  label: 1,
  /** The passage is a document's title and tags. */
  title: 2,
  /** The term is only in the heading above the passage. */
  heading: 4,
  /** The passage says when something happened. */
  timed: 8,
} as const;

export interface Posting {
  /** How often the term occurs, and how many terms the passage has. */
  count: number;
  length: number;
  marks: number;
  /** The passage's session or document. For the term of a month, the day instead. */
  family: number;
}

/** Terms are stored as 42 bits of their hash: ten choose the bucket, and the rest tell terms apart in it. */
export interface TermKey {
  bucket: number;
  fingerprint: number;
}

export function keyOf(term: string): TermKey {
  const hash = hashText(term);
  return { bucket: Math.floor(hash / 2 ** 32) % bucketCount, fingerprint: hash | 0 };
}

export function pageOf(slot: number): number {
  return Math.floor(slot / slotsPerPage);
}

// A posting is three 32-bit words: slot (11 bits), marks (4), count (5) and length (12); fingerprint; family.
const postingSize = 12;
const maxCount = 31;
const maxLength = 4095;

/** Adds a posting to the words that `rewritePostings` takes. */
export function pushPosting(words: number[], slot: number, fingerprint: number, posting: Posting): void {
  const sizes = (Math.min(posting.count, maxCount) << 15) | (Math.min(posting.length, maxLength) << 20);
  words.push((slot % slotsPerPage) | (posting.marks << 11) | sizes, fingerprint, posting.family);
}

/** One page of a bucket, without the postings of the `removed` slots and with `words`. */
export function rewritePostings(
  packed: Uint8Array | undefined,
  page: number,
  removed: ReadonlySet<number>,
  words: readonly number[],
): Uint8Array {
  const added = new Uint8Array(words.length * 4);
  // Bytes, not a view: asking a small array for its buffer costs more than filling it.
  for (let index = 0; index < added.length; index++) {
    added[index] = (words[index >> 2] as number) >> ((index & 3) * 8);
  }
  if (!packed) return added;
  const keep = (head: number): boolean => !removed.has(page * slotsPerPage + (head % slotsPerPage));
  return rewriteRecords(packed, postingSize, removed.size > 0 ? keep : () => true, [added]);
}

/** One term's postings, in columns. */
export class PostingList {
  size = 0;
  readonly #words: number[] = [];
  readonly #slots: number[] = [];

  /** Picks the term's postings out of its bucket's pages. */
  constructor(fingerprint: number, pages: readonly { page: number; entries: Uint8Array }[]) {
    for (const { page, entries } of pages) {
      const view = viewOf(entries);
      for (let offset = 0; offset < entries.length; offset += postingSize) {
        if (view.getInt32(offset + 4, true) !== fingerprint) continue;
        const head = view.getInt32(offset, true);
        this.#slots.push(page * slotsPerPage + (head & (slotsPerPage - 1)));
        this.#words.push(head, view.getInt32(offset + 8, true));
        this.size++;
      }
    }
  }

  slot(index: number): number {
    return this.#slots[index] as number;
  }

  marks(index: number): number {
    return ((this.#words[index * 2] as number) >> 11) & 15;
  }

  count(index: number): number {
    return ((this.#words[index * 2] as number) >> 15) & maxCount;
  }

  length(index: number): number {
    return (this.#words[index * 2] as number) >>> 20;
  }

  family(index: number): number {
    return this.#words[index * 2 + 1] as number;
  }
}
