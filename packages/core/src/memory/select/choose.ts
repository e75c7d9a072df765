import type { Contents, Frame } from "../render/block.ts";
import { sortExcerpts, sortLines } from "../render/lines.ts";
import type { Style } from "../render/style.ts";
import type { MemoryNote } from "../rows.ts";
import type { Candidates } from "./candidates.ts";
import { type Packing, packAll, startPacking } from "./packing.ts";

export interface ChosenBlock extends Contents {
  frame: Frame;
}

/** The most of the budget that excerpts take from memories. What memories leave is all theirs. */
const excerptShare = 1 / 4;

/**
 * Pinned memories first. Then fresh ones and the standing ones (instructions, identity, keyed facts, preferences),
 * each held to half of what is left, so that relevance always has room. Excerpts come after all keyed facts.
 */
function packSome(
  style: Style,
  { survey, relevant, excerpts, today }: Candidates,
  fresh: readonly MemoryNote[],
  bare: boolean,
): Packing {
  const { pinned, instruction, identity, keyed, preference, newest } = survey;
  const packing = startPacking(style, { omitted: survey.total, bare }, today);
  const halfway = (): number => (packing.used + packing.room) / 2;
  const excerptRoom = excerpts.length > 0 ? style.budget * excerptShare : 0;

  packing.fill(pinned);
  packing.fill(fresh, halfway());
  const limit = halfway();
  for (const notes of [instruction, identity, keyed, preference]) packing.fill(notes, limit);
  packing.fill(relevant, packing.room - excerptRoom);
  if (excerptRoom > 0) {
    // A relevant fact that has a key is a keyed fact too.
    const hasAllKeyed = packing.fill([...relevant.filter(({ key }) => key !== null), ...keyed]);
    if (hasAllKeyed && packing.fill(pinned)) packing.quote(excerpts, packing.used + excerptRoom);
  }
  for (const notes of [relevant, instruction, identity, keyed, preference, newest]) packing.fill(notes);
  return packing;
}

/** `fresh` is recent writes, which should show whether they match the message or not. */
export function chooseBlock(
  style: Style,
  candidates: Candidates,
  fresh: readonly MemoryNote[] = [],
): ChosenBlock {
  const { survey, today } = candidates;
  const finish = ({ lines, excerpts }: Packing, bare: boolean): ChosenBlock => ({
    frame: { omitted: Math.max(survey.total - lines.size, 0), bare },
    lines: sortLines(lines.values()),
    excerpts: sortExcerpts(excerpts),
    today,
  });
  const all = packAll(style, survey, today);
  if (all) {
    all.quote(candidates.excerpts);
    return finish(all, false);
  }
  const some = packSome(style, candidates, fresh, false);
  return some.lines.size > 0 ? finish(some, false) : finish(packSome(style, candidates, fresh, true), true);
}
