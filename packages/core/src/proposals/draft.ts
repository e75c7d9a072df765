// A draft is a document as it would be with one proposer's pending changes. Each proposal is a layer over the stored
// blocks. Nothing of a draft is stored.
import type { AppliedChange } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { editOptions } from "../documents/write.ts";
import { applyChanges, type BlockReader, checkChange, type StoredChange } from "../edit/index.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { orderChanges } from "./kinds/new-version.ts";
import { readListedOn } from "./list.ts";
import { overlay } from "./overlay.ts";
import { toChangeId } from "./plan.ts";
import { findVisibleProposals, type ProposalRecord, parseRecord } from "./record.ts";
import { findVersionPart } from "./together.ts";
import { createVerdictLookup, listAppliedChanges } from "./verdicts.ts";

/** One proposal's pending changes to the body. */
export interface PendingBody {
  record: ProposalRecord;
  partIndex: number;
  changes: StoredChange[];
  /** The id of its first new node. By default, the next one that is free. */
  firstId?: number;
}

export interface Layer extends Required<PendingBody> {
  below: BlockReader;
  above: BlockReader;
  /** Those of its changes that are not stale, with their refs in the draft. */
  made: AppliedChange[];
}

export interface PendingDraft {
  reader: BlockReader;
  layers: Layer[];
}

/** Undefined if the proposal has no pending change to the document's body. */
export function findPending(record: ProposalRecord, documentId: string): PendingBody | undefined {
  const { plan } = record;
  const part = findVersionPart(plan, documentId);
  if (!part) return undefined;
  const { index: partIndex, action } = part;
  const findVerdict = createVerdictLookup(record);
  const changes = action.changes.filter(
    ({ id }) => findVerdict(toChangeId(plan, partIndex, id)) === "pending",
  );
  return changes.length > 0 ? { record, partIndex, changes } : undefined;
}

/** What this actor's agent has pending on a document in a session, oldest first. */
export async function readOwnPending(
  { actor }: Handle,
  snapshot: Snapshot,
  documentId: string,
  sessionId: string | null,
): Promise<PendingBody[]> {
  const listed = await readListedOn(snapshot, documentId, "pending");
  const keys = listed.filter((row) => row.sessionId === sessionId).map(({ id }) => [id]);
  if (keys.length === 0) return [];
  const [rows] = await snapshot.read([{ table: "proposals", keys }]);
  const own = rows.filter((row) => row.actor === actor && row.byAgent === 1).sort((a, b) => a.seq - b.seq);
  const records = await Promise.all((await findVisibleProposals(snapshot, own)).map(parseRecord));
  return records.flatMap((record) => findPending(record, documentId) ?? []);
}

/** Far above the document's own ids, so that a ref to pending text never names a node that a person adds meanwhile. */
export function chooseFirstDraftId({ nextId }: BlockReader): number {
  return 10 ** Math.max(String(nextId).length + 1, 4);
}

/** Undefined if the engine refuses the changes, as it may when they are only some of those that were compiled together. */
export function tryApply(
  handle: Handle,
  base: BlockReader,
  changes: readonly StoredChange[],
): { reader: BlockReader; made: AppliedChange[] } | undefined {
  try {
    const patch = applyChanges(base, changes, editOptions(handle));
    return { reader: overlay(base, patch), made: patch.changes };
  } catch (error) {
    if (error instanceof AgentDocsError) return undefined;
    throw error;
  }
}

/** Lays the proposals over `base` in order, and leaves out their stale changes. */
export function layDraft(handle: Handle, base: BlockReader, pendings: readonly PendingBody[]): PendingDraft {
  const layers: Layer[] = [];
  let reader = base;
  for (const pending of pendings) {
    const {
      record,
      partIndex,
      changes,
      firstId = Math.max(reader.nextId, chooseFirstDraftId(base)),
    } = pending;
    const below = overlay(reader, { lead: reader.lead, splices: [], nextId: firstId });
    const { step } = record.row;
    const earlier = layers.flatMap((layer) =>
      step !== null && layer.record.row.step === step ? layer.made : [],
    );
    const applied = listAppliedChanges(record, record.plan.parts[partIndex]?.documentId ?? "");
    const sound = orderChanges(below, changes, { earlier, later: [] }, applied).filter(
      (change) => checkChange(below, change).kind === "applies",
    );
    const { reader: above, made } = tryApply(handle, below, sound) ?? { reader: below, made: [] };
    layers.push({ ...pending, firstId, below, above, made });
    reader = above;
  }
  return { reader, layers };
}
