/** The `code` of a system or SDK error. */
export function readErrorCode(error: unknown): unknown {
  return (error as { code?: unknown } | null)?.code;
}

/** For `catch`: a document may be deleted, or a version pruned, between two calls. */
export function unlessNotFound(error: unknown): undefined {
  if (readErrorCode(error) !== "not_found") throw error;
}
