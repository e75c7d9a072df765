// An anchor is what follows `#` in a link. It names a heading, by its text or its slug, or a place with a name of its own.
import type { Heading } from "../../api/documents.ts";
import type { DocumentNode } from "../../api/edits.ts";

/** `{#name}`, `^name`, and HTML's `id` or `name`. */
const namedPlace = /\{#([^\s}]+)\}|\s(\^[\w-]+)$|<[a-z][^<>]{0,999}?\s(?:id|name)="([^"]+)"/gm;

const toSlug = (text: string): string => text.replace(/[^\p{L}\p{N}\p{M} _-]/gu, "").replaceAll(" ", "-");
const toLetters = (text: string): string => text.replace(/[^\p{L}\p{N}^]/gu, "");

/** Each heading's id by one spelling. Of those that are spelt alike, the second is `name-1`. */
function indexHeadings(outline: readonly Heading[], spell: (text: string) => string): Map<string, number> {
  const ids = new Map<string, number>();
  const counts = new Map<string, number>();
  for (const { id, text } of outline) {
    const name = spell(text.toLowerCase());
    const count = counts.get(name) ?? 0;
    counts.set(name, count + 1);
    const numbered = count > 0 ? spell(`${name}-${count}`) : name;
    if (!ids.has(numbered)) ids.set(numbered, id);
  }
  return ids;
}

/** Gives a test of whether an anchor leads into `nodes`, which are a part of the document that has this outline. */
export function matchAnchors(
  nodes: readonly DocumentNode[],
  outline: readonly Heading[],
): (anchor: string) => boolean {
  const ids = new Set<number | undefined>(nodes.map(({ id }) => id));
  const names = new Set(
    nodes
      .flatMap(({ type, markdown }) => (type === "codeBlock" ? [] : [...markdown.matchAll(namedPlace)]))
      .map((match) => match.slice(1).join("").toLowerCase()),
  );
  const byText = indexHeadings(outline, String);
  const bySlug = indexHeadings(outline, toSlug);
  const byLetters = indexHeadings(outline, toLetters);
  return (anchor) => {
    const decoded = new URLSearchParams(`x=${anchor.replace(/[&+]/g, encodeURIComponent)}`).get("x") ?? "";
    // Of `A#B`, the last is meant.
    const name = decoded.toLowerCase().replace(/^.*#(?=\S)/, "");
    const exact = byText.get(name) ?? bySlug.get(name);
    // That slug is GitHub's. Other tools' differ in their punctuation.
    return exact === undefined ? names.has(name) || ids.has(byLetters.get(toLetters(name))) : ids.has(exact);
  };
}
