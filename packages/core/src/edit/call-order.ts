// Siblings are changes that were written against one version but are applied one after another: the calls of a
// model's step, or the changes of a proposal that a person accepts singly. In whatever order they are applied, the
// text should end up as if they had been one batch.

import type { PlacedChange, Target } from "../api/edits.ts";
import { splitDraft } from "./apply/draft.ts";
import { isInsertion, type StoredChange } from "./change.ts";
import { locateId, type NodeLocation } from "./nodes/locate.ts";
import type { BlockReader } from "./types.ts";
import { defaultEditLimits } from "./types.ts";

type Sibling = PlacedChange & Pick<StoredChange, "vacated">;

/** The siblings that are applied already, by whether they were written before or after. Each list is in that order. */
export interface AppliedSiblings {
  earlier: readonly Sibling[];
  later: readonly Sibling[];
}

const findTarget = (change: Omit<Sibling, "refs">): Target | undefined =>
  isInsertion(change) ? change : change.target;

const isSameTarget = (one: Target | undefined, other: Target): boolean =>
  one?.kind === other.kind && one.nodeId === other.nodeId;

const covers = (change: Sibling, nodeId: number | null): boolean =>
  nodeId !== null && !isInsertion(change) && (change.nodeId === nodeId || change.lastId === nodeId);

/** Where a node stands among its block's or list's others: after the one above it, and before the one below. */
export function describeVacancy(
  reader: BlockReader,
  { index, innerNode }: NodeLocation,
  last: number,
): Target[] {
  const [above, below] = innerNode
    ? [innerNode.previous?.id, innerNode.next?.id]
    : [
        index > 0 ? reader.at(index - 1).id : undefined,
        last + 1 < reader.length ? reader.at(last + 1).id : undefined,
      ];
  const targets: Target[] = [];
  if (above !== undefined) targets.push({ kind: "insertAfter", nodeId: above });
  if (below !== undefined) targets.push({ kind: "insertBefore", nodeId: below });
  else if (!innerNode) targets.push({ kind: "insertAfter", nodeId: null });
  return targets;
}

/** The place that a target means, once siblings may have taken its anchor away. */
function followVacancies(target: Target, applied: readonly Sibling[]): Target {
  const passed = new Set<Sibling>();
  const waiting = [target];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { nodeId } = next;
    const remover = applied.find((change) => change.vacated && covers(change, nodeId));
    if (!remover) return next;
    if (!passed.has(remover)) waiting.push(...(remover.vacated ?? []).toReversed());
    passed.add(remover);
  }
  return target;
}

/** The nodes that siblings wrote at the same place, or else in place of the anchor, just above and just below. */
function findNeighbours(
  reader: BlockReader,
  target: Target,
  { earlier, later }: AppliedSiblings,
): { above: NodeLocation | undefined; below: NodeLocation | undefined } {
  const applied = [...earlier, ...later];
  const locate = (ref: string | undefined): NodeLocation | undefined =>
    ref === undefined ? undefined : locateId(reader, Number.parseInt(ref, 10));
  const isHere = (change: Sibling): boolean => {
    const own = findTarget(change);
    return own !== undefined && isSameTarget(followVacancies(own, applied), target);
  };
  const rewritten = applied.findLast((change) => !change.target && covers(change, target.nodeId));
  let above = locate(target.kind === "insertAfter" ? rewritten?.refs.at(-1) : undefined);
  for (const change of earlier) {
    // A sibling that this rule has placed names the neighbour that it was put behind.
    const { nodeId } = change;
    const isBehind =
      change.kind === "insertAfter" &&
      above !== undefined &&
      (nodeId === above.id || (nodeId === above.block.id && nodeId !== target.nodeId));
    if (isBehind || isHere(change)) above = locate(change.refs.at(-1)) ?? above;
  }
  const below = later.find(isHere) ?? (target.kind === "insertBefore" ? rewritten : undefined);
  return { above, below: locate(below?.refs[0]) };
}

/** Where to insert `content` so that it stands among its siblings' text in the order in which all were written. */
export function placeAmongSiblings(
  reader: BlockReader,
  asked: Target,
  content: string,
  siblings: AppliedSiblings,
): Target {
  const target = followVacancies(asked, [...siblings.earlier, ...siblings.later]);
  const { above, below } = findNeighbours(reader, target, siblings);
  const sides = [
    ...(above ? [{ kind: "insertAfter" as const, node: above }] : []),
    ...(below ? [{ kind: "insertBefore" as const, node: below }] : []),
  ];
  const [nearest] = sides;
  if (!nearest) return { kind: target.kind, nodeId: target.nodeId };
  const anchor = target.nodeId === null ? undefined : locateId(reader, target.nodeId);
  const isAmongBlocks = target.nodeId === null || (anchor !== undefined && !anchor.innerNode);
  if (!isAmongBlocks) return { kind: nearest.kind, nodeId: nearest.node.id };

  // A sibling's list may have joined another. Only a list of that kind can go among its items.
  const { blocks } = splitDraft(content, defaultEditLimits);
  const item = sides.find(
    ({ node }) => node.innerNode && blocks.length === 1 && node.block.type === blocks[0]?.type,
  );
  if (item) return { kind: item.kind, nodeId: item.node.id };
  const side = sides.find(({ kind, node }) =>
    kind === "insertAfter"
      ? node.block.id !== target.nodeId || target.kind === "insertAfter"
      : !node.innerNode,
  );
  return side
    ? { kind: side.kind, nodeId: side.node.block.id }
    : { kind: target.kind, nodeId: target.nodeId };
}

/** The changes, with each insertion and move anchored so that it stands among its applied siblings in their order. */
export function orderAmongSiblings<Stored extends StoredChange>(
  reader: BlockReader,
  changes: readonly Stored[],
  siblings: AppliedSiblings,
): Stored[] {
  return changes.map((change) => {
    const asked = findTarget(change);
    if (!asked || siblings.earlier.length + siblings.later.length === 0) return change;
    const target = placeAmongSiblings(reader, asked, change.after, siblings);
    if (isSameTarget(asked, target)) return change;
    // Exact gaps hold only at the place that was named.
    return { ...change, ...(change.target ? { target } : target), gaps: undefined };
  });
}
