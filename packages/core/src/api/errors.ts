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

const mark: unique symbol = Symbol.for("agent-docs.error");

/** Every failure of the SDK. `code` is stable, and `message` says what to do next. */
export class AgentDocsError extends Error {
  override readonly name = "AgentDocsError";
  readonly [mark] = true;
  readonly code: ErrorCode;
  /** Plain JSON that helps a caller to recover, such as a node's current text and ref. */
  readonly details: Record<string, unknown>;

  constructor(
    code: ErrorCode,
    message: string,
    details: Record<string, unknown> = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.code = code;
    this.details = details;
  }

  /** `instanceof` holds even when an app ends up with two copies of this package. */
  static override [Symbol.hasInstance](value: unknown): value is AgentDocsError {
    return typeof value === "object" && value !== null && mark in value;
  }
}
