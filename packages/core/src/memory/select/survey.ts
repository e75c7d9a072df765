import { foldKey } from "../../documents/memory-digests.ts";
import { visibleScopes } from "../../kernel/access.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Range } from "../../storage/contract.ts";
import { isExpired, liveMemories, type MemoryNote, noteColumns } from "../rows.ts";

/** The memories that may go in a block whatever the message is. Each list has the last changed first. */
export interface Survey {
  /** The sequence number of the latest change that it holds. */
  seq: number;
  /** How many memories are neither deleted nor expired. */
  total: number;
  pinned: MemoryNote[];
  instruction: MemoryNote[];
  identity: MemoryNote[];
  preference: MemoryNote[];
  keyed: MemoryNote[];
  newest: MemoryNote[];
  /** `newest` has every memory that changed after this sequence number. */
  coversAfter: number;
  /** Whether a memory is live, has not expired, and has no key that an earlier scope holds. */
  isCurrent(note: MemoryNote): boolean;
}

/** An id, a word or two and a line break. A list of budget / this many memories is all that a block can take. */
const shortLine = 10;

/** One round trip, whose rows follow the budget and not the number of memories. */
export async function readSurvey(snapshot: Snapshot, budget: number): Promise<Survey> {
  const scopes = visibleScopes(snapshot);
  const table = "documents";
  const limit = Math.min(Math.ceil(budget / shortLine) + 1, 2 ** 20);
  const list = (
    range: (scope: string) => Omit<Range, "table" | "columns" | "count">,
  ): Promise<MemoryNote[][]> =>
    snapshot.read(
      scopes.map(
        (scope) => ({ ...range(scope), table, columns: noteColumns, reverse: true, limit }) as const,
      ),
    );
  const inCategory = (name: string): Promise<MemoryNote[][]> =>
    list((scope) => ({ index: "category", prefix: [scope, name, 0] }));
  const count = async (range: (scope: string) => Range): Promise<number> => {
    const counts = await snapshot.read(scopes.map((scope) => ({ ...range(scope), count: true as const })));
    return counts.reduce((sum, [row]) => sum + row.count, 0);
  };
  const keyColumns = ["key", "expiresAt"] as const;
  const [live, expired, ownKeys, newest, pinned, keyed, instruction, identity, preference] =
    await Promise.all([
      count(liveMemories),
      count((scope) => ({ table, index: "expiry", prefix: [scope, 0], to: snapshot.now })),
      snapshot.read(
        scopes
          .slice(0, -1)
          .map((scope) => ({ table, index: "keyed", prefix: [scope, 0], columns: keyColumns }) as const),
      ),
      list(liveMemories),
      list((scope) => ({ index: "pinned", prefix: [scope, 1, 0] })),
      list((scope) => ({ index: "keyed", prefix: [scope, 0] })),
      inCategory("instruction"),
      inCategory("identity"),
      inCategory("preference"),
    ]);

  const firstHolders = new Map<string, number>();
  for (const [precedence, rows] of [...ownKeys.entries()].reverse())
    for (const row of rows)
      if (!isExpired(row, snapshot.now)) firstHolders.set(foldKey(row.key ?? ""), precedence);
  const isOverridden = ({ key, scope }: MemoryNote): boolean =>
    key !== null &&
    firstHolders.size > 0 &&
    (firstHolders.get(foldKey(key)) ?? scopes.length) < scopes.indexOf(scope);
  const isCurrent = (note: MemoryNote): boolean =>
    !note.deleted && !isExpired(note, snapshot.now) && !isOverridden(note);
  const merge = (lists: MemoryNote[][]): MemoryNote[] =>
    lists
      .flat()
      .filter(isCurrent)
      .sort((a, b) => b.seq - a.seq || b.createdSeq - a.createdSeq);
  const overridden = keyed.flat().filter((note) => !isExpired(note, snapshot.now) && isOverridden(note));
  return {
    seq: Math.max(...newest.map(([latest]) => latest?.seq ?? 0)),
    total: live - expired - overridden.length,
    pinned: merge(pinned),
    instruction: merge(instruction),
    identity: merge(identity),
    preference: merge(preference),
    keyed: merge(keyed),
    newest: merge(newest),
    coversAfter: Math.max(...newest.map((notes) => notes[limit - 1]?.seq ?? 0)),
    isCurrent,
  };
}
