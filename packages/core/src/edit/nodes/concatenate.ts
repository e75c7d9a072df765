// The outermost items of a list, and the rows of a table, are each read on their own. So such blocks can be cut and put
// together by their offsets, with no parsing.

import type { Block, InnerNode } from "../../markdown/block.ts";
import { joinSources } from "../reader.ts";
import { isList, listOutermost } from "./inner-nodes.ts";

export const isListOrTable = (block: Block): boolean => isList(block) || block.type === "table";

export const shiftBy =
  (distance: number) =>
  ({ id, type, start, end }: InnerNode): InnerNode => ({
    id,
    type,
    start: start + distance,
    end: end + distance,
  });

/** The list or table with these inner nodes. A bullet list of tasks only is a task list. */
export function withInner({ id, type, source, gap }: Block, inner: InnerNode[]): Block {
  if (type !== "bulletList" && type !== "taskList") return { id, type, source, gap, inner };
  const isTask = (node: InnerNode | undefined): boolean => node?.type === "taskItem";
  const isOfTasks = isTask(inner[0]) && listOutermost({ inner }).every(isTask);
  return { id, type: isOfTasks ? "taskList" : "bulletList", source, gap, inner };
}

/** One list or table with the id of the first of the blocks, which Markdown must read as one. */
export function concatenate(blocks: readonly Block[]): Block {
  const inner: InnerNode[] = [];
  let offset = 0;
  for (const block of blocks) {
    const shift = shiftBy(offset);
    for (const node of block.inner ?? []) inner.push(shift(node));
    offset += block.source.length + block.gap.length;
  }
  return withInner(
    { ...(blocks[0] as Block), source: joinSources(blocks), gap: blocks.at(-1)?.gap ?? "" },
    inner,
  );
}
