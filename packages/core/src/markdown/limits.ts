import { checkLimit, defaultLimits } from "../api/limits.ts";

export interface SplitLimits {
  /** How many lists and quotes may lie one within another. */
  maxDepth: number;
  /** How many blocks, list items and table rows there may be. */
  maxNodes?: number;
}

const advice = {
  depth: "Nest lists and quotes less deeply.",
  nodes:
    "Each block, list item and table row is a node, and the count stopped here. Split the text into several documents.",
  documentBytes: "Write less, or replace fewer matches.",
};

/** Throws `limit_exceeded` if there is a limit, and `actual` is past it. */
export function checkTextLimit(
  limit: keyof typeof advice,
  allowed: number | undefined,
  actual: number,
): void {
  if (allowed !== undefined && actual > allowed)
    checkLimit({ ...defaultLimits, [limit]: allowed }, limit, actual, advice[limit]);
}
