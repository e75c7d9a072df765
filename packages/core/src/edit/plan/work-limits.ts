// These bound the work that one call may ask of the engine.

import { AgentDocsError } from "../../api/errors.ts";
import { maxChanges } from "../types.ts";

const workLimits = {
  replacedNodes: {
    allowed: maxChanges,
    counts: "nodes in which it replaces text",
    advice: "Quote more of the text, or write the whole new body.",
  },
  searchedCharacters: {
    allowed: 1_000_000_000,
    counts: "characters that it searches through",
    advice: "Give each `replaceText` a `ref`, or send them in several batches.",
  },
};

/** Throws `limit_exceeded` if `actual` is past the limit. */
export function checkWork(limit: keyof typeof workLimits, actual: number): void {
  const { allowed, counts, advice } = workLimits[limit];
  if (actual <= allowed) return;
  throw new AgentDocsError(
    "limit_exceeded",
    `A batch is limited to ${allowed} ${counts}, and this needs more. ${advice}`,
    { limit, allowed, actual },
  );
}
