// What a conversation's next turn needs to know of its proposals. Memory runs the queries in a round trip of its own.
import { describeOutcome } from "../api/proposal-outcome.ts";
import type { ProposalStatus } from "../api/proposals.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Query, StoredRow } from "../storage/contract.ts";
import { presentUnread } from "./present.ts";
import { findVisibleProposals, type ProposalRow, parseRecord } from "./record.ts";

const mostPerRead = 40;

interface Wanted {
  sessionId: string | undefined;
  /** Decisions after this sequence number. Without it, the latest. */
  after: number | undefined;
  ids: readonly string[];
}

interface OutcomeLine {
  id: string;
  decidedSeq: number;
  /** `pending` when only some changes are decided. The proposal then comes again, with a later `decidedSeq`. */
  status: ProposalStatus;
  line: string;
}

async function toOutcomeLine(row: ProposalRow): Promise<OutcomeLine> {
  const proposal = presentUnread(await parseRecord(row));
  const { id, action, documentId, status } = proposal;
  const line = `[proposal ${id}: ${action} ${JSON.stringify(documentId)}, ${status}] ${describeOutcome(proposal)}`;
  return { id, decidedSeq: row.decidedSeq ?? 0, status, line };
}

export const proposalOutcomes = {
  queries({ sessionId, after, ids }: Wanted): Query[] {
    const bound = after === undefined ? { reverse: true } : { from: after + 1 };
    const queries: Query[] = [];
    if (sessionId !== undefined)
      queries.push({
        table: "proposals",
        index: "decided",
        prefix: [sessionId],
        ...bound,
        limit: mostPerRead,
      });
    if (ids.length > 0) queries.push({ table: "proposals", keys: [...new Set(ids)].map((id) => [id]) });
    return queries;
  },

  /** Oldest decision first. */
  async read(snapshot: Snapshot, results: readonly (readonly StoredRow[])[]): Promise<OutcomeLine[]> {
    const byId = new Map((results.flat() as ProposalRow[]).map((row) => [row.id, row]));
    const rows = await findVisibleProposals(snapshot, [...byId.values()]);
    return (await Promise.all(rows.map(toOutcomeLine))).sort((a, b) => a.decidedSeq - b.decidedSeq);
  },

  /** The memories that the session has asked to forget, while that waits for consent. */
  pendingDeletions: {
    query: (sessionId: string): Query => ({
      table: "proposals",
      index: "session",
      prefix: [sessionId, "pending"],
      where: { onMemory: 1 },
      contains: { column: "action", text: '{"type":"delete"' },
      columns: ["documentId"],
    }),
    read: async (_snapshot: Snapshot, rows: readonly StoredRow[]): Promise<string[]> =>
      rows.map((row) => String(row.documentId)),
  },
};
