/** The `code` of a system or SDK error. */
export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null)?.code;
}

/** For `catch`: a document may be deleted, or a version pruned, between two calls. */
export function unlessNotFound(error: unknown): undefined {
  if (codeOf(error) !== "not_found") throw error;
}
