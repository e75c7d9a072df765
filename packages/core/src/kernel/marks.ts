import type { Range } from "../storage/contract.ts";

/**
 * A kind of change that other work may need to rule out, without resting on the whole workspace.
 * The activity log indexes the events that carry one.
 *
 * - `creation`: a document was created under another.
 * - `move`: documents were moved, deleted or restored.
 * - `erasure`: something was purged or erased, or an import may have changed anything.
 */
export type Mark = "creation" | "move" | "erasure";

/** Has a row if a commit after `seq` left the mark. */
export function markedAfter(mark: Mark, seq: number): Range & { table: "activity" } {
  return { table: "activity", index: "mark", prefix: [mark], from: seq + 1, limit: 1, columns: ["seq"] };
}
