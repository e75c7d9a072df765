import * as z from "zod/v4";
import type { DocumentInfo } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import { checkOptionNames } from "../api/option-names.ts";
import type { AcceptInput, Proposal, RejectInput } from "../api/proposals.ts";
import { identifier, parseInput } from "../api/values.ts";
import type { Workspace } from "../api/workspace.ts";

export const writeActions = [
  "edit",
  "delete",
  "create",
  "rename",
  "move",
  "update",
  "remember",
  "restore",
] as const;

/**
 * A write's effect, whichever tool makes it. A write to a memory is `remember`, or `delete` if it drops a fact: it only
 * takes words away, leaves out some statements, shrinks the text to a quarter or makes the memory lapse.
 */
export type WriteAction = (typeof writeActions)[number];

export interface ApprovalRequest {
  /** `edit` changes a body; `update` changes tags or metadata. */
  action: WriteAction;
  /** The tool's name, without the prefix. */
  tool: string;
  /** Null for a document or memory that does not exist yet, or is deleted. */
  document: DocumentInfo | null;
  /** The write changes a pinned memory, or stores what looks like a password or a key. */
  risk?: "pinned" | "credential";
}

/**
 * Whether a write needs consent. Undefined keeps the default, which is true for `edit`, `delete`, `restore` and any
 * risk. A policy that throws counts as true.
 */
export type ApprovalPolicy = (request: ApprovalRequest) => boolean | undefined | Promise<boolean | undefined>;

export type Decision =
  boolean | ({ approved: boolean } & Pick<AcceptInput, "only" | "amend"> & Pick<RejectInput, "reason">);

/** If it throws, is aborted or returns anything else, the proposal stays pending. */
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
  /**
   * Leaves out everything that writes. A set also leaves out what its handle's role may not do. The HTTP client cannot
   * tell its role at once, so there such calls are offered and then refused: pass this for a reader.
   */
  readOnly?: boolean;
  /**
   * Effects that no tool of the set may have. Tools and actions that exist for them are left out, and any other call
   * that would have one is `forbidden`. Leaving out a tool does not remove its effect: `document` deletes too.
   */
  disabledEffects?: readonly WriteAction[];
  /** Goes before each tool's name, such as `kb_`. */
  prefix?: string;
  /** The conversation, for history and for telling the agent of later decisions. */
  sessionId?: string;
  /**
   * How a write that needs consent is decided. When left out, it stays pending. A suggester's handle proposes every
   * change to a document, whatever `needsApproval` says, and neither a hook nor a chat is asked.
   */
  approve?: ApproveHook | "wait" | "chat";
  /** How long `approve: "wait"` waits; five minutes by default. */
  waitTimeoutMs?: number;
  /**
   * Replaces the default policy. `false` lets every write through, and `true` none. In a chat, ask for more consent
   * here and not with the SDK's `toolApproval`: an approval that has no stored proposal is refused.
   */
  needsApproval?: ApprovalPolicy | boolean;
  editor?: EditorBridge;
  /** These two are for the times that a model reads and writes; the process's own by default. */
  locale?: string;
  timeZone?: string;
  /** Hears of faults that the model sees only as a refusal or a pending proposal, such as a hook that threw. */
  onError?: (error: unknown) => void;
}

export const callback = z.custom((value) => typeof value === "function", "expected a function");

const optionValues = z.object({
  include: z.array(z.string()).nullish(),
  readOnly: z.boolean().nullish(),
  disabledEffects: z.array(z.enum(writeActions)).nullish(),
  // Every provider takes such a name, with the longest tool's after it.
  prefix: z
    .string()
    .regex(
      /^(?:[A-Za-z_][\w-]{0,39})?$/,
      "use up to 40 ASCII letters, digits, _ or -, starting with a letter",
    )
    .nullish(),
  approve: z.union([callback, z.enum(["wait", "chat"])], 'expected a function, "wait" or "chat"').optional(),
  needsApproval: z.union([callback, z.boolean()], "expected a function, true or false").nullish(),
  editor: z.object({ getDocument: callback }).nullish(),
  onError: callback.nullish(),
  sessionId: identifier.optional(),
  waitTimeoutMs: z.union([z.number().min(0), z.literal(Number.POSITIVE_INFINITY)]).nullish(),
  locale: z.string().optional(),
  timeZone: z.string().optional(),
} satisfies Record<keyof ToolOptions, z.ZodType>);

/** Throws `invalid_input` for an option that is unknown or cannot work. */
export function parseToolOptions(given: ToolOptions | null, factory: string): ToolOptions {
  checkOptionNames(given, Object.keys(optionValues.shape), factory);
  const options = { ...given, sessionId: parseSessionId(given) };
  parseInput(optionValues, options, "options");
  const { locale, timeZone } = options;
  try {
    if (locale !== undefined || timeZone !== undefined) new Intl.DateTimeFormat(locale, { timeZone });
  } catch (cause) {
    const message = `locale or timeZone: ${(cause as Error).message}. Use names such as "zh-CN" and "Asia/Shanghai".`;
    throw new AgentDocsError("invalid_input", message, {}, { cause });
  }
  return options;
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
export function parseSessionId(options: { sessionId?: string } | null): string | undefined {
  return parseInput(identifier.optional(), options?.sessionId || undefined, "sessionId");
}
