import { wordSpans } from "../../edit/diff.ts";
import type { AppliedChange, BlockReader, Change } from "../../edit/types.ts";
import type { Snapshot } from "../transaction.ts";
import { actionOf, outcomeOf, type ProposalRow } from "./record.ts";

/** What the other proposals of a step have applied to the document, each list in the order of the calls. */
export interface Siblings {
  earlier: AppliedChange[];
  later: AppliedChange[];
}

type Slot = Pick<Change, "kind" | "nodeId">;

export interface Anchor {
  kind: "insertBefore" | "insertAfter";
  nodeId: number;
}

function appliedChanges(row: ProposalRow): AppliedChange[] {
  const { accepted, refs } = outcomeOf(row);
  if (!refs) return [];
  const action = actionOf(row);
  return ("changes" in action ? action.changes : []).flatMap((change) => {
    const made = refs[change.id];
    return made ? [{ ...change, after: accepted?.amend[change.id] ?? change.after, refs: made }] : [];
  });
}

export async function appliedSiblings(
  snapshot: Snapshot,
  { step, documentId, seq }: ProposalRow,
): Promise<Siblings> {
  if (step === null) return { earlier: [], later: [] };
  const rows = (
    await snapshot.rows({ table: "proposals", index: "step", keys: [[step, documentId]] })
  ).toSorted((a, b) => a.seq - b.seq);
  return {
    earlier: rows.filter((row) => row.seq < seq).flatMap(appliedChanges),
    later: rows.filter((row) => row.seq > seq).flatMap(appliedChanges),
  };
}

function beside(kind: Anchor["kind"], { refs }: AppliedChange): Anchor | undefined {
  const ref = kind === "insertAfter" ? refs.at(-1) : refs[0];
  return ref === undefined ? undefined : { kind, nodeId: Number.parseInt(ref, 10) };
}

const isAt = (change: Slot, slot: Slot | undefined): boolean =>
  change.kind === slot?.kind && change.nodeId === slot.nodeId;

/**
 * Where an insertion must go to stand in call order among those that its step made at the same place, or beside the
 * nodes that took its anchor's place. Undefined when its own anchor does that.
 */
export function anchorAmong(slot: Slot, { earlier, later }: Siblings): Anchor | undefined {
  if (slot.kind !== "insertBefore" && slot.kind !== "insertAfter") return undefined;
  // Before a node, or at the very end, each insertion lands behind the ones before it. Elsewhere it lands in front.
  const landsLast = (slot.kind === "insertBefore") === (slot.nodeId !== null);
  let anchor: Anchor | undefined;
  if (landsLast) {
    const next = later.find((change) => isAt(change, slot));
    anchor = next && beside("insertBefore", next);
  } else {
    for (const change of earlier) {
      if (isAt(change, slot) || isAt(change, anchor)) anchor = beside("insertAfter", change) ?? anchor;
    }
  }
  const rewritten = [...earlier, ...later].findLast(
    ({ kind, nodeId }) => (kind === "update" || kind === "replace") && nodeId === slot.nodeId,
  );
  return anchor ?? (rewritten && slot.nodeId !== null ? beside(slot.kind, rewritten) : undefined);
}

/** Text that takes the place of a stretch of `before`. */
interface Rewording {
  start: number;
  end: number;
  text: string;
}

function rewordings({ before, after }: Change): Rewording[] {
  const found: Rewording[] = [];
  let at = 0;
  for (const { kind, text } of wordSpans(before, after)) {
    const end = kind === "added" ? at : at + text.length;
    if (kind !== "same") {
      const open = found.at(-1)?.end === at ? found.pop() : undefined;
      found.push({
        start: open?.start ?? at,
        end,
        text: (open?.text ?? "") + (kind === "added" ? text : ""),
      });
    }
    at = end;
  }
  return found;
}

/** `before` with all the rewordings; undefined if two of them overlap. */
function reworded(before: string, all: Rewording[]): string | undefined {
  let text = "";
  let previous: Rewording | undefined;
  for (const next of all.toSorted((a, b) => a.start - b.start)) {
    if (previous && (next.start < previous.end || next.start === previous.start)) return undefined;
    text += before.slice(previous?.end ?? 0, next.start) + next.text;
    previous = next;
  }
  return text + before.slice(previous?.end ?? 0);
}

/** Lets a step replace different words of one node. Any other change to the node is still a conflict. */
function merged(change: Change, { earlier, later }: Siblings): Change {
  const replacesText = (one: Change): boolean => one.kind === "update" && one.replaced !== undefined;
  if (!replacesText(change)) return change;
  const theirs = [...earlier, ...later]
    .filter(
      (other) => replacesText(other) && other.nodeId === change.nodeId && other.before === change.before,
    )
    .flatMap(rewordings);
  if (theirs.length === 0) return change;
  const before = reworded(change.before, theirs);
  const after = reworded(change.before, [...theirs, ...rewordings(change)]);
  return before === undefined || after === undefined ? change : { ...change, before, after };
}

/** The changes, fitted around what the other calls of their step have applied since they were compiled. */
export function amongSiblings(reader: BlockReader, changes: Change[], siblings: Siblings): Change[] {
  if (siblings.earlier.length + siblings.later.length === 0) return changes;
  return changes.map((change) => {
    const anchor = anchorAmong(change, siblings);
    return anchor && reader.indexOf(anchor.nodeId) >= 0 ? { ...change, ...anchor } : merged(change, siblings);
  });
}
