// A note's title, tags and aliases, as the tool that wrote it reads them.
import { defaultLimits } from "@agent-docs/core";
import { type FrontMatter, findFrontMatter, type Property, setProperty } from "./front-matter.ts";
import { findInlineTags } from "./inline-tags.ts";
import { titleFromPath } from "./names.ts";

export interface NoteFields {
  title: string;
  tags: string[];
  aliases: string[];
}

const maxTagLength = 256;
const mostTags = 100;

const keys = { title: /^title$/, tags: /^(taxonomies\.)?tags?$/, aliases: /^alias(es)?$/ };

function findProperties(frontMatter: FrontMatter | undefined, field: keyof NoteFields): Property[] {
  return frontMatter?.properties.filter(({ key }) => keys[field].test(key)) ?? [];
}

/** Empty if the front matter gives none. */
function readTitle(frontMatter: FrontMatter | undefined): string {
  const [property] = findProperties(frontMatter, "title");
  const written = property ? String(frontMatter?.syntax.read(property.source, "text")) : "";
  const title = written.replace(/[ \t\n]+/g, " ").trim();
  return title.length <= defaultLimits.titleLength ? title : "";
}

/** One line of text lists its items with commas, or, for tags, with spaces. */
function readList(frontMatter: FrontMatter | undefined, property: Property): string[] {
  const value = frontMatter?.syntax.read(property.source, "list") ?? [];
  const separator = /[,，、]/.test(String(value)) || keys.aliases.test(property.key) ? /[,，、]/ : /\s/;
  return (typeof value === "string" ? value.split(separator) : value)
    .map((item) => item.trim().normalize("NFC"))
    .filter((item) => item !== "");
}

export function readFields(text: string, path: string): NoteFields {
  const frontMatter = findFrontMatter(text);
  const list = (field: "tags" | "aliases"): string[] =>
    findProperties(frontMatter, field).flatMap((property) => readList(frontMatter, property));
  const tags = [...list("tags"), ...findInlineTags(text.slice(frontMatter?.end))];
  return {
    title: readTitle(frontMatter).normalize("NFC") || titleFromPath(path),
    tags: [...new Set(tags)].filter((tag) => tag.length <= maxTagLength).slice(0, mostTags),
    aliases: list("aliases"),
  };
}

/** Changes the title in the front matter. A note that has none there is named by its file, and stays as it is. */
export function writeTitle(text: string, title: string): string {
  const frontMatter = findFrontMatter(text);
  const [property] = findProperties(frontMatter, "title");
  return property && !["", title].includes(readTitle(frontMatter))
    ? setProperty(text, property, title)
    : text;
}

/** Adds tags to the front matter and removes others from it. The prose is never changed. */
export function writeTags(text: string, added: string[], removed: string[]): string {
  if (added.length + removed.length === 0) return text;
  const frontMatter = findFrontMatter(text);
  const properties = findProperties(frontMatter, "tags");
  if (properties.length === 0) return added.length > 0 ? setProperty(text, "tags", added) : text;
  // From the last, so that the others' offsets hold.
  return properties.reduceRight((written, property, index) => {
    const before = readList(frontMatter, property);
    const kept = before.filter((tag) => !removed.includes(tag));
    const after = index === 0 ? [...kept, ...added] : kept;
    return after.length === before.length && kept.length === before.length
      ? written
      : setProperty(written, property, after);
  }, text);
}
