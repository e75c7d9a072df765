import { groupBy } from "../../common/group-by.ts";
import { runThrough } from "../../markdown/pausable.ts";
import { writeChanges } from "../apply/patch.ts";
import { joinReasons, type StoredChange, sealChange } from "../change.ts";
import { locateBlock, locateId, type NodeLocation, textAt } from "../nodes/locate.ts";
import { blocksBetween, createReader, joinSources, patchedBody } from "../reader.ts";
import type { BlockReader, EditOptions } from "../types.ts";
import { contradiction, type PlannedChange } from "./planned-change.ts";

/** Says which planned changes overwrite or move something around a place. */
class Covers {
  readonly #byNode = new Map<number, PlannedChange>();
  /** The planned changes that run over several blocks, by the index of each, the shortest first. */
  readonly #runs = new Map<number, PlannedChange[]>();

  constructor(plans: readonly PlannedChange[]) {
    const size = ({ place, last = 0 }: PlannedChange): number => last - (place?.index ?? 0);
    for (const plan of plans.toSorted((one, other) => size(one) - size(other))) {
      const { place, last = -1 } = plan;
      if (!place) continue;
      if (last <= place.index) this.#byNode.set(place.id, plan);
      else
        for (let index = place.index; index <= last; index++)
          this.#runs.set(index, [...(this.#runs.get(index) ?? []), plan]);
    }
  }

  /** Innermost first. */
  around(plan: PlannedChange): PlannedChange[] {
    const { place, anchor, change } = plan;
    const isAfter = (change.target ?? change).kind === "insertAfter";
    const beside = this.#around(anchor).filter(
      (cover) => anchor?.innerNode || anchor?.index !== (isAfter ? cover.last : cover.place?.index),
    );
    // What is moved out of a deleted node is in nobody's way.
    const within = this.#around(place).filter(
      (cover) =>
        cover !== plan &&
        (cover.last ?? 0) >= (plan.last ?? 0) &&
        !(change.target && cover.change.after === ""),
    );
    return [...new Set([...within, ...beside])];
  }

  #around(place: NodeLocation | undefined): PlannedChange[] {
    if (!place) return [];
    const covers: (PlannedChange | undefined)[] = [];
    for (let innerNode = place.innerNode?.parent; innerNode; innerNode = innerNode.parent)
      covers.push(this.#byNode.get(innerNode.id));
    if (place.innerNode) covers.push(this.#byNode.get(place.block.id));
    return [...covers, ...(this.#runs.get(place.index) ?? [])].filter((cover) => cover !== undefined);
  }
}

function stillApplies(reader: BlockReader, { change, place, anchor }: PlannedChange): boolean {
  const current = place && locateId(reader, place.id);
  const isIntact = !place || change.lastId !== undefined || (current && textAt(current) === change.before);
  return Boolean(isIntact) && (!anchor || reader.indexOf(anchor.id) >= 0);
}

/** Applies a block's changes to a copy of it, from the outermost in, and gives one change with the result. */
function mergeInto(
  reader: BlockReader,
  [index, last]: readonly [number, number],
  plans: readonly PlannedChange[],
  covers: ReadonlyMap<PlannedChange, PlannedChange[]>,
  options: EditOptions,
): PlannedChange {
  const blocks = blocksBetween(reader, index, last + 1);
  const outermost = plans.find(
    (plan) => plan.place && !plan.place.innerNode && covers.get(plan)?.length === 0,
  );
  const { kind = "update", target, gaps, lastId } = outermost?.change ?? {};
  let copy = createReader({ lead: "", blocks, nextId: reader.nextId });
  const layers = groupBy(plans, (plan) => covers.get(plan)?.length ?? 0);
  for (const [, layer] of [...layers].sort(([one], [other]) => one - other)) {
    const changes = layer.flatMap((plan): StoredChange[] => {
      const { change, order } = plan;
      if (plan === outermost) return [{ ...change, kind: "update", target: undefined }];
      const leavesBlock =
        change.target && (plan.anchor?.index !== plan.place?.index || !plan.anchor?.innerNode);
      if (!leavesBlock && stillApplies(copy, plan)) return [change];
      // A later edit of what is around it has the last word.
      const cover = covers.get(plan)?.[0] ?? plans.find((other) => other !== plan) ?? plan;
      if (leavesBlock || (order > cover.order && change.after !== ""))
        throw contradiction(order, cover.order);
      return [];
    });
    copy = createReader(patchedBody(copy, runThrough(writeChanges(copy, changes, options))));
  }
  const place = locateBlock(reader, index);
  const after = joinSources(copy.all());
  const replaced = plans.reduce((sum, { change }) => sum + (change.replaced ?? 0), 0);
  const change: StoredChange = {
    id: "",
    kind,
    nodeId: place.id,
    before: joinSources(blocks),
    after,
    ...joinReasons(plans.map((plan) => plan.change)),
  };
  Object.assign(
    change,
    target && { target },
    gaps && { gaps },
    lastId && { lastId },
    replaced > 0 && { replaced },
  );
  return { change: sealChange(change), order: outermost?.order ?? 0, place, last, anchor: outermost?.anchor };
}

/** The planned changes, none of them within another. Where one was, all that change that block become one change of it. */
export function mergeOverlaps(
  reader: BlockReader,
  plans: readonly PlannedChange[],
  options: EditOptions,
): readonly PlannedChange[] {
  if (plans.length < 2) return plans;
  const finder = new Covers(plans);
  const covers = new Map(plans.map((plan) => [plan, finder.around(plan)]));
  const ranges = new Map<number, readonly [number, number]>();
  const kept = plans.filter((plan) => {
    const around = covers.get(plan) ?? [];
    const removal = around.find(({ change }) => change.after === "");
    if (removal && plan.change.after !== "" && (plan.order > removal.order || plan.change.target)) {
      throw contradiction(plan.order, removal.order);
    }
    for (const { place, last = 0 } of removal ? [] : around) {
      const range = [place?.index ?? 0, last] as const;
      if ((ranges.get(range[0])?.[1] ?? -1) >= last) continue;
      for (let index = range[0]; index <= last; index++) ranges.set(index, range);
    }
    return !removal;
  });

  const findRange = (plan: PlannedChange): readonly [number, number] | undefined => {
    const { place, anchor } = plan;
    const isWithin = anchor && (anchor.innerNode || covers.get(plan)?.length);
    return (isWithin ? ranges.get(anchor.index) : undefined) ?? (place && ranges.get(place.index));
  };
  const groups = groupBy(kept, findRange);
  // The merged change takes the place in the order of the first, or of a move, which is also an insertion.
  return kept.flatMap((plan) => {
    const range = findRange(plan);
    const group = range && groups.get(range);
    if (!range || !group) return plan;
    const leader = group.find(({ change, place }) => change.target && !place?.innerNode) ?? group[0];
    return plan === leader ? mergeInto(reader, range, group, covers, options) : [];
  });
}
