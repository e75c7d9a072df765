import { foldKey } from "../../documents/memory-digests.ts";
import { partitionTally } from "../../documents/partitions.ts";
import { visibleScopes } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { countWithTally, readTally } from "../../kernel/tally.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Range } from "../../storage/contract.ts";
import type { Style } from "../render/style.ts";
import { isExpired, liveMemories, type MemoryNote, noteColumns } from "../rows.ts";

/** The memories that may go in a block whatever the message is. Each list has the last changed first. */
export interface Survey {
  /** The sequence number of the latest change that it holds. */
  seq: number;
  /** How many memories are current. */
  total: number;
  pinned: MemoryNote[];
  /** Instructions, identity, memories with a key and preferences, a list for each. */
  standing: MemoryNote[][];
  newest: MemoryNote[];
  /** `newest` has every memory that changed after this sequence number. */
  coversAfter: number;
  /** Whether a memory is live, has not expired, and has no key that an earlier scope holds. */
  isCurrent(note: MemoryNote): boolean;
}

/** A survey that has read only the latest memories. */
export interface StartedSurvey extends Pick<Survey, "isCurrent"> {
  /** They are all that there are, so `finish` reads nothing. */
  hasAll: boolean;
  /** They take more than the budget by themselves. */
  exceedsBudget: boolean;
  /** At most two more round trips. */
  finish(): Promise<Survey>;
}

/** A kind of memory, as a range of one scope's rows and as a test of one row. */
interface MemoryList {
  range(scope: string): Pick<Range, "index" | "prefix">;
  holds(note: MemoryNote): boolean;
}

/** The end of a list in one scope, the last changed first. */
interface ListEnd {
  notes: MemoryNote[];
  isCutOff: boolean;
}

const inCategory = (name: string): MemoryList => ({
  range: (scope) => ({ index: "category", prefix: [scope, name, 0] }),
  holds: ({ category }) => category === name,
});
const pinnedList: MemoryList = {
  range: (scope) => ({ index: "pinned", prefix: [scope, 1, 0] }),
  holds: ({ pinned }) => pinned === 1,
};
const keyedList: MemoryList = {
  range: (scope) => ({ index: "keyed", prefix: [scope, 0] }),
  holds: ({ key }) => key !== null,
};
const lists = [
  pinnedList,
  inCategory("instruction"),
  inCategory("identity"),
  keyedList,
  inCategory("preference"),
];

/** Tokens in a line: with a word or two, and with a short sentence. */
const lineTokens = { least: 10, usual: 24 };
/** Even a clipped line shows about this much of its memory. */
const shownLength = 200;

/** Gives the test for a memory whose key an earlier scope holds. */
async function readOverrides(snapshot: Snapshot): Promise<(note: MemoryNote) => boolean> {
  const scopes = visibleScopes(snapshot);
  const source = { table: "documents", columns: ["key", "expiresAt"] } as const;
  const keyed = await snapshot.read(
    scopes.slice(0, -1).map((scope) => ({ ...source, ...keyedList.range(scope) })),
  );
  const held = keyed.map(
    (rows) => new Set(rows.flatMap((row) => (isExpired(row, snapshot.now) ? [] : foldKey(row.key ?? "")))),
  );
  return ({ key, scope }) =>
    key !== null && held.slice(0, scopes.indexOf(scope)).some((keys) => keys.has(foldKey(key)));
}

async function countRows(snapshot: Snapshot, range: (scope: string) => Range): Promise<number> {
  const counts = await snapshot.read(
    visibleScopes(snapshot).map((scope) => ({ ...range(scope), count: true as const })),
  );
  return counts.reduce((sum, [{ count }]) => sum + count, 0);
}

/** One round trip. The rows that a survey reads follow the budget, and not the number of memories. */
export async function startSurvey(
  handle: Handle,
  snapshot: Snapshot,
  { budget, measure }: Style,
): Promise<StartedSurvey> {
  const scopes = visibleScopes(snapshot);
  const linesOf = (tokens: number): number => Math.min(Math.ceil(budget / tokens) + 1, 2 ** 20);
  const readEnds = async (range: MemoryList["range"], limit: number): Promise<ListEnd[]> => {
    const window = { table: "documents", columns: noteColumns, reverse: true, limit } as const;
    const found = await snapshot.read(scopes.map((scope) => ({ ...range(scope), ...window })));
    return found.map((notes) => ({ notes, isCutOff: notes.length === limit }));
  };
  const tally = partitionTally(snapshot, { partitions: scopes.map(liveMemories) });
  const [latest, expired, isOverridden, storedTally] = await Promise.all([
    readEnds(liveMemories, linesOf(lineTokens.usual)),
    countRows(snapshot, (scope) => ({
      table: "documents",
      index: "expiry",
      prefix: [scope, 0],
      to: snapshot.now,
    })),
    readOverrides(snapshot),
    readTally(snapshot, tally),
  ]);

  const isCurrent = (note: MemoryNote): boolean =>
    !note.deleted && !isExpired(note, snapshot.now) && !isOverridden(note);
  const merge = (ends: readonly ListEnd[]): MemoryNote[] =>
    ends
      .flatMap(({ notes }) => notes.filter(isCurrent))
      .sort((a, b) => b.seq - a.seq || b.createdSeq - a.createdSeq);
  const isWhole = (ends: readonly ListEnd[]): boolean => !ends.some(({ isCutOff }) => isCutOff);
  const fillsBudget = (ends: readonly ListEnd[]): boolean => {
    let used = 0;
    return merge(ends).some(({ id, text }) => {
      used += measure(`[${id}] ${text?.slice(0, shownLength).toWellFormed()}`);
      return used > budget;
    });
  };
  /** For a list whose lines were short, or whose end had expired. */
  const readFurther = (range: MemoryList["range"]): Promise<ListEnd[]> =>
    readEnds(range, linesOf(lineTokens.least) + expired);
  const readList = async ({ range }: MemoryList): Promise<ListEnd[]> => {
    const ends = await readEnds(range, linesOf(lineTokens.usual));
    return isWhole(ends) || fillsBudget(ends) ? ends : readFurther(range);
  };
  const toSurvey = (ends: ListEnd[], total: number, [pinned = [], ...standing]: MemoryNote[][]): Survey => ({
    seq: Math.max(...ends.map(({ notes }) => notes[0]?.seq ?? 0)),
    total,
    pinned,
    standing,
    newest: merge(ends),
    coversAfter: Math.max(...ends.map(({ notes, isCutOff }) => (isCutOff && notes.at(-1)?.seq) || 0)),
    isCurrent,
  });

  const hasAll = isWhole(latest);
  const exceedsBudget = !hasAll && fillsBudget(latest);
  const finish = async (): Promise<Survey> => {
    if (hasAll) {
      const all = merge(latest);
      return toSurvey(
        latest,
        all.length,
        lists.map(({ holds }) => all.filter(holds)),
      );
    }
    const [newest, live, listed] = await Promise.all([
      exceedsBudget ? latest : readFurther(liveMemories),
      countWithTally(handle, snapshot, tally, () => countRows(snapshot, liveMemories), storedTally),
      Promise.all(lists.map(readList)),
    ]);
    const overridden = (listed[lists.indexOf(keyedList)] ?? [])
      .flatMap(({ notes }) => notes)
      .filter((note) => !isExpired(note, snapshot.now) && isOverridden(note));
    const total = isWhole(newest) ? merge(newest).length : live - expired - overridden.length;
    return toSurvey(newest, total, listed.map(merge));
  };
  return { hasAll, exceedsBudget, isCurrent, finish };
}
