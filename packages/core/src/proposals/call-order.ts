import type { AppliedChange, Change, Target } from "../api/edits.ts";
import { splitMarkdown } from "../markdown/split.ts";

/** What the other calls of a step have applied to a document, each list in the order of the calls. */
export interface Siblings {
  earlier: AppliedChange[];
  later: AppliedChange[];
}

/** The nodes between which an insertion stands in call order. */
export interface Neighbours {
  previous: number | undefined;
  next: number | undefined;
}

/** The top-level block that is, or holds, a node. */
export type HolderOf = (nodeId: number) => { id: number; type: string } | undefined;

export interface Anchor extends Target {
  nodeId: number;
}

export const isAt = (change: Pick<Change, "kind" | "nodeId">, target: Target): boolean =>
  change.kind === target.kind && change.nodeId === target.nodeId;

const idOf = (ref: string | undefined): number | undefined =>
  ref === undefined ? undefined : Number.parseInt(ref, 10);

/** What siblings inserted at the same place, or else wrote in place of the anchor. */
export function neighboursOf(target: Target, { earlier, later }: Siblings): Neighbours {
  const rewritten = [...earlier, ...later].findLast(
    ({ kind, nodeId }) =>
      (kind === "update" || kind === "replace") && nodeId !== null && nodeId === target.nodeId,
  );
  const previous = earlier.findLast((change) => isAt(change, target));
  const next = later.find((change) => isAt(change, target));
  return {
    previous: idOf((previous ?? (target.kind === "insertAfter" ? rewritten : undefined))?.refs.at(-1)),
    next: idOf((next ?? (target.kind === "insertBefore" ? rewritten : undefined))?.refs[0]),
  };
}

function onlyBlockType(markdown: string): string | undefined {
  const { blocks } = splitMarkdown(markdown, { maxDepth: Number.POSITIVE_INFINITY, fragment: true });
  return blocks.length === 1 ? blocks[0]?.type : undefined;
}

/** Where to insert `content` so that it stands between its neighbours. Undefined leaves it at its own anchor. */
export function anchorBetween(
  target: Target,
  content: string,
  { previous, next }: Neighbours,
  holderOf: HolderOf,
): Anchor | undefined {
  const sides = [
    { kind: "insertAfter", nodeId: previous },
    { kind: "insertBefore", nodeId: next },
  ].flatMap(({ kind, nodeId }) => {
    const holder = nodeId === undefined ? undefined : holderOf(nodeId);
    return holder ? [{ anchor: { kind, nodeId } as Anchor, holder }] : [];
  });
  const isBlockLevel = target.nodeId === null || holderOf(target.nodeId)?.id === target.nodeId;
  if (sides.length === 0 || !isBlockLevel) return sides[0]?.anchor;
  // A sibling's list may have joined another. Only a list of that kind can go among its items.
  const type = onlyBlockType(content);
  const item = sides.find(({ anchor, holder }) => holder.id !== anchor.nodeId && holder.type === type);
  const side = sides.find(({ anchor, holder }) =>
    anchor.kind === "insertAfter"
      ? holder.id !== target.nodeId || target.kind === "insertAfter"
      : holder.id === anchor.nodeId,
  );
  return item?.anchor ?? (side && { kind: side.anchor.kind, nodeId: side.holder.id });
}
