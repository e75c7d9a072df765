const conditions: Record<string, "lostRace" | "missingObject" | "denied"> = {
  /** The server rolled the statement back in favour of a concurrent one, as stricter isolation levels do. */
  "40001": "lostRace",
  /** No such schema, table, column or function. */
  "3F000": "missingObject",
  "42P01": "missingObject",
  "42703": "missingObject",
  "42883": "missingObject",
  "42501": "denied",
};

/** What the server's error code means to the storage. After each of these, the statement has had no effect. */
export function errorCondition(error: unknown): (typeof conditions)[string] | undefined {
  // Bun's driver has the code as `errno`.
  const { code, errno } = (error ?? {}) as { code?: unknown; errno?: unknown };
  return conditions[String(code)] ?? conditions[String(errno)];
}

/** The database is in an older or a newer format than this release's. */
export class OtherFormat extends Error {}
