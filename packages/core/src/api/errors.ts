export const errorCodes = [
  "not_found",
  "invalid_input",
  "conflict",
  "no_match",
  "ambiguous_match",
  "already_decided",
  "limit_exceeded",
  "storage_failed",
  "forbidden",
  /** Over HTTP only: the request had no user. */
  "unauthorized",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

/** Where a limit was passed. `limit` is a name of `Limits`, or of a fixed one, such as a storage's `rowBytes`. */
interface LimitDetails {
  limit?: string;
  allowed?: number;
  actual?: number;
}

interface DetailsByCode {
  /** `deleted` says that the document can be restored. */
  not_found: { id?: string; ref?: string | number; deleted?: boolean };
  invalid_input: { id?: string; nodeId?: number | null };
  /** What is there now: the document's `version`, a node's `ref` and `markdown`, a memory's `content`, or the `id` that is in the way. */
  conflict: {
    id?: string;
    version?: number;
    nodeId?: number | null;
    ref?: string;
    markdown?: string;
    content?: string;
  };
  no_match: { nodeId?: number };
  ambiguous_match: { refs?: string[]; count?: number };
  already_decided: { id?: string; status?: string; replacedBy?: string };
  limit_exceeded: LimitDetails;
  /** For a database from a newer release: its format, and this release's. */
  storage_failed: { format?: number; supported?: number };
  forbidden: { role?: string; needed?: string };
  unauthorized: object;
}

/** Plain JSON that helps a caller to recover. `edit` is the index of the edit at fault in a batch. */
export type ErrorDetails<Code extends ErrorCode = ErrorCode> = DetailsByCode[Code] & {
  edit?: number;
  [other: string]: unknown;
};

/** Every failure of the SDK. `code` is stable and gives the type of `details`, and `message` says what to do next. */
export type AgentDocsError<Code extends ErrorCode = ErrorCode> = {
  [Each in Code]: Error & { readonly code: Each; readonly details: ErrorDetails<Each> };
}[Code];

interface AgentDocsErrorClass {
  new <Code extends ErrorCode>(
    code: Code,
    message: string,
    details?: ErrorDetails<Code>,
    options?: ErrorOptions,
  ): AgentDocsError<Code>;
  [Symbol.hasInstance](value: unknown): value is AgentDocsError;
}

const mark: unique symbol = Symbol.for("agent-docs.error");

export const AgentDocsError = class extends Error {
  override readonly name = "AgentDocsError";
  readonly [mark] = true;
  readonly code: ErrorCode;
  readonly details: object;

  constructor(code: ErrorCode, message: string, details: object = {}, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.details = details;
  }

  /** `instanceof` holds even when an app ends up with two copies of this package. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === "object" && value !== null && mark in value;
  }
} as unknown as AgentDocsErrorClass;
