// What a conversation's next turn needs to know of its proposals. Memory runs the queries in a round trip of its own.
import { describeOutcome } from "../api/proposal-outcome.ts";
import type { Proposal, ProposalStatus } from "../api/proposals.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Query, StoredRow } from "../storage/contract.ts";
import { present } from "./present.ts";
import type { ProposalRow } from "./record.ts";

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

function toOutcomeLine(row: ProposalRow, proposal: Proposal): OutcomeLine {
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
    const rows = [...byId.values()];
    return (await present(snapshot, rows))
      .map((proposal, index) => toOutcomeLine(rows[index] as ProposalRow, proposal))
      .sort((a, b) => a.decidedSeq - b.decidedSeq);
  },

  /** The memories that the session has asked to forget, while that waits for consent. */
  pendingDeletions: {
    query: (sessionId: string): Query => ({
      table: "proposals",
      index: "status",
      prefix: ["pending"],
      where: { sessionId },
      contains: { column: "action", text: '{"type":"delete"' },
      columns: ["documentId"],
    }),
    read: async (_snapshot: Snapshot, rows: readonly StoredRow[]): Promise<string[]> =>
      rows.map((row) => String(row.documentId)),
  },
};
