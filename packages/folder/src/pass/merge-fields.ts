import type { DocumentInfo, FileRecord } from "@agent-docs/core";
import { type NoteFields, readFields, writeTags, writeTitle } from "../note/fields.ts";
import { renameStem } from "../note/names.ts";
import { stem } from "../paths.ts";
import { type Pass, sameItems } from "./pass.ts";

export interface MergedFields {
  /** What the document is to have. `aliases` is undefined if the note has not changed them. */
  title: string;
  tags: string[];
  aliases: string[] | undefined;
  /** What the note says. */
  said: NoteFields;
  /** The text, with the workspace's changes of title and tags in its front matter. */
  text: string;
}

const without = (items: string[], others: string[]): string[] =>
  items.filter((item) => !others.includes(item));

/** Takes each side's changes of title and tags to the other. `base` is the text that they last agreed on. */
export function mergeFields(
  { direction }: Pass,
  record: FileRecord,
  document: DocumentInfo,
  base: string,
  { text, path }: { text: string; path: string },
): MergedFields {
  const before = readFields(base, record.path);
  const said = text === base && path === record.path ? before : readFields(text, path);
  const isRenamedHere = document.title !== record.title;
  // A pass that was killed may have renamed the file, and not recorded that.
  const isEcho =
    isRenamedHere &&
    path !== record.path &&
    stem(path) === renameStem(record.path, record.title, document.title);
  const noteWins = said.title !== before.title && !isEcho && !(isRenamedHere && direction === "import");
  const title = noteWins ? said.title : document.title;
  const kept = without(document.tags, without(before.tags, said.tags));
  const tags = [...kept, ...without(without(said.tags, before.tags), kept)];
  const aliases = sameItems(said.aliases, before.aliases) ? undefined : said.aliases;
  if (direction === "import") return { title, tags, aliases, said, text };

  const added = without(without(document.tags, record.tags), said.tags);
  const tagged = writeTags(text, added, without(record.tags, tags));
  return { title, tags, aliases, said, text: isRenamedHere ? writeTitle(tagged, title) : tagged };
}
