import type { Block, Body } from "./block.ts";
import type { SplitLimits } from "./limits.ts";
import { outlineBlocks } from "./outline.ts";
import { isLineOfProse } from "./paragraph-rule.ts";
import { type Pausable, runPaced, runThrough } from "./pausable.ts";

export interface SplitOptions extends SplitLimits {
  firstId?: number;
  /** The text is not the start of a file, so it has no byte order mark or front matter. */
  fragment?: boolean;
}

export function withLineFeeds(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** Maps offsets in `withLineFeeds(text.slice(skipped))` to offsets in `text`. Quick when they come nearly in order. */
function offsetMapper(text: string, skipped: number): (offset: number) => number {
  const shortened: number[] = [];
  for (let at = text.indexOf("\r\n"); at >= 0; at = text.indexOf("\r\n", at + 2)) {
    shortened.push(at - skipped - shortened.length);
  }
  let before = 0;
  return (offset) => {
    while (before < shortened.length && (shortened[before] as number) < offset) before++;
    while (before > 0 && (shortened[before - 1] as number) >= offset) before--;
    return offset + skipped + before;
  };
}

/** `splitMarkdown`, with a pause every so many lines. */
export function* splitPausing(
  text: string,
  { maxDepth, maxNodes, firstId = 1, fragment = false }: SplitOptions,
): Pausable<Body> {
  const skipped = !fragment && text.startsWith("\uFEFF") ? 1 : 0;
  const offsetOf = offsetMapper(text, skipped);
  const body: Body = { lead: text, blocks: [], nextId: firstId };
  let previous: Block | undefined;
  let previousEnd = 0;
  yield* outlineBlocks(
    withLineFeeds(text.slice(skipped)),
    { maxDepth, maxNodes, startOfFile: !fragment },
    (outline) => {
      const start = offsetOf(outline.start);
      if (previous) previous.gap = text.slice(previousEnd, start);
      else body.lead = text.slice(0, start);
      const id = body.nextId++;
      for (const node of outline.inner) {
        node.id = body.nextId++;
        node.start = offsetOf(node.start) - start;
        node.end = offsetOf(node.end) - start;
      }
      previousEnd = offsetOf(outline.end);
      const { type, inner } = outline;
      const source = text.slice(start, previousEnd);
      previous = inner.length > 0 ? { id, type, source, gap: "", inner } : { id, type, source, gap: "" };
      body.blocks.push(previous);
    },
  );
  if (previous) previous.gap = text.slice(previousEnd);
  return body;
}

/**
 * Cuts Markdown into top-level blocks that join to give it back. Ids count up in document order, a block before its
 * inner nodes. Throws `limit_exceeded` if the text nests too deeply or has too many nodes.
 *
 * Where a block starts and what it is never depend on the text before it, nor on any past the first line after the
 * next blank one. Front matter is the exception: it needs its closing line, however far away that is.
 */
export function splitMarkdown(text: string, options: SplitOptions): Body {
  // Most edits write one line, for which setting up the parser is most of the work.
  const { firstId: id = 1 } = options;
  if (isLineOfProse(text))
    return { lead: "", blocks: [{ id, type: "paragraph", source: text, gap: "" }], nextId: id + 1 };
  return runThrough(splitPausing(text, options));
}

/** `splitMarkdown` for long texts: it awaits `pause` every so many lines. */
export function splitMarkdownPaced(text: string, options: SplitOptions, pause: () => unknown): Promise<Body> {
  return runPaced(splitPausing(text, options), pause);
}

/**
 * The lines, joined by LF, that would close the last block of `markdown`: a code fence, formula, container, HTML
 * comment or element that is left open and would take in whatever follows. Empty if there is none.
 */
export function missingCloser(markdown: string, { maxDepth, maxNodes }: SplitLimits): string {
  let closer = "";
  runThrough(
    outlineBlocks(withLineFeeds(markdown), { maxDepth, maxNodes, startOfFile: false }, (outline) => {
      closer = outline.closer;
    }),
  );
  return closer;
}
