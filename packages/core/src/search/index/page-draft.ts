import type { Row } from "../../storage/tables.ts";
import { encodePlace, slotsPerPage, toMinute } from "../rank/postings.ts";
import type { SourcePassage } from "../source.ts";
import { NewPostings, type PostingsByTerm } from "./new-postings.ts";
import { groupHash, type PostingsRow, postingSize, readNumber, viewBytes } from "./pages.ts";
import { timeBucket } from "./terms.ts";

const bucketCount = timeBucket + 1;
/** Room for one passage's list of buckets. */
const bucketBytes = new Uint8Array(2 * bucketCount);

/** A change to one page: it gathers the postings that come and go, and then merges them into the page's rows. */
export class PageDraft {
  readonly #shelf: string;
  readonly #page: number;
  readonly #added = new NewPostings();
  /** By slot within the page: what a new posting has after its head, and 1 if the stored postings go. */
  readonly #groups = new Int32Array(slotsPerPage);
  readonly #places = new Int32Array(slotsPerPage);
  readonly #minutes = new Int32Array(slotsPerPage);
  readonly #removed = new Uint8Array(slotsPerPage);
  /** By bucket: 0 if it does not change; else the last slot to be added to it plus one, or -1. */
  readonly #changed = new Int32Array(bucketCount);
  /** Made by the first `merge`, after which nothing is added. */
  #sorted: (PostingsByTerm & { byBucket: number[][] }) | undefined;

  constructor(shelf: string, page: number) {
    this.#shelf = shelf;
    this.#page = page;
  }

  /** Gives the buckets that now hold the passage's postings, two bytes each, for `remove`. */
  add(slot: number, passage: SourcePassage): Uint8Array {
    const inPage = slot % slotsPerPage;
    this.#groups[inPage] = groupHash(passage.group);
    if (passage.place) this.#places[inPage] = encodePlace(passage.place);
    if (passage.facets) this.#minutes[inPage] = toMinute(passage.facets.at);
    const { ids, lexicon } = this.#added;
    const first = ids.length;
    this.#added.add(inPage, passage);

    const { buckets, firstBuckets } = lexicon;
    const changed = this.#changed;
    let length = 0;
    for (let posting = first; posting < ids.length; posting++) {
      const id = ids[posting] as number;
      for (let at = firstBuckets[id] as number; at < (firstBuckets[id + 1] as number); at++) {
        const bucket = buckets[at] as number;
        if (changed[bucket] === inPage + 1) continue;
        changed[bucket] = inPage + 1;
        bucketBytes[length++] = bucket;
        bucketBytes[length++] = bucket >> 8;
      }
    }
    return bucketBytes.slice(0, length);
  }

  remove(slot: number, buckets: Uint8Array): void {
    this.#removed[slot % slotsPerPage] = 1;
    for (let at = 0; at < buckets.length; at += 2)
      this.#changed[(buckets[at] as number) | ((buckets[at + 1] as number) << 8)] = -1;
  }

  changes(bucket: number): boolean {
    return this.#changed[bucket] !== 0;
  }

  listChangedBuckets(): number[] {
    return [...this.#changed.keys()].filter((bucket) => this.changes(bucket));
  }

  #sort(): PostingsByTerm & { byBucket: number[][] } {
    const sorted = this.#added.sortByTerm();
    const { buckets, firstBuckets } = this.#added.lexicon;
    const byBucket = new Array<number[]>(bucketCount);
    for (const id of sorted.ids) {
      for (let at = firstBuckets[id] as number; at < (firstBuckets[id + 1] as number); at++)
        if (!byBucket[buckets[at] as number]?.push(id)) byBucket[buckets[at] as number] = [id];
    }
    return { ...sorted, byBucket };
  }

  /** A bucket's row after the change. A term that is left with no posting goes. */
  merge(bucket: number, stored?: PostingsRow): Row<"searchPostings"> {
    this.#sorted ??= this.#sort();
    const { starts, ends, heads, byBucket } = this.#sorted;
    const { lexicon } = this.#added;
    const size = postingSize(this.#shelf, bucket);
    const lasts = bucket === timeBucket ? this.#minutes : this.#places;
    const added = byBucket[bucket] ?? [];
    let room = stored?.postings.length ?? 0;
    for (const id of added) room += size * ((ends[id] as number) - (starts[id] as number));
    const postings = new Uint8Array(room);
    const view = viewBytes(postings);
    let terms = " 0";
    let length = 0;
    const append = (id: number): void => {
      for (let at = starts[id] as number; at < (ends[id] as number); at++, length += size) {
        const head = heads[at] as number;
        view.setInt32(length, head, true);
        view.setInt32(length + 4, this.#groups[head & (slotsPerPage - 1)] as number, true);
        if (size > 8) view.setInt32(length + 8, lasts[head & (slotsPerPage - 1)] as number, true);
      }
    };

    const unmerged = stored && new Map(added.map((id) => [lexicon.terms[id], id]));
    if (stored && unmerged) {
      const old = viewBytes(stored.postings);
      let at = 0;
      for (let line = stored.terms.indexOf("\n"); line >= 0; line = stored.terms.indexOf("\n", line + 1)) {
        const space = stored.terms.indexOf(" ", line);
        const term = stored.terms.slice(line + 1, space);
        const first = length;
        for (const end = size * readNumber(stored.terms, space + 1); at < end; at += size) {
          if (this.#removed[old.getInt32(at, true) & (slotsPerPage - 1)]) continue;
          for (let byte = 0; byte < size; byte += 4) view.setInt32(length + byte, old.getInt32(at + byte));
          length += size;
        }
        const id = unmerged.get(term);
        if (id !== undefined && unmerged.delete(term)) append(id);
        if (length > first) terms += `\n${term} ${length / size}`;
      }
    }
    for (const id of unmerged?.values() ?? added) {
      append(id);
      terms += `\n${lexicon.terms[id]} ${length / size}`;
    }
    const kept = length < room ? postings.slice(0, length) : postings;
    return { shelf: this.#shelf, bucket, page: this.#page, terms, postings: kept };
  }
}
