// A whole new body as changes, for a person to review.

import type { Target } from "../../api/edits.ts";
import type { Block } from "../../markdown/block.ts";
import { type StoredChange, sealChange } from "../change.ts";
import { joinSources } from "../reader.ts";
import { maxChanges } from "../types.ts";
import type { Matched } from "./match-body.ts";

/** The old blocks that are still there, but out of order, by id. */
function movedBlocks({ old, sources, stretches }: Matched): Map<number, Block> {
  const moved = new Map<number, Block>();
  for (const { newStart, newEnd } of stretches) {
    for (let index = newStart; index < newEnd; index++) {
      const block = old[sources[index] as number];
      if (block) moved.set(block.id, block);
    }
  }
  return moved;
}

/** Cuts blocks into runs, with each that is `alone` in a run of its own. */
function cutIntoRuns(blocks: readonly Block[], isAlone: (block: Block) => boolean): Block[][] {
  const runs: Block[][] = [];
  blocks.forEach((block, index) => {
    const previous = blocks[index - 1];
    if (previous && !isAlone(previous) && !isAlone(block)) runs.at(-1)?.push(block);
    else runs.push([block]);
  });
  return runs;
}

function makeChange(
  kind: StoredChange["kind"],
  old: readonly Block[],
  blocks: readonly Block[],
  fields: Partial<StoredChange> = {},
): StoredChange {
  const after = joinSources(blocks);
  const change: StoredChange = {
    id: "",
    kind,
    nodeId: old[0]?.id ?? null,
    before: joinSources(old),
    after,
    ...fields,
  };
  if (old.length > 1) change.lastId = old.at(-1)?.id;
  return kind === "delete" ? change : sealChange(change);
}

/** The changes that turn the old blocks of a stretch into the new ones. Each sets the gaps on both sides of it. */
function planStretch(
  old: Block[],
  next: Block[],
  target: Target,
  above: string,
  moved: ReadonlyMap<number, Block>,
): StoredChange[] {
  const isMoved = (block: Block): boolean => moved.has(block.id);
  const removed = cutIntoRuns(old, isMoved).filter(([first]) => first && !isMoved(first));
  const added = cutIntoRuns(next, isMoved);
  const gapsAround = (index: number): StoredChange["gaps"] => ({
    above: added[index - 1]?.at(-1)?.gap ?? above,
    below: added[index]?.at(-1)?.gap,
  });
  if (old.length > 0 && next.length > 0 && !old.some(isMoved) && !next.some(isMoved)) {
    return [makeChange("replace", old, next, { gaps: gapsAround(0) })];
  }
  return [
    ...removed.map((run, index) =>
      makeChange("delete", run, [], next.length === 0 && index === 0 ? { gaps: { above } } : {}),
    ),
    ...added.map((run, index) =>
      run.some(isMoved)
        ? makeChange(
            "move",
            run.map((block) => moved.get(block.id) ?? block),
            run,
            { target, gaps: gapsAround(index) },
          )
        : makeChange(target.kind, [], run, { ...target, gaps: gapsAround(index) }),
    ),
  ];
}

/** The changes, in order and without ids, that give the new body exactly when all are applied. */
export function planNewBody(matched: Matched): StoredChange[] {
  const { old, oldLead, body, stretches } = matched;
  const moved = movedBlocks(matched);
  const revised = body.blocks.filter(
    (block, index) => (old[matched.sources[index] as number] ?? block).source !== block.source,
  );
  if (moved.size + revised.length > maxChanges)
    return [
      makeChange("update", old, body.blocks, { gaps: { above: body.lead, below: body.blocks.at(-1)?.gap } }),
    ];
  const changes: StoredChange[] = [];
  /** Blocks in a row that differ in their gaps at most, which make one change together. */
  let respaced: { old: Block[]; next: Block[]; above?: string } = { old: [], next: [] };
  const endRespacing = (): void => {
    const gaps = {
      ...(respaced.above !== undefined && { above: respaced.above }),
      below: respaced.next.at(-1)?.gap,
    };
    if (respaced.old.length > 0) changes.push(makeChange("update", respaced.old, respaced.next, { gaps }));
    respaced = { old: [], next: [] };
  };
  let newLead: string | undefined;
  for (const { oldStart, oldEnd, newStart, newEnd } of stretches) {
    const [was, is] = [old[oldStart - 1], body.blocks[newStart - 1]];
    const anchor = was ?? old[0];
    const target: Target = {
      kind: was || !anchor ? "insertAfter" : "insertBefore",
      nodeId: anchor?.id ?? null,
    };
    const above = is?.gap ?? body.lead;
    const own =
      oldStart === oldEnd && newStart === newEnd
        ? []
        : planStretch(old.slice(oldStart, oldEnd), body.blocks.slice(newStart, newEnd), target, above, moved);
    // Taking a block away may change the gap above it, so then that gap is stated even if it stays.
    const needsGap =
      own.length === 0 && (above !== (was?.gap ?? oldLead) || (was !== undefined && oldStart < oldEnd));
    if (!was || !is) newLead = needsGap ? above : undefined;
    else {
      const lead = newLead === undefined ? {} : { above: newLead };
      if (was.source !== is.source) {
        endRespacing();
        const gaps = { ...lead, ...(needsGap && { below: above }) };
        changes.push(makeChange("update", [was], [is], Object.keys(gaps).length > 0 ? { gaps } : {}));
      } else if (needsGap || newLead !== undefined) {
        Object.assign(respaced, lead).old.push(was);
        respaced.next.push(is);
      } else endRespacing();
      newLead = undefined;
    }
    if (oldStart < oldEnd || newStart < newEnd) endRespacing();
    for (const step of own) changes.push(step);
  }
  endRespacing();
  if (newLead !== undefined) changes.push(makeChange("insertAfter", [], [], { gaps: { above: newLead } }));
  return changes;
}
