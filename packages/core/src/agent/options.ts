import type { DocumentInfo } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { AcceptInput, Proposal, RejectInput } from "../api/proposals.ts";
import { identifier, parseInput } from "../api/values.ts";
import type { Workspace } from "../api/workspace.ts";

/** A write's effect, whichever tool makes it. Any write to a memory is `remember`, unless it only deletes. */
export type WriteAction = "edit" | "delete" | "create" | "rename" | "move" | "update" | "remember";

export interface ApprovalRequest {
  /** `edit` changes a body; `update` changes tags or metadata. */
  action: WriteAction;
  /** The tool's name, without the prefix. */
  tool: string;
  /** Null for a document or memory that does not exist yet. */
  document: DocumentInfo | null;
}

/** Whether a write needs consent. Undefined keeps the default, which is true for `edit` and `delete`. */
export type ApprovalPolicy = (request: ApprovalRequest) => boolean | undefined | Promise<boolean | undefined>;

export type Decision =
  boolean | ({ approved: boolean } & Pick<AcceptInput, "only" | "amend"> & Pick<RejectInput, "reason">);

export type ApproveHook = (
  proposal: Proposal,
  options: { signal: AbortSignal },
) => Decision | Promise<Decision>;

export interface EditorDocument {
  docId: string | null;
  title: string;
  /** Markdown, unsaved text included. */
  content: string;
  metadata?: Record<string, unknown>;
}

/** Reaches the document that is open in the host's editor. */
export interface EditorBridge {
  /** Null when nothing is open. */
  getDocument(options: { signal: AbortSignal }): EditorDocument | null | Promise<EditorDocument | null>;
  /** 5,000 by default. */
  timeoutMs?: number;
}

export interface ToolOptions {
  /** Names of groups and tools. */
  include?: readonly string[];
  /** Leaves out everything that writes. */
  readOnly?: boolean;
  /** Goes before each tool's name, such as `kb_`. */
  prefix?: string;
  /** The conversation, for history and for telling the agent of later decisions. */
  sessionId?: string;
  /** How a write that needs consent is decided. When left out, it stays pending. */
  approve?: ApproveHook | "wait" | "chat";
  /** How long `approve: "wait"` waits; five minutes by default. */
  waitTimeoutMs?: number;
  /** Replaces the default policy. `false` lets every write through, and `true` none. */
  needsApproval?: ApprovalPolicy | boolean;
  editor?: EditorBridge;
  locale?: string;
  timeZone?: string;
  /** Hears of faults that the model sees only as a refusal or a pending proposal, such as a hook that threw. */
  onError?: (error: unknown) => void;
}

/** Fails where the mistake is made, rather than in each call of a model's. */
export function checkWorkspace(workspace: Pick<Workspace, "memory">): void {
  if (workspace?.memory) return;
  throw new AgentDocsError(
    "invalid_input",
    "The first argument must be a workspace. Pass docs.workspace(userId).",
  );
}

/** A chat that has no id yet often has null or "" for one. */
export function sessionOf(options: { sessionId?: string } | null): string | undefined {
  return parseInput(identifier.optional(), options?.sessionId || undefined, "sessionId");
}
