import type { AppliedChange, Change, DocumentNode, Span } from "../edit/types.ts";
import type { Block } from "../markdown/block.ts";
import type { DocumentType, Preview, ProposalStatus } from "./inputs.ts";

export interface Page<Item> {
  items: Item[];
  total: number;
  page: number;
  pageSize: number;
}

export interface DocumentInfo {
  id: string;
  type: DocumentType;
  title: string;
  parentId: string | null;
  /** The host's own, else what `summarize` wrote, else an excerpt. */
  summary: string;
  tags: string[];
  metadata: Record<string, unknown>;
  sessionId: string | null;
  /** 1 at first, and one more with each change to the content or another field. A move leaves it. */
  version: number;
  createdAt: string;
  updatedAt: string;
  deletedAt: string | null;
  /** These four are on memories only. */
  key?: string | null;
  category?: string | null;
  pinned?: boolean;
  expiresAt?: string | null;
}

export interface DocumentWithContent extends DocumentInfo {
  content: string;
}

export interface NodePage {
  document: DocumentInfo;
  nodes: DocumentNode[];
  /** The line endings and blank lines after each node. */
  gaps: string[];
  /** Top-level blocks in the whole document. */
  blockCount: number;
  /** The id of the block that follows, to pass as `from`; null at the end. */
  next: number | null;
}

export interface Heading {
  id: number;
  level: number;
  text: string;
}

/** A document as an editor needs it. */
export interface DocumentBlocks {
  version: number;
  lead: string;
  blocks: Block[];
}

/** `DocumentBlocks`, for a reader that holds those of an earlier version. */
export interface BlocksSince extends Omit<DocumentBlocks, "blocks"> {
  /** Tells the document from a purged one that had its id. */
  createdAt: string;
  /** The blocks in order: as they are now, or as a run of the earlier version's that has not changed. */
  runs: (Block[] | { firstId: number; count: number })[];
}

export interface EditResult {
  version: number;
  changes: AppliedChange[];
}

export interface TreeNode {
  id: string;
  title: string;
  children: TreeNode[];
}

export interface TitleMatch {
  id: string;
  title: string;
  /** The titles from the root down to the document's own. */
  path: string[];
}

export interface VersionInfo {
  version: number;
  at: string;
  actor: string;
  byAgent: boolean;
  sessionId: string | null;
  proposalId: string | null;
  /** The fields that this version changed, such as `content` and `title`. Empty for the first. */
  changed: string[];
}

export interface Version extends VersionInfo {
  title: string;
  content: string;
  tags: string[];
  metadata: Record<string, unknown>;
}

export interface VersionDiff {
  changes: { before: string; after: string; spans: Span[] }[];
  /** Unified text. */
  diff: string;
}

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

export interface Share {
  id: string;
  documentId: string;
  /** The secret that `openShare` takes. */
  token: string;
  createdAt: string;
  expiresAt: string | null;
}

export interface SharedDocument {
  title: string;
  content: string;
}

export interface DocumentEvent {
  type: `document.${"created" | "updated" | "moved" | "deleted" | "restored" | "purged"}`;
  documentId: string;
  documentType: DocumentType;
  version: number;
  /** On `document.updated`: the fields that changed, as in history. */
  changed?: string[];
}

export interface ProposalEvent {
  type: "proposal.created" | "proposal.decided";
  proposalId: string;
  documentId: string;
  status: ProposalStatus;
}

export type CommitEvent =
  | DocumentEvent
  | ProposalEvent
  | { type: "shares.changed"; documentId: string }
  /** Anything may have changed: after an import or an erasure, or when events were missed. */
  | { type: "reset" };

/** The events of one commit share a `seq`. A preview has none: it is never stored. */
export type WorkspaceEvent = (CommitEvent & { seq: number }) | (Preview & { type: "preview" });
