// A row of `searchPostings` is one bucket of one page. Its `terms` are " 0\nalpha 3\nbeta 7": each term, between the
// numbers of the postings before it and up to its end. So a term is found, with its postings, by one text search.
import { hashText } from "../../common/hash.ts";
import type { Row } from "../../storage/tables.ts";
import { type PostingRun, slotsPerPage } from "../rank/postings.ts";
import { shelfName } from "./shelf.ts";
import { timeBucket } from "./terms.ts";

export type PostingsRow = Pick<Row<"searchPostings">, "bucket" | "page" | "terms" | "postings">;

export const findPage = (slot: number): number => Math.floor(slot / slotsPerPage);
export const groupHash = (group: string): number => hashText(group) | 0;

const memoryShelves = shelfName("memory", "");

/** In bytes. A memory's postings have no place, and those of the time term have a minute instead. */
export function postingSize(shelf: string, bucket: number): number {
  return bucket !== timeBucket && shelf.startsWith(memoryShelves) ? 8 : 12;
}

export function viewBytes(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function readNumber(text: string, start: number): number {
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
  const size = postingSize(shelf, bucket);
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
      start: size * readNumber(terms, findBefore(terms, space, start) + 1),
      end: size * readNumber(terms, end + 1),
      postingSize: size,
      firstSlot,
    });
  }
}
