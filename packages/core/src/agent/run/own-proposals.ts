// How a new request bears on the proposals that the agent already has waiting.
import type { Edit } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Proposal, ProposalChange } from "../../api/proposals.ts";
import type { PlannedWrite, ToolContext } from "../definition.ts";
import { readId } from "../schema.ts";
import { listWords } from "../words.ts";
import { findCopy, findDeletion } from "./retyped.ts";
import type { Step } from "./steps.ts";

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
  const own = items.filter((proposal) => isOwn(proposal, context));
  return Promise.all(own.map((one) => (one.abridged ? workspace.proposals.get(one.id) : one)));
}

function isAtSamePlace(edit: Edit, { kind, nodeId }: ProposalChange): boolean {
  if (edit.op !== kind || (kind !== "insertAfter" && kind !== "insertBefore")) return false;
  return (readId(edit.ref) ?? null) === nodeId;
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
  const counterpart =
    rename ?? (await findCopy(write, pending, context)) ?? (await findDeletion(write, pending, context));
  if (counterpart) return { replaces: [], with: counterpart.id };
  return Array.isArray(request) ? findEarlierAttempt(docId, request, earlier) : { replaces: [] };
}
