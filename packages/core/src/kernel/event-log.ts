import type { CommitEvent } from "../api/events.ts";
import type { Snapshot, Transaction } from "./transaction.ts";

export interface Commit {
  seq: number;
  events: CommitEvent[];
}

const commitsPerPage = 256;
const pagesKept = 4;
const pageOf = (seq: number): number => Math.floor(seq / commitsPerPage);

/** Adds the transaction's events to its writes, and drops the oldest page of the log as a new one starts. */
export function logEvents(transaction: Transaction): void {
  const seq = transaction.nextSeq;
  if (seq % commitsPerPage === 0) transaction.delete("events", [[pageOf(seq) - pagesKept]]);
  if (transaction.events.length === 0) return;
  transaction.put("events", [{ page: pageOf(seq), seq, events: JSON.stringify(transaction.events) }]);
}

/** Whether the log at `seq` still has every commit that followed `after`. */
export function logReaches(after: number, seq: number): boolean {
  return after <= seq && pageOf(after + 1) > pageOf(seq) - pagesKept;
}

export async function commitsAfter(snapshot: Snapshot, after: number): Promise<Commit[]> {
  const page = pageOf(after + 1);
  const rows = await snapshot.read([
    { table: "events", prefix: [page], from: after + 1 },
    { table: "events", prefix: [], from: page + 1 },
  ]);
  return rows.flat().map(({ seq, events }) => ({ seq, events: JSON.parse(events) as CommitEvent[] }));
}
