// Edits that name a proposer's own pending text revise it. They are applied to the draft, and the difference between
// that and the stored document becomes a new proposal, which takes the place of those that the edits touched.
import type { Change, DocumentNode, Edit, NodeRef } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { OpenDocument } from "../documents/rows.ts";
import { editOptions, idsInEdits } from "../documents/write.ts";
import {
  applyChanges,
  type BlockReader,
  checkChange,
  compileContent,
  compileEdits,
  findNode,
  isInsertion,
  nodeIdsIn,
  type StoredChange,
} from "../edit/index.ts";
import type { Handle } from "../kernel/handle.ts";
import { joinBlocks } from "../markdown/block.ts";
import { parseRef } from "../markdown/ref.ts";
import {
  chooseFirstDraftId,
  type Layer,
  layDraft,
  type PendingBody,
  type PendingDraft,
  tryApply,
} from "./draft.ts";
import { checkSize } from "./kinds/edit.ts";
import type { RequestOptions } from "./kinds/kind.ts";
import { overlay } from "./overlay.ts";
import type { ProposalRecord } from "./record.ts";

export interface RevisedBody {
  changes: StoredChange[];
  /** The proposals whose changes to this body are now part of `changes`. */
  absorbed: ProposalRecord[];
}

interface Job {
  handle: Handle;
  stored: BlockReader;
  draft: PendingDraft;
  edits: readonly Edit[];
  origin: RequestOptions;
  /** A proposal to absorb even if no edit touches it. */
  joined: string | undefined;
}

/** Pending nodes are numbered anew in each draft, so their refs go by their letters. */
function followDraftRefs({ stored, draft, edits }: Job): Edit[] {
  const listRefs = (node: DocumentNode | null): string[] =>
    node ? [node.ref, ...(node.children ?? []).flatMap(listRefs)] : [];
  const listPendingRefs = (): string[] =>
    draft.layers.flatMap(({ made }) =>
      made.flatMap(({ refs }) => refs.flatMap((ref) => listRefs(findNode(draft.reader, ref)))),
    );
  const follow = (ref: NodeRef): NodeRef => {
    const parsed = parseRef(ref);
    if (!("id" in parsed) || parsed.id < chooseFirstDraftId(stored) || parsed.letters === null) return ref;
    const { id, letters } = parsed;
    if (findNode(draft.reader, id)?.ref === `${id}${letters}`) return ref;
    const [only, ...others] = new Set(listPendingRefs().filter((each) => each.endsWith(letters)));
    if (only && others.length === 0) return only;
    throw new AgentDocsError(
      "conflict",
      `The pending text ${ref} has changed or been decided. Read the document again.`,
    );
  };
  return edits.map((edit) => {
    const followed: Record<string, unknown> = { ...edit };
    for (const name of ["ref", "before", "after"])
      if (followed[name] !== undefined) followed[name] = follow(followed[name] as NodeRef);
    return followed as Edit;
  });
}

const readText = (reader: BlockReader): string => reader.lead + joinBlocks(reader.all());

/** The text that a change overwrites, as `reader` has it. */
function findOverwritten(reader: BlockReader, { nodeId, lastId }: Change): string | undefined {
  if (nodeId === null) return undefined;
  if (lastId === undefined) return findNode(reader, nodeId)?.markdown;
  const [first, last] = [reader.indexOf(nodeId), reader.indexOf(lastId)];
  if (first < 0 || last < 0) return undefined;
  return Array.from(
    { length: Math.max(last - first + 1, 0) },
    (_, offset) => reader.at(first + offset).source,
  ).join("\n");
}

function touches(change: Change, { below, above }: Layer): boolean {
  if (nodeIdsIn([change]).some((id) => below.indexOf(id) < 0 && above.indexOf(id) >= 0)) return true;
  return !isInsertion(change) && findOverwritten(below, change) !== findOverwritten(above, change);
}

/** The changes from the stored document to `wanted`, each with the reason of the change that it came from. */
function compileRevision(
  { handle, stored }: Job,
  wanted: BlockReader,
  fresh: Change[],
  touched: readonly PendingBody[],
): RevisedBody {
  const sources = [...fresh, ...touched.flatMap(({ changes }) => changes)].filter(({ why }) => why);
  const { changes } = compileContent(stored, readText(wanted), editOptions(handle));
  for (const change of changes) {
    const source = sources.find(
      ({ nodeId, after }) => nodeId === change.nodeId || (after !== "" && change.after.includes(after)),
    );
    if (source) change.why = source.why;
  }
  return { changes, absorbed: touched.map(({ record }) => record) };
}

