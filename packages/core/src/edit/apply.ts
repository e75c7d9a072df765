import type { Edit } from "../api/edits.ts";
import { headingOf } from "../markdown/text.ts";
import { schema } from "../prosemirror/schema.ts";
import { serializeBlock } from "../prosemirror/serialize.ts";
import { titleIndex } from "./nodes.ts";
import { applyChanges } from "./patch.ts";
import { numbered, planEdits } from "./plan.ts";
import type { BlockReader, EditOptions, Patch } from "./types.ts";

export { replaceContent } from "./content.ts";
export { applyChanges } from "./patch.ts";

/** Applies all the edits, each read against the same version, or throws. */
export function applyEdits(reader: BlockReader, edits: readonly Edit[], options: EditOptions): Patch {
  const patch = applyChanges(reader, planEdits(reader, edits, options), options);
  return { ...patch, changes: numbered(reader, patch, patch.changes) };
}

const oneLine = (title: string): string => title.trim().replace(/\s+/g, " ");

/** Rewrites the title node if it reads as the old title. The new title is text, and never Markdown. */
export function renameTitle(
  reader: BlockReader,
  oldTitle: string,
  newTitle: string,
  options: EditOptions,
): Patch {
  const index = titleIndex(reader);
  const block = index < 0 ? undefined : reader.at(index);
  const [, opening = "", written = "", closing = ""] =
    /^( *#[ \t]+)(.*?)((?:[ \t]#+)?[ \t]*)$/.exec(block?.source ?? "") ??
    /^( *)([\s\S]*?)(\r?[\r\n] *=+[ \t]*)$/.exec(block?.source ?? "") ??
    [];
  if (!block || ![headingOf(block)?.text ?? "", written].map(oneLine).includes(oneLine(oldTitle)))
    return applyEdits(reader, [], options);

  const title = oneLine(newTitle);
  const inOwnStyle = opening + title + closing;
  const content =
    headingOf({ type: "heading", source: inOwnStyle })?.text === title &&
    (opening.includes("#") || /^\p{L}/u.test(title))
      ? inOwnStyle
      : serializeBlock(schema.node("heading", { level: 1 }, schema.text(title)));
  return applyEdits(reader, [{ op: "update", ref: block.id, content }], { maxDepth: options.maxDepth });
}
