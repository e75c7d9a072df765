import * as z from "zod/v4";
import { createInput, documentPatch, moveInput } from "./documents.ts";
import type { Change, Edit, Span } from "./edits.ts";
import { edits } from "./edits.ts";
import { rememberInput } from "./memory.ts";
import type { Page } from "./values.ts";
import { identifier, origin, paging, proposalStatus, text, versionNumber } from "./values.ts";

/** Everything that can be proposed but edits, by the field that tells it apart. */
export const proposalRequests = {
  content: documentPatch.extend({ content: text, baseVersion: versionNumber }),
  delete: z.strictObject({ delete: z.literal(true) }),
  update: z.strictObject({ update: documentPatch.omit({ content: true }) }),
  move: z.strictObject({ move: moveInput }),
  create: z.strictObject({ create: createInput.omit({ id: true }) }),
  remember: z.strictObject({ remember: rememberInput }),
};

export const proposalOptions = origin.extend({
  toolCallId: identifier.optional(),
  /** Names the call in a chat, where call ids repeat. Requests under different keys are different proposals. */
  callKey: identifier.optional(),
  /** Proposals of one step all land, in the order in which they were made, whichever is accepted first. */
  step: identifier.optional(),
});

export const proposalListInput = z.strictObject({
  status: proposalStatus.optional(),
  documentId: identifier.optional(),
  toolCallId: identifier.optional(),
  callKey: identifier.optional(),
  ...paging,
});

/** The chat's approval request that a decision answers. */
const approvalId = identifier.optional();

export const acceptInput = z.strictObject({
  approvalId,
  only: z.array(identifier).optional(),
  amend: z.record(identifier, text).optional(),
});

export const rejectInput = z.strictObject({ reason: text.max(10_000).optional(), approvalId });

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

export type ProposalRequest = Edit[] | z.input<(typeof proposalRequests)[keyof typeof proposalRequests]>;
export type ProposalOptions = z.input<typeof proposalOptions>;
export type CallOptions = ProposalOptions;
export type CallListInput = ProposalListInput;
export type ProposalStatus = z.output<typeof proposalStatus>;
export type ProposalListInput = z.input<typeof proposalListInput>;
export type AcceptInput = z.input<typeof acceptInput>;
export type RejectInput = z.input<typeof rejectInput>;
export type Preview = z.output<typeof previewInput>;
export interface ProposalChange extends Change {
  spans: Span[];
  /** Set when the change is to something other than the body: a field's name, `document` or `place`. */
  field?: string;
  /** Set once the proposal is decided. */
  applied?: boolean;
  /** What the person put in place of `after`. */
  amended?: string;
  /** The refs that an applied change made. */
  refs?: string[];
}

export interface Proposal {
  id: string;
  documentId: string;
  action: "edit" | "content" | "delete" | "update" | "move" | "create" | "remember";
  status: ProposalStatus;
  changes: ProposalChange[];
  /** Unified text. */
  diff: string;
  actor: string;
  sessionId: string | null;
  toolCallId: string | null;
  createdAt: string;
  decidedAt: string | null;
  decidedBy: string | null;
  /** The chat's approval request that decided it. */
  approvalId: string | null;
  /** Why it was rejected, or what conflicted. */
  reason: string | null;
  /** The document's version once it was applied. */
  version: number | null;
}

export interface ProposalEvent {
  type: "proposal.created" | "proposal.decided";
  proposalId: string;
  documentId: string;
  status: ProposalStatus;
}

export interface Proposals {
  /** `id` is the document's; null for `{ create }` and `{ remember }`. The same request while one is pending returns that one. */
  create(id: string | null, what: ProposalRequest, options?: ProposalOptions): Promise<Proposal>;
  /** Newest first. */
  list(input?: ProposalListInput): Promise<Page<Proposal>>;
  get(id: string): Promise<Proposal>;
  accept(id: string, input?: AcceptInput): Promise<Proposal>;
  reject(id: string, input?: RejectInput): Promise<Proposal>;
  /** Tells this instance's subscribers of an edit that is still streaming. Stores nothing. */
  preview(preview: Preview): Promise<void>;
}
