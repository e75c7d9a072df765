export function readErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, protocol or SDK error. */
export function readErrorCode(error: unknown): unknown {
  return (error as { code?: unknown } | null)?.code;
}

/** For `catch`: a document may be deleted between two calls. */
export function unlessNotFound(error: unknown): undefined {
  if (readErrorCode(error) !== "not_found") throw error;
}
