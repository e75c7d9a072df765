import type { NodePage } from "../../api/documents.ts";
import type { DocumentNode } from "../../api/edits.ts";
import { characterBoundary } from "../../character-boundary.ts";
import { lineStart } from "../../edit/index.ts";
import { splitMarkdown } from "../../markdown/split.ts";
import { estimateTokens } from "../../tokens/estimate.ts";
import { fittingLength, pageLength } from "./budget.ts";
import type { Place } from "./cursor.ts";

export interface TextPage {
  /** The Markdown with its refs. */
  marked: string;
  /** The same, without them. */
  source: string;
  refs: string[];
  next: Place | undefined;
}

type Piece = Omit<TextPage, "next">;

/** A list item or table row, by its offsets in the block. */
interface Located {
  node: DocumentNode;
  start: number;
  end: number;
}

function descendants(node: DocumentNode): DocumentNode[] {
  return node.children?.flatMap((child) => [child, ...descendants(child)]) ?? [];
}

function locateInner(block: DocumentNode): Located[] {
  if (!block.children) return [];
  const options = { maxDepth: Number.POSITIVE_INFINITY, fragment: true };
  const spans = splitMarkdown(block.markdown, options).blocks[0]?.inner ?? [];
  return descendants(block).flatMap((node, index) => {
    const span = spans[index];
    return span ? [{ node, start: span.start, end: span.end }] : [];
  });
}

/** Part of a block, or all of it. Only a node that lies wholly within the part gets its full ref. */
function mark(block: DocumentNode, inner: Located[], start: number, end: number): Piece {
  const source = block.markdown.slice(start, end);
  const whole = source.length === block.markdown.length;
  const refs = [whole ? block.ref : `${block.id}`];
  let marked = whole ? `#${block.ref}\n` : `[Part of block ${block.id}]\n`;
  let copied = 0;
  for (const located of inner) {
    if (located.start >= end) break;
    if (located.start < start || located.end > end) continue;
    const at = lineStart(source, located.start - start);
    // In a gutter and without `#`, a ref costs three tokens; at the end of its line it would cost five.
    marked += `${source.slice(copied, at)}${located.node.ref} `;
    copied = at;
    refs.push(located.node.ref);
  }
  return { marked: marked + source.slice(copied), source, refs };
}

/** Where to end a part that cannot reach the block's end: before an item if it can, else after a line. */
function cutPoint(block: DocumentNode, inner: Located[], start: number, end: number): number {
  const item = inner.find((located) => located.start > (start + end) / 2 && located.end > end);
  const line = lineStart(block.markdown, Math.min(item?.start ?? end, end));
  return line > (start + end) / 2 ? line : characterBoundary(block.markdown, end);
}

function firstPiece(block: DocumentNode, from: Place | undefined, budget: number): Piece & { end: number } {
  const located = locateInner(block);
  const item = located.find(({ node }) => node.id === from?.nodeId);
  const itemLine = item ? lineStart(block.markdown, item.start) : 0;
  const start = Math.min(itemLine + (from?.offset ?? 0), block.markdown.length);
  const inner = located.filter((one) => one.start >= start && one.start < start + pageLength);
  const rest = block.markdown.length - start;
  const length = fittingLength(rest, budget, (tried) =>
    estimateTokens(mark(block, inner, start, start + tried).marked),
  );
  const end = length === rest ? start + rest : cutPoint(block, inner, start, start + length);
  return { ...mark(block, inner, start, end), end };
}

/** The file's own blank lines, so that a model that writes them back changes none; but not a flood of them. */
function shownGap(gap = ""): string {
  return gap.length <= 100 ? gap : "\n\n";
}

/** The leading blocks that fit the budget. A block is cut only when it cannot fit a page of its own. */
export function textPage(page: NodePage, from: Place | undefined, budget: number): TextPage {
  const shown: Piece = { marked: "", source: "", refs: [] };
  let left = budget;
  for (const [index, block] of page.nodes.entries()) {
    const first = index === 0 ? firstPiece(block, from, budget) : undefined;
    if (first && first.end < block.markdown.length)
      return { ...first, next: { nodeId: block.id, offset: first.end } };
    const piece = first ?? mark(block, locateInner(block), 0, block.markdown.length);
    const gap = shownGap(page.gaps[index]);
    left -= estimateTokens(piece.marked + gap);
    if (!first && left < 0) return { ...shown, next: { nodeId: block.id, offset: 0 } };
    shown.marked += piece.marked + gap;
    shown.source += piece.source + gap;
    shown.refs.push(...piece.refs);
  }
  return { ...shown, next: page.next === null ? undefined : { nodeId: page.next, offset: 0 } };
}
