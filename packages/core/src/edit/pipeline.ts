import type { Change, Edit } from "../api/edits.ts";
import { digestOf } from "../hash.ts";
import { applyChanges } from "./apply/patch.ts";
import { isInsertion } from "./change.ts";
import { numberChanges, planEdits } from "./plan/batch.ts";
import { matchContent, planNewBody } from "./plan/new-body.ts";
import type { BlockReader, EditOptions, Patch } from "./types.ts";

/** Applies all the edits, each read against the same version, or throws. */
export function applyEdits(reader: BlockReader, edits: readonly Edit[], options: EditOptions): Patch {
  const patch = applyChanges(reader, planEdits(reader, edits, options), options);
  return { ...patch, changes: numberChanges(reader, patch, patch.changes) };
}

/**
 * The edits as independent changes, each with the text that it would write and the seams that it would mend.
 * Edits that change nothing give no change.
 */
export function compileEdits(
  reader: BlockReader,
  edits: readonly Edit[],
  options: EditOptions,
): { changes: Change[] } {
  const planned = planEdits(reader, edits, options);
  const patch = applyChanges(reader, planned, options);
  const changes = patch.changes.map(({ refs: _refs, ...change }, index): Change => {
    if (change.after === "") return change;
    const seal = digestOf(change.after);
    return isInsertion(change) ? { ...change, seal, sent: planned[index]?.after } : { ...change, seal };
  });
  return { changes: numberChanges(reader, patch, changes) };
}

/** A new body as changes to blocks. Applying them all gives just `markdown`. */
export function compileContent(
  reader: BlockReader,
  markdown: string,
  options: EditOptions,
): { changes: Change[] } {
  const changes = planNewBody(matchContent(reader, markdown, options));
  return { changes: changes.map(({ change }, index) => ({ ...change, id: `c${index + 1}` })) };
}
