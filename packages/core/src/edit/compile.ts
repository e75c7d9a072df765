import { digestOf } from "../hash.ts";
import { applyEdits } from "./apply.ts";
import { contentSteps, matchContent } from "./content.ts";
import { isInsertion } from "./slots.ts";
import type { BlockReader, Change, Edit, EditOptions } from "./types.ts";

/**
 * The edits as independent changes, each with the text that it would write and the seams that it would mend.
 * Edits that change nothing give no change.
 */
export function compileEdits(
  reader: BlockReader,
  edits: readonly Edit[],
  options: EditOptions,
): { changes: Change[] } {
  // An insertion is not sealed: it is fitted again to its anchor, which may change before it is accepted.
  const changes = applyEdits(reader, edits, options).changes.map(({ refs: _refs, ...change }) =>
    isInsertion(change) || change.after === "" ? change : { ...change, seal: digestOf(change.after) },
  );
  return { changes };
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
