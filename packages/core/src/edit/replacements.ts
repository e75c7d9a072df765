import type { Change } from "../api/edits.ts";
import { sharedEnds } from "../diff/index.ts";
import { groupBy } from "../group-by.ts";
import { digestOf } from "../hash.ts";
import { joinBlocks } from "../markdown/block.ts";
import { placeAround, rangesOf } from "./find.ts";
import type { Member } from "./inner.ts";
import { contradiction, type Intent, type Replacement, type ReplaceText } from "./intent.ts";
import { type Place, placeOfBlock, textAt } from "./nodes.ts";
import { blocksBetween } from "./reader.ts";
import { sourceOf } from "./slots.ts";
import type { BlockReader } from "./types.ts";
import { splitBlankLines } from "./whitespace.ts";

/** A replacement, and the edit that asks for it. */
export interface Wanted extends Replacement {
  edit: ReplaceText;
  order: number;
}

/** `text`, which starts at `offset`, with the replacements made. They may overlap in what they leave as it is. */
function spliced(text: string, offset: number, wanted: readonly Wanted[]): string {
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

function intentOf(
  place: Place,
  last: number,
  wanted: readonly Wanted[],
  fields: Pick<Change, "before" | "after" | "lastId" | "gaps">,
): Intent {
  const replaced = wanted.reduce((sum, { count }) => sum + count, 0);
  const order = wanted.reduce((latest, each) => Math.max(latest, each.order), 0);
  const kind = fields.after === "" ? "delete" : "update";
  return {
    change: { id: "", kind, nodeId: place.id, ...fields, replaced, seal: digestOf(fields.after) },
    order,
    place,
    last,
  };
}

/** One change to a run of whole blocks. Blank lines that it leaves at either end go into the gaps. */
function blocksIntent(reader: BlockReader, index: number, last: number, wanted: readonly Wanted[]): Intent {
  const blocks = blocksBetween(reader, index, last + 1);
  const starts = [0];
  for (const { source, gap } of blocks) starts.push((starts.at(-1) as number) + source.length + gap.length);
  const shifted = wanted.map((each) => {
    const shift = starts[each.index - index] as number;
    return { ...each, start: each.start + shift, end: each.end + shift };
  });
  const { lead, lines, gap } = splitBlankLines(spliced(joinBlocks(blocks), 0, shifted));
  const gaps: Change["gaps"] = {};
  if (lines !== "" && lead !== "") gaps.above = (index === 0 ? reader.lead : reader.at(index - 1).gap) + lead;
  if (lines !== "" && gap !== reader.at(last).gap) gaps.below = gap;
  return intentOf(placeOfBlock(reader, index), last, wanted, {
    before: sourceOf(blocks),
    after: lines,
    ...(last > index && { lastId: reader.at(last).id }),
    ...(Object.keys(gaps).length > 0 && { gaps }),
  });
}

/** A change for each outermost item or row with a replacement in it. Undefined if one lies outside them all. */
function memberIntents(reader: BlockReader, wanted: readonly Wanted[]): Intent[] | undefined {
  const places = wanted.map((each) => placeAround(reader, each));
  const touched = new Map(places.map((place) => [place.member, place]));
  if (touched.has(undefined)) return undefined;
  const groups = groupBy(wanted, (_each, index) => {
    let outermost = places[index] as Place;
    for (let member = outermost.member; member; member = member.parent)
      outermost = touched.get(member) ?? outermost;
    return touched.get(outermost.member) as Place;
  });
  return [...groups].map(([place, group]) => {
    const before = textAt(place);
    const after = spliced(before, (place.member as Member).start, group);
    return intentOf(place, place.index, group, { before, after: after.trim() === "" ? "" : after });
  });
}

/** Makes a replacement in the new text of a node that another edit overwrites. */
function rebase({ edit, order }: Wanted, owner: Intent): void {
  const { change } = owner;
  const isDone = edit.content !== "" && change.after.includes(edit.content);
  if (isDone && order < owner.order) return;
  const ranges = rangesOf(change.after, edit.find);
  if (ranges.length === 1 || edit.all) {
    const kept = [...ranges, undefined].map((range, index) =>
      change.after.slice(ranges[index - 1]?.[1], range?.[0]),
    );
    change.after = kept.join(edit.content);
    change.replaced = (change.replaced ?? 0) + ranges.length;
  } else if (order > owner.order && !(ranges.length === 0 && (isDone || edit.content === ""))) {
    throw contradiction(order, owner.order);
  }
}

/** The replacements that lie in no overwritten node. The others are made in those nodes' new text. */
function outsideOverwrites(
  reader: BlockReader,
  wanted: readonly Wanted[],
  overwrites: ReadonlyMap<number, Intent>,
): readonly Wanted[] {
  if (overwrites.size === 0) return wanted;
  const rebased = new Map<Intent, number>();
  return wanted.filter((each) => {
    const { block, member: smallest } = placeAround(reader, each);
    let member = smallest;
    while (member && !overwrites.has(member.id)) member = member.parent;
    const owner = overwrites.get((member ?? block).id);
    if (!owner || each.end > block.source.length) return true;
    if (rebased.get(owner) !== each.order) rebase(each, owner);
    rebased.set(owner, each.order);
    return false;
  });
}

/** Turns replacements into changes of the smallest nodes that hold them, one for all that share a node. */
export function replacementIntents(
  reader: BlockReader,
  wanted: readonly Wanted[],
  overwrites: ReadonlyMap<number, Intent>,
): Intent[] {
  const runs: { index: number; last: number; wanted: Wanted[] }[] = [];
  for (const each of outsideOverwrites(reader, wanted, overwrites).toSorted(
    (one, other) => one.index - other.index,
  )) {
    const run = runs.at(-1);
    if (run && each.index <= run.last) {
      run.last = Math.max(run.last, each.last);
      run.wanted.push(each);
    } else runs.push({ index: each.index, last: each.last, wanted: [each] });
  }
  return runs
    .flatMap(
      (run) => memberIntents(reader, run.wanted) ?? blocksIntent(reader, run.index, run.last, run.wanted),
    )
    .filter(({ change }) => change.before !== change.after || change.gaps);
}
