import { AgentDocsError } from "./errors.ts";

export interface Limits {
  /** UTF-8 bytes in a document's body. */
  documentBytes: number;
  /** UTF-8 bytes in a memory's body. */
  memoryBytes: number;
  /** UTF-8 bytes in a conversation's message. */
  messageBytes: number;
  /** UTF-8 bytes in a document's summary, tags and metadata together. */
  fieldBytes: number;
  /** Blocks, list items and table rows in a document. */
  nodes: number;
  titleLength: number;
  /** Levels of Markdown nesting, and of the document tree. */
  depth: number;
  editsPerBatch: number;
  pageSize: number;
  /** About how much text a page of proposals, memories or messages holds. Past it, the first two come `abridged`. */
  pageBytes: number;
}

export const defaultLimits: Readonly<Limits> = {
  documentBytes: 10 * 1024 * 1024,
  memoryBytes: 100 * 1024,
  messageBytes: 1024 * 1024,
  fieldBytes: 100 * 1024,
  nodes: 250_000,
  titleLength: 1000,
  depth: 100,
  editsPerBatch: 1000,
  pageSize: 200,
  pageBytes: 4 * 1024 * 1024,
};

/** Throws `limit_exceeded` if `actual` is past the limit. `advice` says how to get under it. */
export function checkLimit(limits: Limits, limit: keyof Limits, actual: number, advice: string): void {
  const allowed = limits[limit];
  if (actual <= allowed) return;
  throw new AgentDocsError(
    "limit_exceeded",
    `The ${limit} limit is ${allowed}, and this needs ${actual}. ${advice}`,
    {
      limit,
      allowed,
      actual,
    },
  );
}
