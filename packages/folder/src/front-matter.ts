import { defaultLimits } from "@agent-docs/core";
import { isMap, isScalar, isSeq, parseDocument } from "yaml";

export interface NoteFields {
  title: string | undefined;
  tags: string[];
}

const frontMatter = /^\ufeff?---[ \t]*\n((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const maxTagLength = 256;

/** The title and tags in a note's YAML front matter. */
export function noteFields(markdown: string): NoteFields {
  const head = markdown.slice(0, defaultLimits.memoryBytes).replace(/\r\n?/g, "\n");
  // Each entry is parsed alone: notes are full of YAML that is not quite valid, such as a template's `{{date}}`.
  const entries = frontMatter.exec(head)?.[1]?.split(/\n(?=[^\s#\]-])/) ?? [];
  const title = entries.find((entry) => /^["']?title["']?\s*:/i.test(entry));
  const tags = entries.filter((entry) => /^["']?tags?["']?\s*:/i.test(entry));
  return {
    title: title === undefined ? undefined : titleOf(title),
    tags: [...new Set(tags.flatMap(tagsOf))],
  };
}

/** An entry's value, with every scalar as text, so that `1.10` and `2024` stay as typed. */
function valueIn(entry: string): unknown {
  const { contents, errors } = parseDocument(entry.replace(/^\t+/gm, "  "), { schema: "failsafe" });
  return errors.length === 0 && isMap(contents) ? contents.items[0]?.value : undefined;
}

/** What follows the key on its line, for a value that YAML does not take as text: `Plan: Q3` or `[Draft]`. */
function typed(entry: string): string {
  return /:(.*)/.exec(entry)?.[1] ?? "";
}

function titleOf(entry: string): string | undefined {
  const value = valueIn(entry);
  const title = (isScalar(value) ? String(value.value) : typed(entry)).replace(/[ \t\n]+/g, " ").trim();
  return title !== "" && title.length <= defaultLimits.titleLength ? title : undefined;
}

function tagsOf(entry: string): string[] {
  // People type `#idea`, which YAML would take for a comment.
  const plain = entry.replace(/(?<=[ \t,["'])#(?=[^\s#])/g, "");
  const value = valueIn(plain);
  const line = isScalar(value) ? String(value.value) : typed(plain).replace(/[[\]]/g, "");
  const tags = isSeq(value)
    ? value.items.filter(isScalar).map((item) => String(item.value))
    : line.split(/[,，、]/.test(line) ? /[,，、]/ : /\s/);
  return tags.map((tag) => tag.trim()).filter((tag) => tag !== "" && tag.length <= maxTagLength);
}
