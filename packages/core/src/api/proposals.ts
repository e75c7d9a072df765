import * as z from "zod/v4";
import type { NodePage } from "./documents.ts";
import { createInput, documentPatch, moveInput, readInput } from "./documents.ts";
import type { Change, Edit, Span } from "./edits.ts";
import { edits, placedChanges } from "./edits.ts";
import { rememberInput } from "./memory.ts";
import type { Origin, Page } from "./values.ts";
import { identifier, listOf, moment, origin, paging, proposalStatus, text, versionNumber } from "./values.ts";

/** The most requests that can be proposed together. */
export const mostParts = 1000;
/** More changes than a proposal can have. */
const mostChanges = 1_000_000;

/** Every request for one document but edits, by the field that tells it apart. */
export const proposalRequests = {
  content: documentPatch.extend({ content: text, baseVersion: versionNumber }),
  delete: z.strictObject({ delete: z.literal(true) }),
  update: z.strictObject({ update: documentPatch.omit({ content: true }) }),
  move: z.strictObject({ move: moveInput }),
  create: z.strictObject({ create: createInput.omit({ id: true }) }),
  remember: z.strictObject({ remember: rememberInput }),
  revert: z.strictObject({ revert: versionNumber, baseVersion: versionNumber.optional() }),
  restore: z.strictObject({ restore: z.literal(true) }),
};

export const proposalOptions = origin.extend({
  /** What the proposal is for, in a sentence for the person who decides. */
  summary: text.max(1000).optional(),
  /** Proposals that this one takes the place of. They are withdrawn as it is stored; an applied one is `already_decided`. */
  replaces: z.union([identifier, listOf(identifier, 100)]).optional(),
  /** A pending proposal that this request joins. The result holds both, and takes its place. */
  with: identifier.optional(),
  /**
   * Edits may name the proposer's own pending text, as `read` shows it.
   *
   * - Edits that change that text, or take away its anchor, replace its proposal. Its other changes are carried over,
   *   unless stale. If the result would not fit beside the session's other proposals, it takes those in too.
   * - Edits that miss in the draft are read against the stored text, and replace the pending changes that they overwrite.
   * - A second insertion at one place is a proposal of its own: use `replaces` if it is meant instead of the first.
   * - A whole new `content` replaces all the session's pending changes to that body.
   *
   * The result is compared afresh with the stored text, so it shows a list or table as one change.
   */
  revise: z.boolean().optional(),
  toolCallId: identifier.optional(),
  /** Proposals of one step all land, in the order in which they were made, whichever is accepted first. */
  step: identifier.optional(),
  /** What earlier calls of the step have applied to the document. Insertions at the same place go after it. */
  earlier: placedChanges.optional(),
  callKey: identifier.optional(),
});

export const proposalListInput = z.strictObject({
  status: proposalStatus.optional(),
  /** Any of the documents that a proposal changes. */
  documentId: identifier.optional(),
  sessionId: identifier.optional(),
  toolCallId: identifier.optional(),
  callKey: identifier.optional(),
  ...paging,
});

/** The chat's approval request that a decision answers. */
const approvalId = identifier.optional();
const changeIds = listOf(identifier, mostChanges).optional();

export const acceptInput = z.strictObject({
  /**
   * The changes to accept. By default, all that are pending. One that only makes sense after another, such as deleting
   * a table's header before its rows, is `invalid_input` alone, and stays pending.
   */
  only: changeIds,
  /** The person's own text for a change to a body, a title or a memory, by its id. */
  amend: z.record(identifier, text).optional(),
  /** What becomes of the changes that `only` leaves out. They are rejected by default. */
  rest: z.enum(["rejected", "pending"]).optional(),
  approvalId,
});

export const rejectInput = z.strictObject({
  /** The changes to reject. The others stay pending. */
  only: changeIds,
  reason: text.max(10_000).optional(),
  approvalId,
});

export const pendingReadInput = readInput.extend({ sessionId: identifier.optional() });

export const pruneProposalsInput = z.strictObject({ before: moment });

/** An edit whose arguments are still streaming. */
export const previewInput = z.strictObject({
  toolCallId: identifier,
  documentId: identifier,
  edits,
  /** In place of edits: a whole new body, as far as it has come. */
  content: text.optional(),
  /** The call has finished or failed: stop showing its preview. */
  done: z.boolean(),
});

/** A request that concerns one document. */
export type DocumentRequest = Edit[] | z.input<(typeof proposalRequests)[keyof typeof proposalRequests]>;

/** One of several requests that land together or not at all. */
export interface RequestPart {
  /** Null for `{ create }`. */
  id: string | null;
  what: DocumentRequest;
  /** The version that the request was written from, as when its text was copied into another part. */
  baseVersion?: number;
}

export type ProposalRequest = DocumentRequest | { together: RequestPart[] };

/** `callKey` is for the chat tools alone. It names a call in a conversation, where providers repeat call ids. */
export type CallOptions = z.output<typeof proposalOptions>;
export type CallListInput = z.input<typeof proposalListInput>;
export type ProposalOptions = Omit<CallOptions, "callKey">;
export type ProposalListInput = Omit<CallListInput, "callKey">;
export type ProposalStatus = z.output<typeof proposalStatus>;
export type AcceptInput = z.input<typeof acceptInput>;
export type RejectInput = z.input<typeof rejectInput>;
export type PendingReadInput = z.input<typeof pendingReadInput>;
export type Preview = z.output<typeof previewInput>;

