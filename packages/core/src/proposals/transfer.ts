import * as z from "zod/v4";
import { AgentDocsError } from "../api/errors.ts";
import { mostParts } from "../api/proposals.ts";
import { storedTime } from "../api/transfer.ts";
import { identifier, listOf, proposalStatus, text, versionNumber } from "../api/values.ts";
import { pace } from "../common/pace.ts";
import { isUnlimited, noScope, seesScope } from "../kernel/access.ts";
import type { Handle } from "../kernel/handle.ts";
import { fromIso, toIso } from "../kernel/time.ts";
import { type Snapshot, type Transaction, thisCommit } from "../kernel/transaction.ts";
import { getKind, isKindName } from "./kinds/index.ts";
import { outlinePlan } from "./plan.ts";
import {
  findVisibleProposals,
  type ProposalRow,
  packPlan,
  parseRecord,
  parseReplaced,
  putLinks,
  type StoredPlan,
  toPlan,
  toStoredPlan,
} from "./record.ts";
import type { Outcome } from "./verdicts.ts";

const mostPerRead = 500;
const bytesPerRead = 4 * 1024 * 1024;

const ids = listOf(identifier, Number.POSITIVE_INFINITY);

function isAction(action: unknown): boolean {
  const type = (action as { type?: unknown } | null)?.type;
  return isKindName(type) && getKind(type).schema.safeParse(action).success;
}

const together = z.object({
  type: z.literal("together"),
  parts: listOf(z.object({ documentId: identifier, action: z.custom(isAction) }), mostParts).refine(
    (parts) => parts.length > 0,
  ),
});

const outcome = z.object({
  accepted: z.object({ only: ids, amend: z.record(identifier, text) }).optional(),
  stale: ids.optional(),
  rejected: ids.optional(),
  approvalId: identifier.optional(),
  reason: text.optional(),
  replaced: text.optional(),
  replacedBy: identifier.optional(),
  version: versionNumber.optional(),
  refs: z.record(identifier, ids).optional(),
});

const schema = z.strictObject({
  id: identifier,
  documentId: identifier,
  status: proposalStatus,
  createdAt: storedTime,
  actor: identifier,
  byAgent: z.boolean(),
  sessionId: identifier.nullable(),
  toolCallId: identifier.nullable(),
  callKey: identifier.nullable(),
  step: identifier.nullable(),
  decidedAt: storedTime.nullable(),
  decidedBy: identifier.nullable(),
  // Checked, but kept as it is: a change has fields that only the engine reads.
  action: z.custom<StoredPlan>((plan) => isAction(plan) || together.safeParse(plan).success, "is damaged"),
  outcome: outcome.nullable(),
  // Format 1 has none of these.
  scope: identifier.optional(),
  onMemory: z.boolean().optional(),
  summary: text.nullish(),
  replaces: ids.optional(),
  pendingDigest: identifier.nullish(),
  decisions: z.int().min(0).optional(),
});

type ExportedProposal = z.output<typeof schema>;

async function exportProposal(stored: ProposalRow): Promise<ExportedProposal> {
  const { row, plan, outcome } = await parseRecord(stored);
  const { id, documentId, actor, sessionId, toolCallId, callKey, step, decidedBy } = row;
  return {
    ...{ id, documentId, actor, sessionId, toolCallId, callKey, step, decidedBy },
    summary: row.summary,
    pendingDigest: row.pendingDigest,
    decisions: row.decisions,
    ...(row.scope && { scope: row.scope }),
    status: row.status as ExportedProposal["status"],
    createdAt: toIso(row.createdAt),
    decidedAt: toIso(row.decidedAt),
    byAgent: row.byAgent === 1,
    onMemory: row.onMemory === 1,
    replaces: parseReplaced(row),
    action: toStoredPlan(plan),
    outcome: row.outcome === null ? null : outcome,
  };
}

/** Oldest first, in batches that are bounded in bytes. */
async function* readProposals(handle: Handle, snapshot: Snapshot): AsyncIterable<ExportedProposal[]> {
  const [all] = await snapshot.read([{ table: "proposals", prefix: [], columns: ["id", "seq", "size"] }]);
  const waiting = all.toSorted((a, b) => b.seq - a.seq);
  while (waiting.length > 0) {
    const keys: string[][] = [];
    // A row of format 1 does not say its size.
    for (let room = bytesPerRead; room > 0 && keys.length < mostPerRead && waiting.length > 0; ) {
      const { id, size } = waiting.pop() as (typeof all)[number];
      keys.push([id]);
      room -= size || bytesPerRead / 8;
    }
    const [rows] = await snapshot.read([{ table: "proposals", keys }]);
    const visible = isUnlimited(handle) ? rows : await findVisibleProposals(snapshot, rows);
    yield await Promise.all(visible.toSorted((a, b) => a.seq - b.seq).map(exportProposal));
  }
}

interface Arrival {
  row: ProposalRow;
  documentIds: string[];
}

async function packProposal({
  action,
  outcome,
  replaces = [],
  ...fields
}: ExportedProposal): Promise<Arrival> {
  const plan = toPlan(fields.documentId, action);
  const makesMemory =
    action.type === "remember" || (action.type === "create" && action.input.type === "memory");
  const {
    scope = noScope,
    onMemory = makesMemory,
    summary = null,
    pendingDigest = null,
    decisions = 0,
  } = fields;
  const row: ProposalRow = {
    ...fields,
    ...{ scope, summary, pendingDigest, decisions },
    ...(await packPlan(plan, onMemory)),
    onMemory: Number(onMemory),
    seq: 0,
    createdAt: Date.parse(fields.createdAt),
    byAgent: Number(fields.byAgent),
    replaces: replaces.length > 0 ? JSON.stringify(replaces) : null,
    hasTwin: Number(pendingDigest !== null),
    decidedSeq: null,
    outcomeLine: null,
    decidedAt: fromIso(fields.decidedAt),
    outcome: outcome && JSON.stringify(outcome satisfies Outcome),
  };
  return { row, documentIds: outlinePlan(plan).documentIds };
}

/** Imported proposals keep their order, and list as older than any that are here. */
async function writeProposals(
  handle: Handle,
  transaction: Transaction,
  arrivals: readonly Arrival[],
): Promise<void> {
  const [here] = await transaction.read([{ table: "proposals", prefix: [], columns: ["id", "seq"] }]);
  const taken = new Set(here.map(({ id }) => id));
  const firstSeq = here.reduce((least, { seq }) => Math.min(least, seq), thisCommit) - arrivals.length;
  for (const { row, documentIds } of arrivals) {
    if (!isUnlimited(handle) && !seesScope(handle, row.scope))
      throw new AgentDocsError(
        "forbidden",
        "The export has proposals of another scope. Import it with no scope.",
      );
    if (taken.has(row.id))
      throw new AgentDocsError(
        "conflict",
        `A proposal with the id ${JSON.stringify(row.id)} is here already. Import into another workspace.`,
        { id: row.id },
      );
    taken.add(row.id);
    putLinks(transaction, row, documentIds);
    await pace();
  }
  transaction.put(
    "proposals",
    arrivals.map(({ row }, index) => ({ ...row, seq: firstSeq + index })),
  );
}

export const proposalTransfer = { schema, read: readProposals, keep: packProposal, write: writeProposals };
