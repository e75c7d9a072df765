import type { MoveInput } from "../api/documents.ts";
import type { Change } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { RememberInput } from "../api/memory.ts";
import type { AcceptInput, ProposalEvent, ProposalStatus } from "../api/proposals.ts";
import { identifier, parseInput } from "../api/values.ts";
import type { NewDocument } from "../documents/create.ts";
import type { Fields } from "../documents/fields.ts";
import { digestOf } from "../hash.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";

export type ProposalRow = Row<"proposals">;

/** A field's stored value, before and after. */
export interface FieldChange {
  id: string;
  field: keyof Fields;
  before: Fields[keyof Fields];
  after: Fields[keyof Fields];
}

/**
 * What a proposal would do. It names other documents only by id, so that purging one leaves none of its text here.
 * Those with no list of changes have the one change `c1`.
 */
export type Action =
  | { type: "edit" | "content" | "update"; changes: Change[]; fields: FieldChange[] }
  | { type: "delete"; subtree: { id: string; version: number }[] }
  | { type: "move"; from: string; parentId: string; to: MoveInput }
  | { type: "create"; input: NewDocument }
  | { type: "remember"; input: RememberInput };

export type Acceptance = Required<Pick<AcceptInput, "only" | "amend">>;

/** How a proposal was decided, and what came of it. */
export interface Outcome {
  /** What was accepted, in a canonical form; absent after `reject`. */
  accepted?: Acceptance;
  approvalId?: string;
  reason?: string;
  version?: number;
  /** What the memory held before it was remembered. */
  replaced?: string;
  /** By change id. */
  refs?: Record<string, string[]>;
}

export const onlyChangeId = "c1";

export function actionOf(row: ProposalRow): Action {
  return JSON.parse(row.action) as Action;
}

export function outcomeOf(row: ProposalRow): Outcome {
  return JSON.parse(row.outcome ?? "{}") as Outcome;
}

export function changeIdsOf(action: Action): string[] {
  return "changes" in action
    ? [...action.changes, ...action.fields].map((change) => change.id)
    : [onlyChangeId];
}

/** A proposal to make a document has an id of its own for it, which is no part of the request. */
export function makesDocument(type: Action["type"]): boolean {
  return type === "create" || type === "remember";
}

export function pendingDigestOf(type: Action["type"], documentId: string, action: string): string {
  return digestOf(makesDocument(type) ? action : documentId + action);
}

export function proposalEvent(type: ProposalEvent["type"], row: ProposalRow): ProposalEvent {
  return { type, proposalId: row.id, documentId: row.documentId, status: row.status as ProposalStatus };
}

export async function proposalRow(snapshot: Snapshot, id: string): Promise<ProposalRow> {
  const row = await snapshot.row("proposals", [parseInput(identifier, id, "id")]);
  if (row) return row;
  throw new AgentDocsError(
    "not_found",
    `There is no proposal ${JSON.stringify(id)}. List the proposals for the right id.`,
    { id },
  );
}
