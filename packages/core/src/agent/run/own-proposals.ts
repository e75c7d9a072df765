// How a new request bears on the proposals that the agent already has waiting.
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { DocumentRequest, Proposal, ProposalChange } from "../../api/proposals.ts";
import { splitLines } from "../../diff/index.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { listStrings, listWords } from "../words.ts";
import type { Step } from "./steps.ts";

/** A shorter line, such as a heading or a rule, may stand in two documents by chance. */
const tellingLength = 20;

export interface Bearing {
  /** Proposals that the request makes void. */
  replaces: string[];
  /** A proposal with which it must be decided. */
  with?: string;
  /** What the model should hear of a proposal that stays. */
  note?: string;
}

/** With no session, only what this conversation was told of is its own. */
function isOwn({ id, byAgent, sessionId }: Proposal, { options, shown, known }: ToolContext): boolean {
  const sameSession = sessionId === (options.sessionId ?? null);
  return byAgent && sameSession && (sessionId !== null || shown.has(id) || known.has(id));
}

/** Throws `not_found` unless the proposal is this conversation's. */
export async function getOwnProposal(id: string, context: ToolContext): Promise<Proposal> {
  const proposal = await context.workspace.proposals.get(id).catch((error: unknown) => {
    if (!(error instanceof AgentDocsError && error.code === "not_found")) throw error;
  });
  if (proposal?.byAgent && proposal.sessionId === (context.options.sessionId ?? null)) return proposal;
  throw new AgentDocsError(
    "not_found",
    `This conversation made no proposal ${JSON.stringify(id)}. Use the proposalId of a "waiting" result.`,
  );
}

export async function listOwnPending(context: ToolContext): Promise<Proposal[]> {
  const { workspace, options } = context;
  const { items } = await workspace.proposals.list({ status: "pending", sessionId: options.sessionId });
  return items.filter((proposal) => isOwn(proposal, context));
}

function isAtSamePlace(edit: Edit, { kind, nodeId }: ProposalChange): boolean {
  if (edit.op !== kind || (kind !== "insertAfter" && kind !== "insertBefore")) return false;
  const ref = String(edit.ref).trim().replace("#", "");
  return ref.startsWith("@") ? nodeId === null : Number.parseInt(ref, 10) === nodeId;
}

/** The same thing said at another length. Two entries of a log are alike too, but about as long, or differ in a number. */
function isRewording(one: string, other: string): boolean {
  const [short = [], long = []] = [listWords(one), listWords(other)].sort((a, b) => a.length - b.length);
  const inLong = new Set(long);
  const unshared = short.filter((word) => !inLong.has(word));
  return (
    short.length > 1 &&
    short.length <= long.length * 0.7 &&
    unshared.length <= short.length * 0.34 &&
    !unshared.some((word) => /\d/.test(word))
  );
}

/** A second insertion at one place is a new attempt at the first, or an addition to it. */
function findEarlierAttempt(docId: string, edits: Edit[], earlier: Proposal[]): Bearing {
  for (const { id, changes } of earlier) {
    for (const change of changes.filter(
      ({ documentId, status }) => documentId === docId && status === "pending",
    )) {
      const edit = edits.find((one) => isAtSamePlace(one, change));
      if (!edit || !("content" in edit) || edit.content.trim() === change.after.trim()) continue;
      if (changes.length === 1 && isRewording(edit.content, change.after)) return { replaces: [id] };
      const note = `Proposal ${id} also adds text there, and both will land. If this supersedes it, call again with replaces: "${id}".`;
      return { replaces: [], note };
    }
  }
  return { replaces: [] };
}

/** The text that a request adds, and that it deletes outright. */
async function findMovedText(
  docId: string,
  request: DocumentRequest,
  { workspace: { documents } }: ToolContext,
): Promise<{ added: string; deleted: string }> {
  if ("delete" in request) return { added: "", deleted: (await documents.get(docId)).content };
  if (!Array.isArray(request)) return { added: "content" in request ? request.content : "", deleted: "" };
  const deletions = request.filter((edit) => edit.op === "delete");
  const sections = deletions
    .filter((edit) => edit.section)
    .map(({ ref }) => documents.read(docId, { section: ref }));
  const refs = deletions.map(({ ref }) => ref);
  // A ref that is not stored is left for the proposal itself to judge.
  const [nodes, pages] = await Promise.all([
    refs.length > 0 ? documents.findNodes(docId, refs) : [],
    Promise.all(sections).catch(() => []),
  ]);
  return {
    added: request.map((edit) => ("content" in edit ? edit.content : "")).join("\n"),
    deleted: [...nodes, ...pages.flatMap((page) => page.nodes)].map((node) => node?.markdown).join("\n"),
  };
}