export interface ProposalChange extends Change {
  documentId: string;
  spans: Span[];
  /** Set when the change is to something other than the body: a field's name, `document` or `place`. */
  field?: string;
  /** `conflict`: it was accepted, but was stale by then. A change that was already so counts as applied. */
  status: Exclude<ProposalStatus, "partial">;
  /**
   * On a pending change that can no longer be applied, since what it rests on has changed. A new document also rests on
   * its parent's depth, and a restoring on whether its parent is deleted.
   */
  stale?: true;
  /** Set once the change is decided. */
  applied?: boolean;
  /** What the person put in place of `after`. */
  amended?: string;
  /** The refs that an applied change made. */
  refs?: string[];
}

export interface Proposal {
  id: string;
  /** The first of `documentIds`. */
  documentId: string;
  /** The documents that it changes or makes. Only `together` has several. */
  documentIds: string[];
  action: "edit" | keyof typeof proposalRequests | "together";
  /** It is `pending` until each of its changes is decided. */
  status: ProposalStatus;
  summary: string | null;
  /**
   * All that accepting it would store: each block and each field, and for a rename the title node. A deletion or a
   * restoring lists each document of the subtree. A memory's title that restates its text follows that text, as it
   * does in a direct edit.
   */
  changes: ProposalChange[];
  /** Its changes are decided all at once. */
  whole: boolean;
  /** Unified text. */
  diff: string;
  /** In a list, when the page had no room for its changes. `get` has them, as has the first of a `toolCallId`. */
  abridged?: true;
  actor: string;
  byAgent: boolean;
  sessionId: string | null;
  toolCallId: string | null;
  /** The proposals that it took the place of, and the one that took its own. */
  replaces: string[];
  replacedBy: string | null;
  createdAt: string;
  /** Of the latest decision. */
  decidedAt: string | null;
  decidedBy: string | null;
  /** The chat's approval request that decided it. */
  approvalId: string | null;
  /** Why it was rejected, or what conflicted. */
  reason: string | null;
  /** The version of `documentId` once it was applied. */
  version: number | null;
}

/** What a request did when it was applied at once. */
export interface AppliedRequest
  extends Pick<Proposal, "documentId" | "documentIds" | "changes" | "version"> {}

/** A pending change, where it stands in a read. */
export interface PendingText extends Pick<Change, "kind" | "before"> {
  proposalId: string;
  changeId: string;
  /** The nodes that hold its text. A deletion has none. */
  refs: string[];
}

export interface PendingPage extends NodePage {
  /** All that is pending in the document, on this page or not. */
  pending: PendingText[];
}

export interface ProposalEvent {
  /** `updated`: some changes were decided, and others are still pending. */
  type: "proposal.created" | "proposal.updated" | "proposal.decided";
  proposalId: string;
  /** A proposal on several documents has an event for each. */
  documentId: string;
  status: ProposalStatus;
}

/**
 * A proposal about a memory is seen only in that memory's scope, and is applied there whoever accepts it. A handle with
 * `under` sees only the proposals that lie wholly inside its subtree.
 */
export interface Proposals {
  /**
   * `id` is the document's; null for `{ create }`, `{ remember }` and `{ together }`. The same request from the
   * same actor and session, while it is pending, returns that proposal. Another's gets a proposal of its own: accepting
   * either settles both, and rejecting one leaves the other. Calls that wait for an answer in a chat are decided apart.
   * A request that would change nothing is `applied` at once, with no changes.
   */
  create(id: string | null, what: ProposalRequest, options?: ProposalOptions): Promise<Proposal>;
  /** Carries out a request at once, in one commit, and stores no proposal. Edits must pass as in `documents.edit`. */
  apply(id: string | null, what: ProposalRequest, origin?: Origin): Promise<AppliedRequest>;
  /** Newest first. */
  list(input?: ProposalListInput): Promise<Page<Proposal>>;
  get(id: string): Promise<Proposal>;
  /** `documents.read`, as it would be with what this actor's agent has pending in the session. */
  read(documentId: string, input?: PendingReadInput): Promise<PendingPage>;
  /**
   * History names the proposer as `actor`, beside `acceptedBy` and `amendedBy`. A `remember` whose `at` is before that of
   * the stored text ends as a `conflict`, as does restoring a memory whose key is taken.
   */
  accept(id: string, input?: AcceptInput): Promise<Proposal>;
  reject(id: string, input?: RejectInput): Promise<Proposal>;
  /** Takes back what is still pending. A suggester may withdraw only its own. */
  withdraw(id: string): Promise<Proposal>;
  /**
   * Deletes the proposals that were decided before a time. Pending ones stay. Otherwise a proposal stays until one of
   * its documents is purged. A purge also takes the proposals that asked to create the document or the memory.
   */
  prune(input: z.input<typeof pruneProposalsInput>): Promise<{ pruned: number }>;
  /** Tells this instance's subscribers of an edit that is still streaming. Stores nothing. */
  preview(preview: Preview): Promise<void>;
}
