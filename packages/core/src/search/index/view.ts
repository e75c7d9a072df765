import { groupBy } from "../../common/group-by.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Location, Notes } from "../source.ts";
import { type Changes, probeChanges, readChanges, tailBudget } from "./changes.ts";
import { ShelfDraft } from "./draft.ts";
import { collectRuns, type PostingsRow, type RunCollector } from "./pages.ts";
import { type PassageRow, type Shelf, type ShelfState, stateQuery, usableState } from "./shelf.ts";
import type { Probe } from "./terms.ts";
import { readPassages } from "./update.ts";

function bucketQueries({ name }: Shelf, buckets: readonly number[]) {
  const keys = buckets.map((bucket) => [name, bucket]);
  return [
    stateQuery(name),
    { table: "searchPostings", keys, columns: ["bucket", "page", "terms", "postings"] },
  ] as const;
}

/** `revised`: the tail replaces stored passages, so the view has changed. `overtaken`: so has the stored shelf. */
export type Confirmation = "confirmed" | "revised" | "overtaken";

/**
 * One shelf as one search sees it: the buckets that it asked for, and the tail, which is the changes that are not
 * indexed yet. With its tail confirmed, a view is just what the shelf will be once it has caught up.
 */
export class ShelfView<Row = unknown> {
  readonly shelf: Shelf<Row>;
  readonly stored: ShelfState;
  /** The index lacks a change. */
  readonly isBehind: boolean;
  readonly #storedRows: Map<number, PostingsRow[]>;
  /** Null for a slot whose passage has gone. */
  readonly #storedLocations = new Map<number, Location | null>();
  #tail: Changes | undefined;
  #isConfirmed = false;
  /** The shelf with the tail, and the postings and locations in which that differs from the stored one. */
  #draft: ShelfDraft;
  #rows = new Map<number, PostingsRow[]>();
  #locations = new Map<number, Location>();

  private constructor(
    shelf: Shelf<Row>,
    stored: ShelfState,
    isBehind: boolean,
    rows: readonly PostingsRow[],
  ) {
    this.shelf = shelf;
    this.stored = stored;
    this.isBehind = isBehind;
    this.#storedRows = groupBy(rows, (row) => row.bucket);
    this.#draft = new ShelfDraft(stored);
  }

  /** One round trip. */
  static async read<Row>(
    snapshot: Snapshot,
    shelf: Shelf<Row>,
    buckets: readonly number[],
  ): Promise<ShelfView<Row>> {
    const [[[found], rows], isBehind] = await Promise.all([
      snapshot.read(bucketQueries(shelf, buckets)),
      probeChanges(snapshot, shelf),
    ]);
    const state = usableState(shelf.name, found);
    return new ShelfView(shelf, state, isBehind(state), state === found ? rows : []);
  }

  /** With the tail. */
  get state(): ShelfState {
    return this.#draft.state;
  }

  get needsTail(): boolean {
    return this.isBehind && !this.#tail;
  }

  /** The tail is taken to be all new, which `confirmTail` has yet to check. */
  get isUnconfirmed(): boolean {
    return this.#tail !== undefined && !this.#isConfirmed;
  }

  get tailSize(): number {
    return this.#draft.rows.length + this.#draft.freed.length;
  }

  /** The notes that the tail changes. */
  get notes(): Notes | undefined {
    return this.#tail?.notes;
  }

