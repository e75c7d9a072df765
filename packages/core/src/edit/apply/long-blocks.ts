// A list or table is one block, however long. Its outermost items or rows are read one by one, though, so the parser
// need only see those that change, and one on each side to show that the rest stay as they are.

import type { Block, InnerNode } from "../../markdown/block.ts";
import { lineStart } from "../../markdown/whitespace.ts";
import { isListOrTable, shiftBy, withInner } from "../nodes/concatenate.ts";
import {
  findInnerNodeAt,
  findInnerNodeById,
  isSameKind,
  type LinkedInnerNode,
  listDescendants,
} from "../nodes/inner-nodes.ts";
import type { ApplyContext, Slot } from "./draft.ts";
import { rewriteInnerNodes } from "./rewrite-inner.ts";
import { endOfLines } from "./rows.ts";

/** With fewer inner nodes than this, a block is parsed whole. */
const manyNodes = 16;

const isLong = (block: Block): boolean => isListOrTable(block) && (block.inner?.length ?? 0) >= manyNodes;

function outermost(node: LinkedInnerNode): LinkedInnerNode {
  return node.parent ? outermost(node.parent) : node;
}

const outermostAt = (block: Block, position: 0 | -1): LinkedInnerNode =>
  outermost(findInnerNodeAt(block, position) as LinkedInnerNode);

/** The block with only the stretch around the slots rewritten. Undefined if the new text reaches beyond that. */
function rewriteStretch(
  block: Block,
  slots: ReadonlyMap<LinkedInnerNode, Slot>,
  eol: string,
  context: ApplyContext,
): Block | undefined {
  const { source, inner = [] } = block;
  const edited = [...slots.keys()].sort((one, other) => one.position - other.position);
  const [first, last] = [edited[0], edited.at(-1)].map((node) => outermost(node as LinkedInnerNode)) as [
    LinkedInnerNode,
    LinkedInnerNode,
  ];
  const [top, bottom] = [first.previous ?? first, last.next ?? last];
  const [from, to] = [top.position, bottom.position + listDescendants(block, bottom).length + 1];
  const [start, end] = [lineStart(source, top.start), endOfLines(source, bottom)];
  // Rows are rows only under a header.
  const header = block.type === "table" && from > 0 ? inner.slice(0, 1) : [];
  const head = header.length > 0 ? source.slice(0, lineStart(source, (inner[1] as InnerNode).start)) : "";
  const stretch: Block = {
    ...block,
    source: head + source.slice(start, end),
    inner: [...header, ...inner.slice(from, to).map(shiftBy(head.length - start))],
  };
  const ownSlots = new Map(
    [...slots].map(([{ id }, slot]) => [findInnerNodeById(stretch, id) as LinkedInnerNode, slot]),
  );
  const [written, ...others] = rewriteInnerNodes(stretch, ownSlots, eol, context);
  if (!written?.inner || others.length > 0 || !isSameKind(written, block)) return undefined;
  if (last.next && outermostAt(written, -1).id !== bottom.id) return undefined;

  const text = written.source.slice(head.length);
  const nodes = inner
    .slice(0, from)
    .concat(
      written.inner.slice(header.length).map(shiftBy(start - head.length)),
      inner.slice(to).map(shiftBy(text.length - (end - start))),
    );
  return withInner({ ...block, source: source.slice(0, start) + text + source.slice(end) }, nodes);
}

/** `rewriteInnerNodes`, at a cost that follows the stretch from the first slot to the last. */
export function rewriteNearSlots(
  block: Block,
  slots: ReadonlyMap<LinkedInnerNode, Slot>,
  eol: string,
  context: ApplyContext,
): Block[] {
  if (isLong(block)) {
    const trial = { ...context };
    const changes = [...slots.values()]
      .flatMap(({ before, over, after }) => [...before, ...(over ? [over] : []), ...after])
      .map(({ result }) => result.change);
    const seams = changes.map((change) => change.seams?.length ?? 0);
    const written = rewriteStretch(block, slots, eol, trial);
    if (written) {
      context.nextId = trial.nextId;
      return [written];
    }
    for (const [index, change] of changes.entries()) change.seams?.splice(seams[index] as number);
  }
  return rewriteInnerNodes(block, slots, eol, context);
}

/** A short source that meets its neighbours as the block's does: of a long one, the first two items or rows and the last. */
export function abridgeSource(block: Block): string {
  const { source } = block;
  if (!isLong(block)) return source;
  const [second, last] = [outermostAt(block, 0).next, outermostAt(block, -1)];
  const isFlush = last.start === lineStart(source, last.start);
  return second && second !== last && isFlush
    ? `${source.slice(0, second.end)}\n${source.slice(last.start)}`
    : source;
}
