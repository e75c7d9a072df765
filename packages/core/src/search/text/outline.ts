import type { Block } from "../../markdown/block.ts";
import { headingOf } from "../../markdown/text.ts";
import { cutBefore } from "./passages.ts";

/** The headings whose sections are open at some point of a document, outermost first. */
export type Path = readonly (readonly [level: number, text: string])[];

const headingLength = 200;

/** `path`, carried on over a stretch whose own open headings are `inner`. */
function extendPath(path: Path, inner: Path): Path {
  const [first] = inner;
  return first ? [...path.filter(([level]) => level < first[0]), ...inner] : path;
}

/** `path`, carried on over a block. */
export function passBlock(path: Path, block: Block): Path {
  const heading = headingOf(block);
  if (!heading) return path;
  return extendPath(path, [
    [heading.level, heading.text.slice(0, cutBefore(heading.text, 0, headingLength))],
  ]);
}

/** A chunk as it was indexed: its stamp, the heading just above it, and its own headings that are open at its end. */
export type IndexedChunk = [stamp: number, above: string, open: Path];

/** What the index holds of a document, by the chunks' positions. */
export type Outline = Map<string, IndexedChunk>;

export function parseOutline(note: string | null | undefined): Outline {
  return new Map(JSON.parse(note ?? "[]") as [string, IndexedChunk][]);
}

export function encodeOutline(outline: Outline): string {
  return JSON.stringify([...outline].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The headings above `block`, which is among the `blocks` of the chunk at `position`. */
export function findPath(
  outline: Outline,
  position: string,
  blocks: readonly Block[],
  block: Block,
): string[] {
  let path: Path = [];
  for (const [each, [, , open]] of outline) if (each < position) path = extendPath(path, open);
  for (const each of blocks.slice(0, blocks.indexOf(block) + 1)) path = passBlock(path, each);
  return path.slice(0, block.type === "heading" ? -1 : undefined).map(([, text]) => text);
}
