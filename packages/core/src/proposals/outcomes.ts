// What a conversation's next turn needs to know of its proposals.
import { describeOutcome, mostNamedChanges } from "../api/proposal-outcome.ts";
import type { ProposalStatus } from "../api/proposals.ts";
import { groupBy } from "../common/group-by.ts";
import { wordSpans } from "../diff/index.ts";
import { seesScope } from "../kernel/access.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { OutcomeLine, ProposalOutcomes } from "../memory/index.ts";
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
const columns = ["id", "scope", "decidedSeq", "outcomeLine"] as const;

type DecidedRow = Pick<ProposalRow, (typeof columns)[number]>;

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

/** It reads the plans only for a handle with a subtree, and for rows that have no line stored. */
async function toOutcomeLines(snapshot: Snapshot, rows: readonly DecidedRow[]): Promise<OutcomeLine[]> {
  const lines: OutcomeLine[] = [];
  const keys: string[][] = [];
  for (const { id, decidedSeq, outcomeLine } of rows.filter(({ scope }) => seesScope(snapshot, scope))) {
    if (outcomeLine === null || snapshot.access.under !== null) keys.push([id]);
    else lines.push({ id, decidedSeq: decidedSeq ?? 0, line: outcomeLine });
  }
  const [whole = []] = keys.length > 0 ? await snapshot.read([{ table: "proposals", keys }]) : [];
  for (const row of await findVisibleProposals(snapshot, whole)) {
    const line = row.outcomeLine ?? writeOutcomeLine(await parseRecord(row));
    lines.push({ id: row.id, decidedSeq: row.decidedSeq ?? 0, line });
  }
  return lines.sort((a, b) => a.decidedSeq - b.decidedSeq);
}

export const proposalOutcomes: ProposalOutcomes = {
  async readSince(snapshot, sessionId, seq) {
    const [rows] = await snapshot.read([
      {
        table: "proposals",
        index: "decided",
        prefix: [sessionId],
        from: seq + 1,
        limit: mostPerRead,
        columns,
      },
    ]);
    return toOutcomeLines(snapshot, rows);
  },

  async readByIds(snapshot, ids) {
    if (ids.length === 0) return [];
    const keys = Array.from(new Set(ids), (id) => [id]);
    return toOutcomeLines(snapshot, (await snapshot.read([{ table: "proposals", keys, columns }]))[0]);
  },

  async readPendingDeletions(snapshot, sessionId) {
    const [rows] = await snapshot.read([
      {
        table: "proposals",
        index: "session",
        prefix: [sessionId, "pending"],
        where: { onMemory: 1 },
        contains: { column: "action", text: '{"type":"delete"' },
        columns: ["documentId", "scope"],
      },
    ]);
    return rows.filter(({ scope }) => seesScope(snapshot, scope)).map(({ documentId }) => documentId);
  },
};
