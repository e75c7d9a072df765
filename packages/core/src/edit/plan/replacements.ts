import type { ReplaceText } from "../../api/edits.ts";
import { groupBy } from "../../common/group-by.ts";
import { sharedEnds } from "../../diff/index.ts";
import { joinBlocks } from "../../markdown/block.ts";
import { checkTextLimit } from "../../markdown/limits.ts";
import { mapPausing, type Pausable } from "../../markdown/pausable.ts";
import { splitBlankLines } from "../../markdown/whitespace.ts";
import { joinReasons, type StoredChange, sealChange } from "../change.ts";
import { isRow, type LinkedInnerNode } from "../nodes/inner-nodes.ts";
import { locateBlock, type NodeLocation, textAt } from "../nodes/locate.ts";
import { blocksBetween, joinSources } from "../reader.ts";
import type { BlockReader, EditLimits } from "../types.ts";
import { findExactly } from "./find.ts";
import { fitToNewText } from "./fit-text.ts";
import {
  contradiction,
  locateReplacement,
  type PlannedChange,
  type SourceReplacement,
  spliceChanges,
} from "./planned-change.ts";

/** A replacement, and the edit that asks for it. */
export interface EditReplacement extends SourceReplacement {
  edit: ReplaceText;
  order: number;
}

/** `text`, which starts at `offset`, with the replacements made. They may overlap in what they leave as it is. */
function spliceText(text: string, offset: number, wanted: readonly EditReplacement[]): string {
  const cores = wanted.map((each) => {
    const { head, tail } = sharedEnds(text.slice(each.start - offset, each.end - offset), each.text);
    const [start, end] = [each.start - offset + head, each.end - offset - tail];
    return { start, end, text: each.text.slice(head, each.text.length - tail), order: each.order };
  });
  let result = "";
  let previous: (typeof cores)[number] | undefined;
  for (const core of cores.sort((one, other) => one.start - other.start || one.end - other.end)) {
    const isRepeat =
      previous?.order !== core.order &&
      previous?.start === core.start &&
      previous.end === core.end &&
      previous.text === core.text;
    if (isRepeat || (core.start === core.end && core.text === "")) continue;
    if (previous && core.start < previous.end) throw contradiction(previous.order, core.order);
    result += text.slice(previous?.end ?? 0, core.start) + core.text;
    previous = core;
  }
  return result + text.slice(previous?.end ?? 0);
}

function planReplacement(
  place: NodeLocation,
  last: number,
  wanted: readonly EditReplacement[],
  fields: Pick<StoredChange, "before" | "after" | "lastId" | "gaps">,
): PlannedChange {
  const replaced = wanted.reduce((sum, { count }) => sum + count, 0);
  const order = wanted.reduce((latest, each) => Math.max(latest, each.order), 0);
  const kind = fields.after === "" ? "delete" : "update";
  return {
    change: sealChange({
      id: "",
      kind,
      nodeId: place.id,
      ...fields,
      replaced,
      ...joinReasons(wanted.map(({ edit }) => edit)),
    }),
    order,
    place,
    last,
  };
}

/** One change to a run of whole blocks. Blank lines that it leaves at either end go into the gaps. */
function planBlocksChange(
  reader: BlockReader,
  index: number,
  last: number,
  wanted: readonly EditReplacement[],
): PlannedChange {
  const blocks = blocksBetween(reader, index, last + 1);
  const starts = [0];
  for (const { source, gap } of blocks) starts.push((starts.at(-1) as number) + source.length + gap.length);
  const shifted = wanted.map((each) => {
    const shift = starts[each.index - index] as number;
    return shift === 0 ? each : { ...each, start: each.start + shift, end: each.end + shift };
  });
  const { lead, lines, gap } = splitBlankLines(spliceText(joinBlocks(blocks), 0, shifted));
  const gaps: StoredChange["gaps"] = {};
  if (lines !== "" && lead !== "") gaps.above = (index === 0 ? reader.lead : reader.at(index - 1).gap) + lead;
  if (lines !== "" && gap !== reader.at(last).gap) gaps.below = gap;
  return planReplacement(locateBlock(reader, index), last, wanted, {
    before: joinSources(blocks),
    after: lines,
    ...(last > index && { lastId: reader.at(last).id }),
    ...(Object.keys(gaps).length > 0 && { gaps }),
  });
}