function sharesLine(one: string, other: string): boolean {
  const telling = (text: string): string[] =>
    splitLines(text)
      .map((line) => line.trim())
      .filter((line) => line.length >= tellingLength);
  const lines = new Set(telling(one));
  return lines.size > 0 && telling(other).some((line) => lines.has(line));
}

/** A proposal elsewhere that copies what this request deletes, or deletes what it copies. */
async function findCounterpart(
  docId: string,
  request: DocumentRequest,
  pending: Proposal[],
  context: ToolContext,
): Promise<string | undefined> {
  const elsewhere = pending.filter(({ documentIds }) => !documentIds.includes(docId));
  if (elsewhere.length === 0) return undefined;
  const own = await findMovedText(docId, request, context);
  for (const { id, action, documentId, changes } of elsewhere) {
    const deleted =
      action === "delete" && own.added
        ? (await findMovedText(documentId, { delete: true }, context).catch(() => ({ deleted: "" }))).deleted
        : changes.map(({ before, after }) => (after === "" ? before : "")).join("\n");
    const added = changes.map(({ after }) => after).join("\n");
    if (sharesLine(own.deleted, added) || sharesLine(own.added, deleted)) return id;
  }
  return undefined;
}

/** The text that calls would write to other documents than this one, going by their unchecked arguments. */
function listTextsElsewhere(docId: string | null, calls: readonly unknown[]): string[] {
  return calls.flatMap((input) => {
    const call: Record<string, unknown> = Object(input);
    const parts: Record<string, unknown>[] = Array.isArray(call.edits) ? call.edits.map(Object) : [call];
    const elsewhere = parts.filter((part) => (part.docId || call.docId) !== docId);
    return listStrings(elsewhere.map(({ content, markdown }) => content ?? markdown ?? ""));
  });
}

async function deletesAny(
  { docId, request }: PlannedWrite,
  texts: string[],
  context: ToolContext,
): Promise<boolean> {
  if (docId === null || "together" in request || texts.length === 0) return false;
  return sharesLine((await findMovedText(docId, request, context)).deleted, texts.join("\n"));
}

/** Whether the write deletes text that a later call of its step copies to another document. */
export function precedesCopy(write: PlannedWrite, step: Step, context: ToolContext): Promise<boolean> {
  return deletesAny(write, listTextsElsewhere(write.docId, step.listUpcoming()), context);
}

/** Throws if the write deletes text whose copy, made in the same step, was refused or not accepted. */
export async function refuseOrphanedDeletion(
  write: PlannedWrite,
  step: Step,
  context: ToolContext,
): Promise<void> {
  const declined = step.declined
    .flatMap(({ changes }) => changes)
    .filter((change) => !change.applied && change.documentId !== write.docId)
    .map(({ after }) => after);
  if (await deletesAny(write, [...declined, ...listTextsElsewhere(write.docId, step.refused)], context))
    throw new AgentDocsError("conflict", "Nothing was deleted, since the copy of this text was not stored.");
}

/** Names a request that replaces one text throughout a document. */
export function nameRename({ request }: PlannedWrite): string | undefined {
  const [edit] = Array.isArray(request) && request.length === 1 ? request : [];
  return edit?.op === "replaceText" && edit.all ? JSON.stringify([edit.find, edit.content]) : undefined;
}

export async function findBearing(
  write: PlannedWrite,
  pending: Proposal[],
  step: Step,
  context: ToolContext,
): Promise<Bearing> {
  const { docId, request } = write;
  if (docId === null || "together" in request || pending.length === 0) return { replaces: [] };
  const earlier = pending.filter(({ id }) => !step.proposals.has(id));
  if ("content" in request) {
    // The model read the body with its pending text in it, so a new body speaks for that text too.
    const outdated = earlier.filter(
      (one) => one.documentId === docId && ["edit", "content"].includes(one.action),
    );
    return { replaces: outdated.map(({ id }) => id) };
  }
  // A chat asks about each call, so there calls are joined only where text could be lost.
  const renames = context.options.approve === "chat" ? [] : pending;
  const rename = renames.find(
    ({ id, documentIds }) =>
      step.proposals.get(id) === (nameRename(write) ?? null) && !documentIds.includes(docId),
  );
  const counterpart = rename?.id ?? (await findCounterpart(docId, request, pending, context));
  if (counterpart !== undefined) return { replaces: [], with: counterpart };
  return Array.isArray(request) ? findEarlierAttempt(docId, request, earlier) : { replaces: [] };
}
