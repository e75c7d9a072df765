import type { NodePage } from "../../api/documents.ts";
import type { DocumentNode } from "../../api/edits.ts";
import { characterBoundary } from "../../common/character-boundary.ts";
import { splitMarkdown } from "../../markdown/split.ts";
import { lineStart } from "../../markdown/whitespace.ts";
import { fittingLength, type Meter, pageLength, pageTokens } from "./budget.ts";
import type { Cursor } from "./cursor.ts";

export interface TextPage {
  /** The Markdown with its refs. */
  marked: string;
  /** The same, without them. */
  source: string;
  refs: string[];
  next: Cursor | undefined;
}

export interface PageLayout {
  meter: Meter;
  /** The most characters of source, beside the limit on tokens. */
  limit: number;
  /** The refs of the nodes that hold the agent's pending text. */
  pending: ReadonlySet<string>;
}

type Piece = Omit<TextPage, "next">;

/** A list item or table row, by its offsets in the block. */
interface Located {
  node: DocumentNode;
  start: number;
  end: number;
}

/** Each node, followed by its items or rows at any depth. */
export function withDescendants(nodes: readonly DocumentNode[] = []): DocumentNode[] {
  return nodes.flatMap((node) => [node, ...withDescendants(node.children)]);
}

function locateInner(block: DocumentNode): Located[] {
  if (!block.children) return [];
  const options = { maxDepth: Number.POSITIVE_INFINITY, fragment: true };
  const spans = splitMarkdown(block.markdown, options).blocks[0]?.inner ?? [];
  return withDescendants(block.children).flatMap((node, index) => {
    const span = spans[index];
    return span ? [{ node, start: span.start, end: span.end }] : [];
  });
}

/**
 * Part of a block, or all of it. Only a node that lies wholly within the part gets its full ref. At the start of the
 * node's own line a ref costs the fewest tokens. A list or a table shares that line with its first item, so its ref
 * stands above.
 */
function mark(block: DocumentNode, inner: Located[], start: number, end: number, layout: PageLayout): Piece {
  const label = ({ ref }: DocumentNode): string => (layout.pending.has(ref) ? `${ref} (pending)` : ref);
  const source = block.markdown.slice(start, end);
  const whole = source.length === block.markdown.length;
  const refs = whole ? [block.ref] : [];
  let marked = `[Part of block ${block.id}]\n`;
  if (whole) marked = block.children ? `#${label(block)}\n` : `${label(block)} `;
  let copied = 0;
  for (const located of inner) {
    if (located.start >= end) break;
    if (located.start < start || located.end > end) continue;
    const at = lineStart(source, located.start - start);
    marked += `${source.slice(copied, at)}${label(located.node)} `;
    copied = at;
    refs.push(located.node.ref);
  }
  return { marked: marked + source.slice(copied), source, refs };
}

/** A piece's share of a page, in tokens, by whichever limit it comes nearer to. */
function weigh({ marked, source }: Piece, { meter, limit }: PageLayout): number {
  return Math.max(meter.count(marked), (source.length * pageTokens) / limit);
}

/** Where to end a part that cannot reach the block's end: before an item if it can, else after a line. */
function findCut(block: DocumentNode, inner: Located[], start: number, end: number): number {
  const item = inner.find((located) => located.start > (start + end) / 2 && located.end > end);
  const line = lineStart(block.markdown, Math.min(item?.start ?? end, end));
  return line > (start + end) / 2 ? line : characterBoundary(block.markdown, end);
}

function markFirst(
  block: DocumentNode,
  from: Cursor | undefined,
  layout: PageLayout,
): Piece & { end: number } {
  const located = locateInner(block);
  const item = located.find(({ node }) => node.id === from?.nodeId);
  const itemLine = item ? lineStart(block.markdown, item.start) : 0;
  const start = Math.min(itemLine + (from?.offset ?? 0), block.markdown.length);
  const inner = located.filter((one) => one.start >= start && one.start < start + pageLength);
  const rest = block.markdown.length - start;
  const length = fittingLength(rest, pageTokens, (tried) =>
    weigh(mark(block, inner, start, start + tried, layout), layout),
  );
  const end = length === rest ? start + rest : findCut(block, inner, start, start + length);
  return { ...mark(block, inner, start, end, layout), end };
}

/** Where in a block, too long for one page, to start so that one of its items is near the middle. */
export function startAbove(block: DocumentNode, itemId: number, limit: number): Cursor {
  const item = locateInner(block).find(({ node }) => node.id === itemId);
  const above = item ? Math.max((limit - (item.end - item.start)) / 2, 0) : 0;
  const offset = Math.max(Math.floor((item?.start ?? 0) - above), 0);
  const nextLine = offset === 0 ? 0 : block.markdown.indexOf("\n", offset) + 1 || offset;
  return { nodeId: block.id, offset: Math.min(nextLine, lineStart(block.markdown, item?.start ?? 0)) };
}

/** The file's own blank lines, so that a model that writes them back changes none; but not a flood of them. */
function showGap(gap = ""): string {
  return gap.length <= 100 ? gap : "\n\n";
}

/** The leading blocks that fit a page. A block is cut only when it cannot fit a page of its own. */
export function layOutPage(
  page: Pick<NodePage, "nodes" | "gaps" | "next">,
  from: Cursor | undefined,
  layout: PageLayout,
): TextPage {
  const shown: Piece = { marked: "", source: "", refs: [] };
  let left = pageTokens;
  for (const [index, block] of page.nodes.entries()) {
    const first = index === 0 ? markFirst(block, from, layout) : undefined;
    if (first && first.end < block.markdown.length)
      return { ...first, next: { nodeId: block.id, offset: first.end } };
    const piece = first ?? mark(block, locateInner(block), 0, block.markdown.length, layout);
    const gap = showGap(page.gaps[index]);
    left -= weigh({ ...piece, marked: piece.marked + gap }, layout);
    if (!first && left < 0) return { ...shown, next: { nodeId: block.id, offset: 0 } };
    shown.marked += piece.marked + gap;
    shown.source += piece.source + gap;
    shown.refs.push(...piece.refs);
  }
  return { ...shown, next: page.next === null ? undefined : { nodeId: page.next, offset: 0 } };
}
