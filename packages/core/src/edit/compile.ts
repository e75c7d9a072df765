import type { Change, Edit } from "../api/edits.ts";
import { digestOf } from "../hash.ts";
import { contentSteps, matchContent } from "./content.ts";
import { applyChanges } from "./patch.ts";
import { numbered, planEdits } from "./plan.ts";
import { isInsertion } from "./slots.ts";
import type { BlockReader, EditOptions } from "./types.ts";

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
  return { changes: numbered(reader, patch, changes) };
}

/** A new body as changes to blocks. Applying them all gives just `markdown`. */
export function compileContent(
  reader: BlockReader,
  markdown: string,
  options: EditOptions,
): { changes: Change[] } {
  const steps = contentSteps(matchContent(reader, markdown, options));
  return { changes: steps.map(({ change }, index) => ({ ...change, id: `c${index + 1}` })) };
}
