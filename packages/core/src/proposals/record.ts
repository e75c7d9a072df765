import { AgentDocsError } from "../api/errors.ts";
import type { ProposalEvent, ProposalStatus } from "../api/proposals.ts";
import { identifier, parseInput } from "../api/values.ts";
import { byteLength } from "../common/byte-length.ts";
import { seesScope } from "../kernel/access.ts";
import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";
import type { Action } from "./kinds/index.ts";
import type { Part } from "./kinds/kind.ts";
import { listChangeIds, outlinePlan, type Plan, type PlanOutline } from "./plan.ts";
import type { Outcome } from "./verdicts.ts";

export type ProposalRow = Row<"proposals">;
/** A row without what may be large. */
export type LightRow = Omit<ProposalRow, "packed" | "outcome">;

/** A plan as JSON holds it. The one part of most is about the row's own document. */
export type StoredPlan = Action | { type: "together"; parts: Part<Action>[] };

/** A proposal as it is stored, parsed. */
export interface ProposalRecord {
  row: ProposalRow;
  plan: Plan;
  outcome: Outcome;
}

/** A longer plan is deflated. Its old and new text are mostly alike, so it shrinks a lot. */
const longestPlainPlan = 16 * 1024;

function pipe(data: string | Uint8Array, stream: CompressionStream | DecompressionStream): Response {
  return new Response(new Blob([data as BlobPart]).stream().pipeThrough(stream));
}

export function toStoredPlan({ together, parts }: Plan): StoredPlan {
  const bare = parts.map(({ documentId, action }) => ({ documentId, action }));
  return together ? { type: "together", parts: bare } : (bare[0] as Part<Action>).action;
}

export function toPlan(documentId: string, stored: StoredPlan): Plan {
  return stored.type === "together"
    ? { together: true, parts: stored.parts }
    : { together: false, parts: [{ documentId, action: stored }] };
}

/** The columns that hold a plan. What makes a memory stays plain, so that a purge can search it. */
export async function packPlan(
  plan: Plan,
  isPlain: boolean,
): Promise<Pick<ProposalRow, "action" | "packed" | "size">> {
  const json = JSON.stringify(toStoredPlan(plan));
  const size = byteLength(json);
  if (isPlain || size <= longestPlainPlan) return { action: json, packed: null, size };
  const packed = new Uint8Array(await pipe(json, new CompressionStream("deflate")).arrayBuffer());
  return { action: JSON.stringify({ outline: outlinePlan(plan) }), packed, size };
}

export function parseReplaced({ replaces }: Pick<ProposalRow, "replaces">): string[] {
  return JSON.parse(replaces ?? "[]") as string[];
}

export function readOutline({ documentId, action }: Pick<ProposalRow, "documentId" | "action">): PlanOutline {
  const stored = JSON.parse(action) as StoredPlan | { outline: PlanOutline };
  return "outline" in stored ? stored.outline : outlinePlan(toPlan(documentId, stored));
}

/** Format 1 had no stale changes, showed one change for a new document, and kept a memory's old text in the outcome. */
function upgradeFormat1(record: ProposalRecord): ProposalRecord {
  const { row, plan } = record;
  const { replaced, ...outcome } = record.outcome as Outcome & { replaced?: string };
  const { action } = plan.parts[0] as Part<Action>;
  if (row.status === "pending" || row.decisions > 0) return record;
  if (action.type === "remember") action.before ??= replaced ?? "";
  if (outcome.accepted && outlinePlan(plan).whole) outcome.accepted.only = listChangeIds(plan);
  if (row.status === "conflict") outcome.stale ??= outcome.accepted?.only;
  return { row, plan, outcome };
}

export async function parseRecord(row: ProposalRow): Promise<ProposalRecord> {
  const json = row.packed ? await pipe(row.packed, new DecompressionStream("deflate")).text() : row.action;
  const plan = toPlan(row.documentId, JSON.parse(json) as StoredPlan);
  return upgradeFormat1({ row, plan, outcome: JSON.parse(row.outcome ?? "{}") as Outcome });
}

/** The rows of the handle's scopes that concern nothing outside its subtree. */
export async function findVisibleProposals<
  Found extends Pick<ProposalRow, "scope" | "onMemory" | "documentId" | "action">,
>(snapshot: Snapshot, rows: readonly Found[]): Promise<Found[]> {
  const inScope = rows.filter((row) => seesScope(snapshot, row.scope));
  const subtree = inScope.length > 0 ? await snapshot.subtree() : undefined;
  if (!subtree) return inScope;
  return inScope.filter((row) => row.onMemory || readOutline(row).places.every((id) => subtree.has(id)));
}

/** The same for an id that never existed and for one that the handle may not see. */
function proposalNotFound(id: string): AgentDocsError {
  const message = `There is no proposal ${JSON.stringify(id)}. List the proposals for the right id.`;
  return new AgentDocsError("not_found", message, { id });
}

export async function readRecord(snapshot: Snapshot, id: string): Promise<ProposalRecord> {
  const [rows] = await snapshot.read([{ table: "proposals", keys: [[parseInput(identifier, id, "id")]] }]);
  const [row] = await findVisibleProposals(snapshot, rows);
  if (!row) throw proposalNotFound(id);
  return parseRecord(row);
}

/** Lets a proposal on several documents be found by each, with its status as it is now. */
export function putLinks(
  transaction: Transaction,
  { id, status }: ProposalRow,
  documentIds: readonly string[],
): void {
  transaction.put(
    "proposalLinks",
    documentIds.slice(1).map((documentId) => ({ documentId, proposalId: id, status })),
  );
}

export function emitProposalEvent(
  transaction: Transaction,
  type: ProposalEvent["type"],
  { row, plan }: ProposalRecord,
  agent: boolean,
): void {
  const actions = new Map(plan.parts.map(({ documentId, action }) => [documentId, action]));
  for (const [index, [documentId, action]] of [...actions].entries()) {
    const parent = action.type === "create" ? (action.input.parentId ?? "") : undefined;
    transaction.emit(
      {
        type,
        proposalId: row.id,
        documentId: index === 0 ? row.documentId : documentId,
        status: row.status as ProposalStatus,
      },
      {
        agent,
        action: type === "proposal.updated" ? "decided" : undefined,
        scope: row.scope,
        place: row.onMemory || action.type === "remember" ? null : parent,
      },
    );
  }
}