/** A change for each outermost item or row with a replacement in it. Undefined if one lies outside them all. */
function planInnerChanges(
  reader: BlockReader,
  wanted: readonly EditReplacement[],
): PlannedChange[] | undefined {
  if (!reader.at(wanted[0]?.index ?? 0).inner) return undefined;
  const places = wanted.map((each) => locateReplacement(reader, each));
  const touched = new Map(places.map((place) => [place.innerNode, place]));
  if (touched.has(undefined)) return undefined;
  const groups = groupBy(wanted, (_each, index) => {
    let outermost = places[index] as NodeLocation;
    for (let innerNode = outermost.innerNode; innerNode; innerNode = innerNode.parent)
      outermost = touched.get(innerNode) ?? outermost;
    return touched.get(outermost.innerNode) as NodeLocation;
  });
  return [...groups].map(([place, group]) => {
    const before = textAt(place);
    const after = spliceText(before, (place.innerNode as LinkedInnerNode).start, group);
    return planReplacement(place, place.index, group, { before, after: after.trim() === "" ? "" : after });
  });
}

/** Makes a replacement in the new text of a node that another edit overwrites. */
function rebase({ edit, order }: EditReplacement, owner: PlannedChange, limits: EditLimits): void {
  const { change } = owner;
  const isDone = edit.content !== "" && change.after.includes(edit.content);
  if (isDone && order < owner.order) return;
  const ranges = [...findExactly(change.after, edit)];
  if (ranges.length === 1 || edit.all) {
    checkTextLimit("documentBytes", limits.maxBytes, ranges.length * edit.content.length);
    const isOfRow = owner.place?.innerNode !== undefined && isRow(owner.place.innerNode);
    const fitted = /[|\r\n]/.test(edit.content)
      ? fitToNewText(change.after, isOfRow, ranges, limits)
      : ranges;
    change.after = spliceChanges(change.after, fitted);
    Object.assign(change, joinReasons([change, edit]));
    change.replaced = (change.replaced ?? 0) + ranges.length;
  } else if (order > owner.order && !(ranges.length === 0 && (isDone || edit.content === ""))) {
    throw contradiction(order, owner.order);
  }
}

/** The replacements that lie in no overwritten node. The others are made in those nodes' new text. */
function outsideOverwrites(
  reader: BlockReader,
  wanted: readonly EditReplacement[],
  overwrites: ReadonlyMap<number | string, PlannedChange>,
  limits: EditLimits,
): readonly EditReplacement[] {
  if (overwrites.size === 0) return wanted;
  const rebased = new Map<PlannedChange, number>();
  return wanted.filter((each) => {
    const { block, innerNode: smallest } = locateReplacement(reader, each);
    let innerNode = smallest;
    while (innerNode && !overwrites.has(innerNode.id)) innerNode = innerNode.parent;
    const owner = overwrites.get((innerNode ?? block).id);
    if (!owner || each.end > block.source.length) return true;
    if (rebased.get(owner) !== each.order) rebase(each, owner, limits);
    rebased.set(owner, each.order);
    return false;
  });
}

/** Turns replacements into changes of the smallest nodes that hold them, one for all that share a node. */
export function* planReplacements(
  reader: BlockReader,
  wanted: readonly EditReplacement[],
  overwrites: ReadonlyMap<number | string, PlannedChange>,
  limits: EditLimits,
): Pausable<PlannedChange[]> {
  const runs: { index: number; last: number; wanted: EditReplacement[] }[] = [];
  for (const each of outsideOverwrites(reader, wanted, overwrites, limits).toSorted(
    (one, other) => one.index - other.index,
  )) {
    const run = runs.at(-1);
    if (run && each.index <= run.last) {
      run.last = Math.max(run.last, each.last);
      run.wanted.push(each);
    } else runs.push({ index: each.index, last: each.last, wanted: [each] });
  }
  const planned = yield* mapPausing(
    runs,
    (run) =>
      planInnerChanges(reader, run.wanted) ?? planBlocksChange(reader, run.index, run.last, run.wanted),
  );
  return planned.flat().filter(({ change }) => change.before !== change.after || change.gaps);
}
