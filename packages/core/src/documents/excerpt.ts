import { characterBoundary } from "../common/character-boundary.ts";
import type { Block } from "../markdown/block.ts";
import { headingOf, plainText } from "../markdown/text.ts";

/** An excerpt comes from this many leading blocks, so an edit further down leaves it alone. */
export const excerptBlocks = 6;
const excerptLength = 200;
/** How much of a block is read. A row of badges is long, and a link that is cut would show its markup. */
const sourceLength = 2000;
const memoryTitleLength = 60;

function shorten(text: string, length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= length) return line;
  return `${line.slice(0, characterBoundary(line, length - 1)).trimEnd()}…`;
}

/** The opening words of a body, past its front matter and title. */
export function writeExcerpt(blocks: Iterable<Block>): string {
  let words = "";
  let count = 0;
  for (const block of blocks) {
    const isPreamble = block.type === "frontMatter" || (words.trim() === "" && headingOf(block)?.level === 1);
    if (!isPreamble) words += ` ${plainText(block.source.slice(0, sourceLength).toWellFormed())}`;
    if (++count === excerptBlocks || words.trim().length > excerptLength) break;
  }
  return shorten(words, excerptLength);
}

/** The title of a memory that was given none. It follows the content for as long as nobody changes it. */
export function titleFromContent(content: string): string {
  return (
    shorten(content.trimStart().slice(0, memoryTitleLength * 8), memoryTitleLength).toWellFormed() || "Memory"
  );
}
