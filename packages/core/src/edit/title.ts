import { headingOf } from "../markdown/text.ts";
import { titleIndex } from "./nodes/locate.ts";
import { applyEdits } from "./pipeline.ts";
import type { BlockReader, EditOptions, Patch } from "./types.ts";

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
      : `# ${title.replace(/[\\`*_~[\]<&$#]/g, "\\$&")}`;
  return applyEdits(reader, [{ op: "update", ref: block.id, content }], { ...options, agent: false });
}
