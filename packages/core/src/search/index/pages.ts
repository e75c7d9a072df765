// A row of `searchPostings` is one bucket of one page. Its `terms` are " 0\nalpha 3\nbeta 7": each term, between the
// numbers of the postings before it and up to its end. So a term is found, with its postings, by one text search.
import { hashText } from "../../common/hash.ts";
import type { Row } from "../../storage/tables.ts";
import { addUses, encodePlace, marks, type PostingRun, slotsPerPage, toMinute } from "../rank/postings.ts";
import type { SourcePassage } from "../source.ts";
import { shelfName } from "./shelf.ts";
import { forEachTerm, listBuckets, timeBucket, timeTerm } from "./terms.ts";

export type PostingsRow = Pick<Row<"searchPostings">, "bucket" | "page" | "terms" | "postings">;

export const findPage = (slot: number): number => Math.floor(slot / slotsPerPage);
export const groupHash = (group: string): number => hashText(group) | 0;

const memoryShelves = shelfName("memory", "");

/** In 32-bit words. A memory's postings have no place, and those of the time term have a minute instead. */
function postingWidth(shelf: string, bucket: number): number {
  return bucket !== timeBucket && shelf.startsWith(memoryShelves) ? 2 : 3;
}

export function viewBytes(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function readNumber(text: string, start: number): number {
  let number = 0;
  for (let at = start, digit = 0; at < text.length; at++) {
    digit = text.charCodeAt(at) - 48;
    if (digit < 0) break;
    number = number * 10 + digit;
  }
  return number;
}

const lineBreak = 10;
const space = 32;

/** As `lastIndexOf`, whose call costs more than these few steps. */
function findBefore(text: string, code: number, from: number): number {
  let at = from;
  while (at >= 0 && text.charCodeAt(at) !== code) at--;
  return at;
}

/** Takes the postings of the terms that a probe finds. */
export interface RunCollector {
  /** Added to the slots of the shelf. */
  firstSlot: number;
  /** The list for a term's postings; undefined if they are not wanted. */
  listFor(term: string): PostingRun[] | undefined;
}

/** Offers the collector each term of a row whose entry holds `needle`. */
export function collectRuns(
  shelf: string,
  { bucket, page, terms, postings }: PostingsRow,
  needle: string,
  collector: RunCollector,
): void {
  const postingSize = 4 * postingWidth(shelf, bucket);
  const firstSlot = collector.firstSlot + page * slotsPerPage;
  let view: DataView | undefined;
  for (let at = terms.indexOf(needle), end = 0; at >= 0; at = terms.indexOf(needle, Math.max(at, end) + 1)) {
    const start = findBefore(terms, lineBreak, at);
    end = terms.indexOf(" ", start);
    const list = at < end ? collector.listFor(terms.slice(start + 1, end)) : undefined;
    if (!list) continue;
    view ??= viewBytes(postings);
    list.push({
      view,
      start: postingSize * readNumber(terms, findBefore(terms, space, start) + 1),
      end: postingSize * readNumber(terms, end + 1),
      postingSize,
      firstSlot,
    });
  }
}

interface NewPostings {
  term: string;
  buckets: number[];
  words: number[];
  /** The last passage that has the term, and where its posting starts. */
  slot: number;
  at: number;
}

/** Gathers the postings of new passages in one page, and merges them into its rows. */
export class PageDraft {
  readonly #shelf: string;
  readonly #page: number;
  readonly #byTerm = new Map<string, NewPostings>();
  /** The buckets that change, with their new terms. */
  readonly buckets = new Map<number, NewPostings[]>();
  /** 1 for the slots whose stored postings go, as they stand in a head. */
  readonly #removed = new Uint8Array(slotsPerPage);

  constructor(shelf: string, page: number) {
    this.#shelf = shelf;
    this.#page = page;
  }

  #listIn(bucket: number): NewPostings[] {
    const list = this.buckets.get(bucket) ?? [];
    if (list.length === 0) this.buckets.set(bucket, list);
    return list;
  }

  /** Gives the buckets that now hold the passage's postings, two bytes each, for `remove`. */
  add(slot: number, passage: SourcePassage): Uint8Array {
    const group = groupHash(passage.group);
    const hasPlace = postingWidth(this.#shelf, 0) === 3;
    const place = encodePlace(passage.place ?? [0, 0]);
    const used: number[] = [];
    forEachTerm(passage, (term, head, uses, anyMarks) => {
      let entry = this.#byTerm.get(term);
      if (!entry) {
        entry = { term, buckets: listBuckets(term), words: [], slot: -1, at: 0 };
        this.#byTerm.set(term, entry);
        for (const bucket of entry.buckets) this.#listIn(bucket).push(entry);
      }
      const { words } = entry;
      if (entry.slot !== slot) {
        entry.slot = slot;
        entry.at = words.length;
        words.push(head | (slot % slotsPerPage), group);
        if (term === timeTerm) words.push(toMinute(passage.facets?.at ?? 0));
        else if (hasPlace) words.push(place);
        for (const bucket of entry.buckets) used.push(bucket);
      } else if (head & marks.above) return;
      words[entry.at] = addUses(words[entry.at] as number, uses) | anyMarks;
    });
    const distinct = used.length > timeBucket ? [...new Set(used)] : used;
    const bytes = new Uint8Array(distinct.length * 2);
    for (let index = 0; index < bytes.length; index++)
      bytes[index] = (distinct[index >> 1] as number) >> ((index & 1) * 8);
    return bytes;
  }

  remove(slot: number, buckets: Uint8Array): void {
    this.#removed[slot % slotsPerPage] = 1;
    for (let at = 0; at < buckets.length; at += 2)
      this.#listIn((buckets[at] as number) | ((buckets[at + 1] as number) << 8));
  }

  /** A bucket's row after the change. A term that is left with no posting goes. */
  merge(bucket: number, stored?: PostingsRow): Row<"searchPostings"> {
    const width = postingWidth(this.#shelf, bucket);
    const added = this.buckets.get(bucket) ?? [];
    let size = stored?.postings.length ?? 0;
    for (const { words } of added) size += 4 * words.length;
    const postings = new Uint8Array(size);
    const view = viewBytes(postings);
    let terms = " 0";
    let length = 0;
    const closeTerm = (term: string, first: number, words: readonly number[] = []): void => {
      for (let index = 0; index < words.length; index++)
        view.setInt32(length + 4 * index, words[index] as number, true);
      length += 4 * words.length;
      if (length > first) terms += `\n${term} ${length / (4 * width)}`;
    };
    const merged = new Set<NewPostings | undefined>();
    if (stored) {
      const old = viewBytes(stored.postings);
      let at = 0;
      for (const line of stored.terms.split("\n").slice(1)) {
        const space = line.indexOf(" ");
        const term = line.slice(0, space);
        const first = length;
        for (const end = 4 * width * readNumber(line, space + 1); at < end; at += 4 * width) {
          if (this.#removed[old.getInt32(at, true) & (slotsPerPage - 1)]) continue;
          for (let byte = 0; byte < 4 * width; byte += 4)
            view.setInt32(length + byte, old.getInt32(at + byte));
          length += 4 * width;
        }
        const entry = this.#byTerm.get(term);
        merged.add(entry);
        closeTerm(term, first, entry?.words);
      }
    }
    for (const entry of added) if (!merged.has(entry)) closeTerm(entry.term, length, entry.words);
    return {
      shelf: this.#shelf,
      bucket,
      page: this.#page,
      terms,
      postings: length < size ? postings.slice(0, length) : postings,
    };
  }
}