/** Whether `edited` has lost a node that the layer's changes name. */
function losesAnchor({ changes }: Layer, reader: BlockReader, edited: BlockReader): boolean {
  return nodeIdsIn(changes).some((id) => edited.indexOf(id) < 0 && reader.indexOf(id) >= 0);
}

/** The edits name the draft's text. They revise the proposals whose text they change, or whose anchors they take away. */
function reviseDraft(job: Job, changes: StoredChange[]): RevisedBody {
  const { handle, stored, draft, joined } = job;
  const edited = overlay(draft.reader, applyChanges(draft.reader, changes, editOptions(handle)));
  const isTouched = (layer: Layer): boolean =>
    layer.record.row.id === joined ||
    changes.some((change) => touches(change, layer)) ||
    losesAnchor(layer, draft.reader, edited);
  const touched = draft.layers.filter(isTouched);
  if (touched.length === 0) return { changes, absorbed: [] };

  const others = draft.layers.filter((layer) => !touched.includes(layer));
  const own = others.length > 0 && tryApply(handle, layDraft(handle, stored, touched).reader, changes);
  if (own) {
    const revised = compileRevision(job, own.reader, changes, touched);
    const { reader } = layDraft(handle, stored, others);
    const all = tryApply(handle, reader, revised.changes)?.reader;
    if (all && readText(all) === readText(edited) && !others.some((layer) => losesAnchor(layer, reader, all)))
      return revised;
  }
  // Where the revision would not fit beside the other proposals, it takes them in too.
  return compileRevision(job, edited, changes, draft.layers);
}

/** The edits name stored text that a pending change has overwritten. They take that change's place. */
function reviseStored(job: Job, changes: StoredChange[]): RevisedBody {
  const { handle, stored, draft, joined } = job;
  const edited = overlay(stored, applyChanges(stored, changes, editOptions(handle)));
  const overwritten = new Set(
    changes.filter((change) => !isInsertion(change) && !change.replaced).map(({ nodeId }) => nodeId),
  );
  const survives = (change: StoredChange): boolean =>
    isInsertion(change) ||
    (!overwritten.has(change.nodeId) && checkChange(edited, change).kind === "applies");
  const touched = draft.layers.flatMap(({ record, partIndex, changes: pending }) =>
    record.row.id === joined || !pending.every(survives)
      ? [{ record, partIndex, changes: pending.filter(survives) }]
      : [],
  );
  if (touched.length === 0) return { changes, absorbed: [] };
  return compileRevision(job, layDraft(handle, edited, touched).reader, changes, touched);
}

type Attempt = { kind: "compiled"; changes: StoredChange[] } | { kind: "missed"; error: AgentDocsError };

function tryCompile(compile: () => { changes: StoredChange[] }): Attempt {
  try {
    return { kind: "compiled", changes: compile().changes };
  } catch (error) {
    if (error instanceof AgentDocsError && ["conflict", "not_found", "no_match"].includes(error.code))
      return { kind: "missed", error };
    throw error;
  }
}

function revise(job: Job): RevisedBody {
  const options = editOptions(job.handle, job.origin);
  const onDraft = tryCompile(() => compileEdits(job.draft.reader, followDraftRefs(job), options));
  if (onDraft.kind === "compiled") {
    // Edits that change nothing in the draft may be so only by a pending proposal. That one is then made anew.
    const isNeeded = ({ below }: Layer): boolean => {
      const attempt = tryCompile(() => compileEdits(below, job.edits, options));
      return attempt.kind === "missed" || attempt.changes.length > 0;
    };
    const repeated = onDraft.changes.length === 0 ? job.draft.layers.findLast(isNeeded) : undefined;
    return reviseDraft({ ...job, joined: job.joined ?? repeated?.record.row.id }, onDraft.changes);
  }
  const onStored = tryCompile(() => compileEdits(job.stored, job.edits, options));
  if (onStored.kind === "missed") throw onDraft.error;
  return reviseStored(job, onStored.changes);
}

/** Compiles edits that were written with the proposer's pending text in sight, or from before there was any. */
export async function compileOverPending(
  handle: Handle,
  document: OpenDocument,
  pendings: readonly PendingBody[],
  request: Pick<Job, "edits" | "origin" | "joined">,
): Promise<RevisedBody> {
  const { body } = document;
  const needs = [...idsInEdits(request.edits), ...pendings.flatMap(({ changes }) => nodeIdsIn(changes))];
  const revised = await body.run(
    () => revise({ ...request, handle, stored: body, draft: layDraft(handle, body, pendings) }),
    needs,
  );
  await checkSize(handle, document, revised.changes);
  return revised;
}
