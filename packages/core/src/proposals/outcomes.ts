// What a conversation's next turn needs to know of its proposals. Memory runs the queries in a round trip of its own.
import { describeOutcome, mostNamedChanges } from "../api/proposal-outcome.ts";
import type { ProposalStatus } from "../api/proposals.ts";
import { groupBy } from "../common/group-by.ts";
import { wordSpans } from "../diff/index.ts";
import { seesScope } from "../kernel/access.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Query, StoredRow } from "../storage/contract.ts";
import { listChanges } from "./changes.ts";
import { outlinePlan } from "./plan.ts";
import {
  findVisibleProposals,
  type ProposalRecord,
  type ProposalRow,
  parseRecord,
  parseReplaced,
} from "./record.ts";
import { createVerdictLookup } from "./verdicts.ts";

const mostPerRead = 40;
const columns = ["id", "scope", "status", "decidedSeq", "outcomeLine"] as const;

type DecidedRow = Pick<ProposalRow, (typeof columns)[number]>;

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

/** A decision stores this, so that no turn has to read a plan, however large. */
export function writeOutcomeLine(record: ProposalRecord): string {
  const { row, plan, outcome } = record;
  const changes = listChanges(plan, outcome, createVerdictLookup(record));
  const byVerdict = groupBy(changes, (change) => change.status);
  for (const verdict of ["rejected", "conflict"] as const)
    for (const change of byVerdict.get(verdict)?.slice(0, mostNamedChanges) ?? [])
      change.spans = wordSpans(change.before, change.after);
  const status = row.status as ProposalStatus;
  const { reason = null, replacedBy = null } = outcome;
  const sentences = describeOutcome({ status, changes, reason, replacedBy, replaces: parseReplaced(row) });
  return `[proposal ${row.id}: ${outlinePlan(plan).action} ${JSON.stringify(row.documentId)}, ${status}] ${sentences}`;
}

/** The lines by id. It reads the plans only for a handle with a subtree, and for rows that have no line stored. */
async function findLines(snapshot: Snapshot, rows: readonly DecidedRow[]): Promise<Map<string, string>> {
  const lines = new Map<string, string>();
  const keys: string[][] = [];
  for (const { id, outcomeLine } of rows) {
    if (outcomeLine !== null && snapshot.access.under === null) lines.set(id, outcomeLine);
    else keys.push([id]);
  }
  const [whole = []] = keys.length > 0 ? await snapshot.read([{ table: "proposals", keys }]) : [];
  for (const row of await findVisibleProposals(snapshot, whole))
    lines.set(row.id, row.outcomeLine ?? writeOutcomeLine(await parseRecord(row)));
  return lines;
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
        columns,
      });
    if (ids.length > 0)
      queries.push({ table: "proposals", keys: [...new Set(ids)].map((id) => [id]), columns });
    return queries;
  },

  /** Oldest decision first. */
  async read(snapshot: Snapshot, results: readonly (readonly StoredRow[])[]): Promise<OutcomeLine[]> {
    const byId = new Map((results.flat() as DecidedRow[]).map((row) => [row.id, row]));
    const rows = [...byId.values()].filter(({ scope }) => seesScope(snapshot, scope));
    const lines = await findLines(snapshot, rows);
    const outcomes = rows.flatMap(({ id, decidedSeq, status }) => {
      const line = lines.get(id);
      return line ? [{ id, decidedSeq: decidedSeq ?? 0, status: status as ProposalStatus, line }] : [];
    });
    return outcomes.sort((a, b) => a.decidedSeq - b.decidedSeq);
  },

  /** The memories that the session has asked to forget, while that waits for consent. */
  pendingDeletions: {
    query: (sessionId: string): Query => ({
      table: "proposals",
      index: "session",
      prefix: [sessionId, "pending"],
      where: { onMemory: 1 },
      contains: { column: "action", text: '{"type":"delete"' },
      columns: ["documentId", "scope"],
    }),
    read: async (snapshot: Snapshot, rows: readonly StoredRow[]): Promise<string[]> =>
      rows
        .filter(({ scope }) => seesScope(snapshot, String(scope)))
        .map(({ documentId }) => String(documentId)),
  },
};
