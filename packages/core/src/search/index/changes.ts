import type { Snapshot } from "../../kernel/transaction.ts";
import type { Key, Range, StoredRow } from "../../storage/contract.ts";
import type { Feed, Notes, Revision } from "../source.ts";
import { notesReader, type Shelf, type ShelfState } from "./shelf.ts";

/** The last row of a feed that is indexed, by its `order`. At the end of a commit it is the `seq` alone. */
type Cursor = Key;

export interface Changes {
  /** One for each part. */
  revisions: Revision[];
  notes: Notes;
  /** Where the feeds stand after these. */
  cursors: string;
  taken: number;
  /** The shelf lacks nothing else. */
  isComplete: boolean;
}

export interface Budget {
  rows: number;
  characters: number;
}

/** Up to this much that the index lacks is ranked as it is read, with no commit. */
export const tailBudget: Budget = { rows: 500, characters: 256 * 1024 };

const partKey = ({ owner, part }: Pick<Revision, "owner" | "part">): string => `${part} ${owner}`;

const parseCursors = (state: ShelfState): (Cursor | undefined)[] => JSON.parse(state.cursors) as Cursor[];

/** The ranges that hold a feed's rows after the cursor, in order. No stored text has a NUL. */
function rangesAfter({ range }: Feed, cursor: Cursor, limit: number): Range[] {
  return cursor
    .map((value, depth) => ({
      ...range,
      prefix: [...range.prefix, ...cursor.slice(0, depth)],
      from: typeof value === "number" ? value + 1 : `${value}\u0001`,
      limit,
    }))
    .reverse();
}

function expiredRange(shelf: Shelf, now: number, limit: number) {
  const columns = ["owner", "part"] as const;
  return { table: "searchPassages", index: "expiry", prefix: [shelf.name], to: now, limit, columns } as const;
}

/** One round trip. Gives a test of whether a state lacks a change, or holds a memory that has expired. */
export async function probeChanges(
  snapshot: Snapshot,
  shelf: Shelf,
): Promise<(state: ShelfState) => boolean> {
  const [expired, ...latest]: StoredRow[][] = await snapshot.read([
    expiredRange(shelf, snapshot.now, 1),
    ...shelf.source
      .feeds(shelf.scope)
      .map(({ range }): Range => ({ ...range, reverse: true, limit: 1, columns: ["seq"] })),
  ]);
  return (state) => {
    const cursors = parseCursors(state);
    const isBehind = ([row]: StoredRow[], feed: number): boolean => {
      const [seq = -1, ...within] = cursors[feed] ?? [];
      return within.length > 0 || (row !== undefined && Number(row.seq) > Number(seq));
    };
    return Boolean(expired?.length) || latest.some(isBehind);
  };
}

/** The oldest changes that the shelf lacks. */
export async function readChanges(
  snapshot: Snapshot,
  shelf: Shelf,
  state: ShelfState,
  budget: Budget,
): Promise<Changes> {
  const feeds = shelf.source.feeds(shelf.scope);
  const stored = parseCursors(state);
  const cursors = feeds.map((_, feed) => stored[feed] ?? [-1]);
  const [[expired], ...found] = await Promise.all([
    snapshot.read([expiredRange(shelf, snapshot.now, budget.rows)]),
    ...feeds.map((feed, index) => snapshot.read(rangesAfter(feed, cursors[index] as Cursor, budget.rows))),
  ]);
  const lists = found.map((ranges) => (ranges.flat() as StoredRow[]).slice(0, budget.rows));
  const changed = lists.flat() as never[];
  // An empty state may stand for a shelf of another version, whose notes must not be believed.
  const readNotes = state.revision === 0 ? async () => new Map() : notesReader(snapshot, shelf.name);
  const revised = await shelf.source.revise(snapshot, changed, budget.characters, readNotes);

  let left = revised.taken;
  for (const [feed, rows] of lists.entries()) {
    const last = rows[Math.min(left, rows.length) - 1];
    const isDrained = left >= rows.length && rows.length < budget.rows;
    const cursor = last ? feeds[feed]?.order.map((column) => last[column] as string | number) : cursors[feed];
    cursors[feed] = cursor?.slice(0, isDrained ? 1 : undefined) ?? [];
    left -= rows.length;
  }
  const revisions = [
    ...expired.map(({ owner, part }) => ({ owner, part, passages: [] })),
    ...revised.revisions,
  ];
  return {
    revisions: [...new Map(revisions.map((revision) => [partKey(revision), revision])).values()],
    notes: revised.notes,
    cursors: JSON.stringify(cursors),
    taken: revised.taken,
    isComplete: left === 0 && [expired, ...lists].every((rows) => rows.length < budget.rows),
  };
}

/** The cursors without the id of an owner that is being erased. That commit's rows are then compared once more. */
export function cursorsWithout(state: ShelfState, owners: ReadonlySet<unknown>): string {
  const cursors = parseCursors(state);
  return JSON.stringify(
    cursors.map((cursor) => (cursor?.some((value) => owners.has(value)) ? [Number(cursor[0]) - 1] : cursor)),
  );
}
