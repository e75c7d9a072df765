import { groupBy } from "../../group-by.ts";
import { pace } from "../../kernel/pace.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Run } from "../rank/postings.ts";
import type { Location, Notes } from "../source.ts";
import { partKey, probeChanges, readChanges } from "./changes.ts";
import { findTerms, PageDrafts, type PostingsRow } from "./pages.ts";
import { type Shelf, type ShelfState, stateQuery, usableState } from "./shelf.ts";
import type { Probe } from "./terms.ts";

/** Up to this much that the index lacks is ranked as it is read, with no commit. */
const tailBudget = { rows: 512, characters: 256 * 1024 };

/**
 * One shelf as one search sees it: the buckets that it asked for, and the tail, which is the changes that are not
 * indexed yet. The tail's passages take the slots after the stored ones.
 */
export class ShelfView<Row = unknown> {
  readonly shelf: Shelf<Row>;
  readonly state: ShelfState;
  /** The index lacks a change. */
  readonly isBehind: boolean;
  /** The notes that the tail changes. */
  notes: Notes = new Map();
  /** Stored slots whose part the tail replaces, as far as they have been located. */
  readonly outdated = new Set<number>();
  readonly #buckets: readonly number[];
  readonly #rows: Map<number, PostingsRow[]>;
  /** Null for a slot whose passage has gone. */
  readonly #locations = new Map<number, Location | null>();
  #revised: ReadonlyMap<string, unknown> = new Map();
  tailSize = 0;

  private constructor(
    shelf: Shelf<Row>,
    state: ShelfState,
    isBehind: boolean,
    buckets: readonly number[],
    rows: readonly PostingsRow[],
  ) {
    this.shelf = shelf;
    this.state = state;
    this.isBehind = isBehind;
    this.#buckets = buckets;
    this.#rows = groupBy(rows, (row) => row.bucket);
  }

  /** One round trip. */
  static async read<Row>(
    snapshot: Snapshot,
    shelf: Shelf<Row>,
    buckets: readonly number[],
  ): Promise<ShelfView<Row>> {
    const keys = buckets.map((bucket) => [shelf.name, bucket]);
    const [[[stored], rows], isBehind] = await Promise.all([
      snapshot.readLatest([
        stateQuery(shelf.name),
        { table: "searchPostings", keys, columns: ["bucket", "page", "terms", "postings"] },
      ]),
      probeChanges(snapshot, shelf),
    ]);
    const state = usableState(shelf.name, stored);
    return new ShelfView(shelf, state, isBehind(state), buckets, state === stored ? rows : []);
  }

  /** Above every slot. */
  get size(): number {
    return this.state.nextSlot + this.tailSize;
  }

  /** Gives false, and takes nothing, if the tail is too long. */
  async readTail(snapshot: Snapshot): Promise<boolean> {
    const { isComplete, revisions, notes } = await readChanges(snapshot, this.shelf, this.state, tailBudget);
    // A source gives at least one part, however long.
    const all = [...revisions.values()].flatMap(({ passages }) => passages);
    if (!isComplete || all.reduce((sum, { text }) => sum + text.length, 0) > 2 * tailBudget.characters)
      return false;
    const pages = new PageDrafts(this.shelf.name);
    for (const { owner, part, passages } of revisions.values()) {
      for (const passage of passages) {
        const slot = this.size;
        pages.holding(slot).add(slot, passage);
        this.#locations.set(slot, { owner, part, nodeId: passage.nodeId, piece: passage.piece });
        if (++this.tailSize % 64 === 0) await pace();
      }
    }
    for (const draft of pages.values()) {
      for (const bucket of this.#buckets.filter((each) => draft.buckets.has(each)))
        this.#rows.set(bucket, [...(this.#rows.get(bucket) ?? []), draft.merge(bucket)]);
    }
    this.notes = notes;
    this.#revised = revisions;
    for (const [slot, location] of this.#locations) this.#place(slot, location);
    return true;
  }

  #place(slot: number, location: Location | null): void {
    this.#locations.set(slot, location);
    if (slot < this.state.nextSlot && (!location || this.#revised.has(partKey(location))))
      this.outdated.add(slot);
  }

  /** Reads where the passages in `slots` are: one round trip, or none if they are known. */
  async locate(snapshot: Snapshot, slots: readonly number[]): Promise<void> {
    const unknown = [...new Set(slots)].filter((slot) => !this.#locations.has(slot));
    if (unknown.length === 0) return;
    const keys = unknown.map((slot) => [this.shelf.name, slot]);
    const columns = ["slot", "owner", "part", "nodeId", "piece"] as const;
    const [rows] = await snapshot.readLatest([{ table: "searchPassages", keys, columns }]);
    const found = new Map(rows.map((row) => [row.slot, row]));
    for (const slot of unknown) this.#place(slot, found.get(slot) ?? null);
  }

  /** Undefined until the slot has been located. */
  location(slot: number): Location | null | undefined {
    return this.#locations.get(slot);
  }

  /** Visits the terms that a probe finds, page by page. */
  probe({ bucket, needle }: Probe, visit: (term: string, locate: () => Run) => void): void {
    for (const row of this.#rows.get(bucket) ?? []) findTerms(this.shelf.name, row, needle, visit);
  }
}
