import type { AppliedChange, Change, Target } from "../api/edits.ts";
import { digestText } from "../common/hash.ts";

/**
 * A change as a proposal keeps it: plain JSON, with what is needed to apply it later. Stored proposals of every format
 * hold these fields, so their names and meanings are fixed.
 */
export interface StoredChange extends Change {
  /** The exact whitespace to leave above and below a top-level change, where it must be exact. */
  gaps?: { above?: string; below?: string };
  /** A digest of `after` as compiled. Until `after` is amended, it is written just as it is. */
  seal?: string;
  /** An insertion as it was sent. While the seal holds, this is fitted anew to its anchor, which may have changed. */
  sent?: string;
  /** Where a deleted or moved node stood, by its neighbours. What was anchored to the node goes there. */
  vacated?: Target[];
}

/** A stored change once it is applied. */
export type WrittenChange = StoredChange & AppliedChange;

/** The change without what only the engine reads. Any other field stays. */
export function publicChange<Stored extends StoredChange>(
  change: Stored,
): Omit<Stored, "gaps" | "seal" | "sent" | "vacated"> {
  const { gaps: _gaps, seal: _seal, sent: _sent, vacated: _vacated, ...shown } = change;
  return shown;
}

/** The change, marked so that its `after` is written just as it is. */
export const sealChange = (change: StoredChange): StoredChange => ({
  ...change,
  seal: digestText(change.after),
});

export const isInsertion = <Kind extends Pick<Change, "kind" | "nodeId">>(
  change: Kind,
): change is Kind & Target => change.kind === "insertBefore" || change.kind === "insertAfter";

/** The nodes that the changes name, which a reader over storage should load first. */
export function nodeIdsIn(changes: readonly Change[]): number[] {
  return changes.flatMap(({ nodeId, lastId, target }) =>
    [nodeId, lastId, target?.nodeId].filter((id) => typeof id === "number"),
  );
}

/** The reasons of edits that became one change, each once. */
export function joinReasons(sources: readonly { why?: string }[]): { why?: string } {
  const why = [...new Set(sources.map((source) => source.why))].filter(Boolean).join("; ");
  return why === "" ? {} : { why };
}