  /** Leaves `needsTail` true if the tail is too long. */
  async readTail(snapshot: Snapshot): Promise<void> {
    const tail = await readChanges(snapshot, this.shelf, this.stored, tailBudget);
    // A source gives at least one part, however long.
    const passages = tail.revisions.flatMap((revision) => revision.passages);
    const length = passages.reduce((sum, { text }) => sum + text.length, 0);
    if (!tail.isComplete || length > 2 * tailBudget.characters) return;
    this.#tail = tail;
    this.#isConfirmed = this.stored.nextSlot === 0;
    // A changed chunk is mostly as it was, so a document's tail is not worth a guess.
    if (this.#isConfirmed || this.shelf.source.type !== "document") await this.#applyTail(tail, []);
  }

  /** One round trip, for the stored passages that the tail replaces. */
  async confirmTail(snapshot: Snapshot): Promise<Confirmation> {
    const tail = this.#tail;
    if (!tail || this.#isConfirmed) return "confirmed";
    const [[[now]], found] = await Promise.all([
      snapshot.read([stateQuery(this.shelf.name)]),
      readPassages(
        snapshot,
        this.stored,
        tail.revisions.map(({ owner, part }) => [owner, part]),
      ),
    ]);
    const hasChanged = now?.revision !== this.stored.revision;
    const isAllNew =
      this.shelf.source.type !== "document" &&
      (hasChanged ? this.#wasAppended(tail, found) : found.length === 0);
    if (hasChanged && !isAllNew) return "overtaken";
    this.#isConfirmed = true;
    if (isAllNew) return "confirmed";
    await this.#applyTail(tail, found);
    return "revised";
  }

  /** The shelf has caught up meanwhile, and gave each passage a new slot. One that replaces another takes its slot. */
  #wasAppended({ revisions }: Changes, indexed: readonly PassageRow[]): boolean {
    return (
      revisions.every(({ passages }) => passages.length > 0) &&
      indexed.length === this.#draft.rows.length &&
      indexed.every(({ slot }) => slot >= this.stored.nextSlot)
    );
  }

  async #applyTail({ revisions }: Changes, replaced: readonly PassageRow[]): Promise<void> {
    const draft = new ShelfDraft(this.stored);
    await draft.revise(replaced, revisions);
    this.#draft = draft;
    this.#locations = new Map(draft.rows.map((row) => [row.slot, row]));
    this.#rows = new Map();
  }

  /** One round trip, for more buckets. They are left out if the shelf has changed meanwhile. */
  async readBuckets(snapshot: Snapshot, buckets: readonly number[]): Promise<void> {
    const unread = [...new Set(buckets)].filter((bucket) => !this.#storedRows.has(bucket));
    if (unread.length === 0 || this.stored.passageCount === 0) return;
    const [[now], rows] = await snapshot.read(bucketQueries(this.shelf, unread));
    if (now?.revision !== this.stored.revision) return;
    for (const [bucket, list] of groupBy(rows, (row) => row.bucket)) this.#storedRows.set(bucket, list);
  }

  #mergeBucket(bucket: number): PostingsRow[] {
    const byPage = new Map(this.#storedRows.get(bucket)?.map((row) => [row.page, row]));
    for (const [page, changes] of this.#draft.pages)
      if (changes.changes(bucket)) byPage.set(page, changes.merge(bucket, byPage.get(page)));
    this.#rows.set(bucket, [...byPage.values()]);
    return [...byPage.values()];
  }

  /** Reads where the passages in `slots` are: one round trip, or none if they are known. */
  async locate(snapshot: Snapshot, slots: readonly number[]): Promise<void> {
    const unknown = [...new Set(slots)].filter((slot) => this.location(slot) === undefined);
    if (unknown.length === 0) return;
    const keys = unknown.map((slot) => [this.shelf.name, slot]);
    const columns = ["slot", "owner", "part", "nodeId", "piece"] as const;
    const [rows] = await snapshot.read([{ table: "searchPassages", keys, columns }]);
    for (const slot of unknown) this.#storedLocations.set(slot, null);
    for (const row of rows) this.#storedLocations.set(row.slot, row);
  }

  /** Undefined until the slot has been located. */
  location(slot: number): Location | null | undefined {
    return this.#locations.get(slot) ?? this.#storedLocations.get(slot);
  }

  /** The slot's stored vector is of a text that the tail replaces. */
  hasOutdatedVector(slot: number): boolean {
    return this.#draft.unembedded.has(slot);
  }

  /** Collects the postings of the terms that a probe finds, page by page. */
  probe({ bucket, needle }: Probe, collector: RunCollector): void {
    const rows =
      this.#draft.pages.size === 0
        ? this.#storedRows.get(bucket)
        : (this.#rows.get(bucket) ?? this.#mergeBucket(bucket));
    for (const row of rows ?? []) collectRuns(this.shelf.name, row, needle, collector);
  }
}
