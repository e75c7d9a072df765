import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";
import { createdAfter, liveMemories } from "./notes.ts";

export type Tally = Row<"memoryCounts">;

export interface MemoryCount {
  /** Neither deleted nor expired. */
  current: number;
  /** Set when storing it would save the next count some work. */
  tally?: Tally;
}

const tallyId = 0;
/** Up to this many rows are cheaper to count again than a write is. */
const longestTail = 32;

const live = { table: "documents", ...liveMemories } as const;
const deleted = { ...live, prefix: [1, "memory"] } as const;

/** Counts only what changed since the stored tally, so that the cost does not follow the number of memories. */
export async function countMemories(snapshot: Snapshot): Promise<MemoryCount> {
  const [[stored], [binned], [expired]] = await snapshot.read([
    { table: "memoryCounts", keys: [[tallyId]] },
    { ...deleted, count: true },
    { table: "documents", index: "expiry", prefix: [0], to: snapshot.now, count: true },
  ]);
  let tail: number;
  let count: number;
  if (stored) {
    const since = { from: stored.seq + 1, columns: ["createdSeq"] } as const;
    const changed = (
      await snapshot.read([
        { ...live, ...since },
        { ...deleted, ...since },
      ])
    ).flat();
    tail = changed.length;
    count = stored.count + changed.filter((row) => createdAfter(row, stored.seq)).length;
  } else {
    tail = (await snapshot.rows({ ...live, count: true }))[0].count;
    count = tail + binned.count;
  }
  const current = count - binned.count - expired.count;
  return tail > longestTail
    ? { current, tally: { id: tallyId, seq: snapshot.seq ?? 0, count } }
    : { current };
}

/** Counts afresh, since a purge may have come between the caller's count and this write. */
export async function storeTally(transaction: Transaction): Promise<void> {
  const { tally } = await countMemories(transaction);
  transaction.kind = "derived";
  transaction.put("memoryCounts", tally ? [tally] : []);
}

export function dropTally(transaction: Transaction): void {
  transaction.delete("memoryCounts", [[tallyId]]);
}
