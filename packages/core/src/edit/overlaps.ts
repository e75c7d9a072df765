import type { Change } from "../api/edits.ts";
import { groupBy } from "../group-by.ts";
import { digestOf } from "../hash.ts";
import { contradiction, type Intent } from "./intent.ts";
import { type Place, placeOfBlock, placeOfId, textAt } from "./nodes.ts";
import { applyChanges } from "./patch.ts";
import { blocksBetween, patchedBody, readerOf } from "./reader.ts";
import { sourceOf } from "./slots.ts";
import type { BlockReader, EditOptions } from "./types.ts";

/** Says which intents overwrite or move something around a place. */
class Covers {
  readonly #byNode = new Map<number, Intent>();
  /** The intents that run over several blocks, by the index of each. */
  readonly #runs = new Map<number, Intent>();

  constructor(intents: readonly Intent[]) {
    for (const intent of intents) {
      const { place, last = -1 } = intent;
      if (!place) continue;
      if (last <= place.index) this.#byNode.set(place.id, intent);
      else for (let index = place.index; index <= last; index++) this.#runs.set(index, intent);
    }
  }

  /** Innermost first. */
  around(intent: Intent): Intent[] {
    const { place, anchor, change } = intent;
    const isAfter = (change.target ?? change).kind === "insertAfter";
    const beside = this.#around(anchor).filter(
      (cover) => anchor?.member || anchor?.index !== (isAfter ? cover.last : cover.place?.index),
    );
    // What is moved out of a deleted node is in nobody's way.
    const within = this.#around(place).filter(
      (cover) => cover !== intent && !(change.target && cover.change.after === ""),
    );
    return [...new Set([...within, ...beside])];
  }

  #around(place: Place | undefined): Intent[] {
    if (!place) return [];
    const covers: (Intent | undefined)[] = [];
    for (let member = place.member?.parent; member; member = member.parent)
      covers.push(this.#byNode.get(member.id));
    if (place.member) covers.push(this.#byNode.get(place.block.id));
    return [...covers, this.#runs.get(place.index)].filter((cover) => cover !== undefined);
  }
}

function stillApplies(reader: BlockReader, { change, place, anchor }: Intent): boolean {
  const current = place && placeOfId(reader, place.id);
  const isIntact = !place || change.lastId !== undefined || (current && textAt(current) === change.before);
  return Boolean(isIntact) && (!anchor || reader.indexOf(anchor.id) >= 0);
}

/** Applies a block's changes to a copy of it, from the outermost in, and gives one change with the result. */
function mergeInto(
  reader: BlockReader,
  [index, last]: readonly [number, number],
  intents: readonly Intent[],
  covers: ReadonlyMap<Intent, Intent[]>,
  options: EditOptions,
): Intent {
  const blocks = blocksBetween(reader, index, last + 1);
  const outermost = intents.find(
    (intent) => intent.place && !intent.place.member && covers.get(intent)?.length === 0,
  );
  const { kind = "update", target, gaps, lastId } = outermost?.change ?? {};
  let copy = readerOf({ lead: "", blocks, nextId: reader.nextId });
  const layers = groupBy(intents, (intent) => covers.get(intent)?.length ?? 0);
  for (const [, layer] of [...layers].sort(([one], [other]) => one - other)) {
    const changes = layer.flatMap((intent): Change[] => {
      const { change, order } = intent;
      if (intent === outermost) return [{ ...change, kind: "update", target: undefined }];
      const leavesBlock =
        change.target && (intent.anchor?.index !== intent.place?.index || !intent.anchor?.member);
      if (!leavesBlock && stillApplies(copy, intent)) return [change];
      // A later edit of what is around it has the last word.
      const cover = covers.get(intent)?.[0] ?? intents.find((other) => other !== intent) ?? intent;
      if (leavesBlock || (order > cover.order && change.after !== ""))
        throw contradiction(order, cover.order);
      return [];
    });
    copy = readerOf(patchedBody(copy, applyChanges(copy, changes, options)));
  }
  const place = placeOfBlock(reader, index);
  const after = sourceOf(copy.all());
  const replaced = intents.reduce((sum, { change }) => sum + (change.replaced ?? 0), 0);
  const change: Change = {
    id: "",
    kind,
    nodeId: place.id,
    before: sourceOf(blocks),
    after,
    seal: digestOf(after),
  };
  Object.assign(
    change,
    target && { target },
    gaps && { gaps },
    lastId && { lastId },
    replaced > 0 && { replaced },
  );
  return { change, order: outermost?.order ?? 0, place, last, anchor: outermost?.anchor };
}

/** The intents, none of them within another. Where one was, all that change that block become one change of it. */
export function mergeOverlaps(
  reader: BlockReader,
  intents: readonly Intent[],
  options: EditOptions,
): readonly Intent[] {
  if (intents.length < 2) return intents;
  const finder = new Covers(intents);
  const covers = new Map(intents.map((intent) => [intent, finder.around(intent)]));
  const ranges = new Map<number, readonly [number, number]>();
  const kept = intents.filter((intent) => {
    const around = covers.get(intent) ?? [];
    const removal = around.find(({ change }) => change.after === "");
    if (removal && intent.change.after !== "" && (intent.order > removal.order || intent.change.target)) {
      throw contradiction(intent.order, removal.order);
    }
    for (const { place, last = 0 } of removal ? [] : around) {
      const range = [place?.index ?? 0, last] as const;
      if ((ranges.get(range[0])?.[1] ?? -1) >= last) continue;
      for (let index = range[0]; index <= last; index++) ranges.set(index, range);
    }
    return !removal;
  });

  const rangeOf = (intent: Intent): readonly [number, number] | undefined => {
    const { place, anchor } = intent;
    const isWithin = anchor && (anchor.member || covers.get(intent)?.length);
    return (isWithin ? ranges.get(anchor.index) : undefined) ?? (place && ranges.get(place.index));
  };
  const groups = groupBy(kept, rangeOf);
  // The merged change takes the place in the order of the first, or of a move, which is also an insertion.
  return kept.flatMap((intent) => {
    const range = rangeOf(intent);
    const group = range && groups.get(range);
    if (!range || !group) return intent;
    const leader = group.find(({ change, place }) => change.target && !place?.member) ?? group[0];
    return intent === leader ? mergeInto(reader, range, group, covers, options) : [];
  });
}
