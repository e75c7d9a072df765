import type { Contents, Frame } from "../render/block.ts";
import { sortExcerpts, sortLines } from "../render/lines.ts";
import type { Style } from "../render/style.ts";
import type { MemoryNote } from "../rows.ts";
import type { Candidates } from "./candidates.ts";
import { type Packing, packAll, startPacking } from "./packing.ts";

export interface ChosenBlock extends Contents {
  frame: Frame;
}

/** What a conversation asks of its block. */
interface Wishes {
  /** Recent writes, which should show whether they match the message or not. */
  fresh?: readonly MemoryNote[];
  /** Tokens to leave for later turns, unless pinned memories need them or all memories fit. */
  reserve?: number;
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
  { fresh = [], reserve = 0 }: Wishes,
  bare: boolean,
): Packing {
  const { pinned, standing, newest } = survey;
  const packing = startPacking(style, { omitted: survey.total, bare }, today);
  const halfway = (): number => (packing.used + packing.room) / 2;
  const excerptRoom = excerpts.length > 0 ? style.budget * excerptShare : 0;

  packing.fill(pinned);
  packing.room -= reserve;
  packing.fill(fresh, halfway());
  const limit = halfway();
  for (const notes of standing) packing.fill(notes, limit);
  packing.fill(relevant, packing.room - excerptRoom);
  if (excerptRoom > 0) {
    const hasAllKeyed = packing.fill([relevant, ...standing].flat().filter(({ key }) => key !== null));
    if (hasAllKeyed && packing.fill(pinned)) packing.quote(excerpts, packing.used + excerptRoom);
  }
  for (const notes of [relevant, ...standing, newest]) packing.fill(notes);
  return packing;
}

export function chooseBlock(style: Style, candidates: Candidates, wishes: Wishes = {}): ChosenBlock {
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
  const some = packSome(style, candidates, wishes, false);
  return some.lines.size > 0
    ? finish(some, false)
    : finish(packSome(style, candidates, { fresh: wishes.fresh }, true), true);
}
