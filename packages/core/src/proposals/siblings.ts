import type { AppliedChange, Change } from "../api/edits.ts";
import { wordSpans } from "../diff/index.ts";
import type { BlockReader } from "../edit/index.ts";
import { isInsertion, placeOfId } from "../edit/index.ts";
import { digestOf } from "../hash.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { anchorBetween, type HolderOf, neighboursOf, type Siblings } from "./call-order.ts";
import { actionOf, outcomeOf, type ProposalRow } from "./record.ts";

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
  return before === undefined || after === undefined
    ? change
    : { ...change, before, after, seal: digestOf(after) };
}

/** The changes, fitted around what the other calls of their step have applied since they were compiled. */
export function amongSiblings(reader: BlockReader, changes: Change[], siblings: Siblings): Change[] {
  if (siblings.earlier.length + siblings.later.length === 0) return changes;
  const holderOf: HolderOf = (nodeId) => placeOfId(reader, nodeId)?.block;
  return changes.map((change) => {
    if (!isInsertion(change)) return merged(change, siblings);
    // A whole new body sets its own gaps, which hold only at the place that it names.
    if (change.gaps) return change;
    return { ...change, ...anchorBetween(change, change.after, neighboursOf(change, siblings), holderOf) };
  });
}
