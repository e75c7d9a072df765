import { align, type Hunk } from "./align.ts";

/** A range of a sequence, from `start` up to but without `end`. */
export interface Extent {
  start: number;
  end: number;
}

type Side = "ours" | "theirs";

/** A stretch of the base that one side or both have changed, and where each side has it. */
export interface MergeRegion {
  /** The side whose version stands; `both` if they made the same change, and `conflict` if neither may stand. */
  kind: Side | "both" | "conflict";
  base: Extent;
  ours: Extent;
  theirs: Extent;
}

type Versions = Record<Side | "base", ArrayLike<unknown>>;
export type SidedHunk = Hunk & { side: Side };

/** What a kind of sequence adds to the merge. Both are asked about two hunks of different sides. */
export interface MergeRules {
  /** Whether two hunks that only touch are in each other's way. */
  clash(one: SidedHunk, other: SidedHunk): boolean;
  /** Whether `longer` makes the change that `shorter` makes to the same stretch, and then goes on. */
  continues(shorter: SidedHunk, longer: SidedHunk): boolean;
}

const isEmpty = ({ start, end }: Extent): boolean => start === end;
const measure = ({ start, end }: Extent): number => end - start;

function areEqual({ ours, theirs }: Versions, inOurs: number, inTheirs: number, length: number): boolean {
  for (let index = 0; index < length; index++)
    if (ours[inOurs + index] !== theirs[inTheirs + index]) return false;
  return true;
}

const sidesAgree = (versions: Versions, { ours, theirs }: MergeRegion): boolean =>
  measure(ours) === measure(theirs) && areEqual(versions, ours.start, theirs.start, measure(ours));

/** Gathers hunks that overlap, or that insert at one place, into regions. */
function gatherRegions(hunks: readonly SidedHunk[], rules: MergeRules | undefined): MergeRegion[] {
  const regions: MergeRegion[] = [];
  const last: Partial<Record<Side, SidedHunk>> = {};
  const place = (side: Side, offset: number): number =>
    offset + (last[side]?.newEnd ?? 0) - (last[side]?.oldEnd ?? 0);
  for (const hunk of hunks) {
    const { side, oldStart, oldEnd } = hunk;
    const other = last[side === "ours" ? "theirs" : "ours"];
    const isTwin = other?.oldStart === oldStart && other.oldEnd === oldEnd;
    let region = regions.at(-1);
    if (
      region &&
      other &&
      (isTwin || other.oldEnd > oldStart || (other.oldEnd === oldStart && rules?.clash(other, hunk)))
    ) {
      const mayContinue = isTwin && region.kind !== "conflict";
      if (mayContinue && rules?.continues(other, hunk)) region.kind = side;
      else if (!(mayContinue && rules?.continues(hunk, other))) region.kind = "conflict";
    } else {
      const at = (start: number): Extent => ({ start, end: start });
      region = {
        kind: side,
        base: at(oldStart),
        ours: at(place("ours", oldStart)),
        theirs: at(place("theirs", oldStart)),
      };
      regions.push(region);
    }
    last[side] = hunk;
    region.base.end = Math.max(region.base.end, oldEnd);
    region.ours.end = place("ours", region.base.end);
    region.theirs.end = place("theirs", region.base.end);
  }
  return regions;
}

/**
 * Two neighbouring regions as one, if a change of one side is also part of the other's. Beside text that repeats, as
 * spaces and blank lines do, the same change can be aligned at two places, and would then be made twice.
 */
function joinRepeat(versions: Versions, first: MergeRegion, second: MergeRegion): MergeRegion | undefined {
  const [early, late] = [first.kind, second.kind];
  if (!((early === "ours" && late === "theirs") || (early === "theirs" && late === "ours"))) return undefined;
  const span = (name: Side | "base"): Extent => ({ start: first[name].start, end: second[name].end });
  const joined: MergeRegion = {
    kind: "both",
    base: span("base"),
    ours: span("ours"),
    theirs: span("theirs"),
  };
  if (sidesAgree(versions, joined)) return joined;
  const { ours, theirs } = joined;
  const between = second.base.start - first.base.end;
  const [head, tail] = [measure(first[early]), measure(second[late])];
  if (
    isEmpty(second.base) &&
    tail <= head &&
    areEqual(versions, ours.end - between - tail, theirs.end - between - tail, between + tail)
  )
    return { ...joined, kind: early };
  if (isEmpty(first.base) && head <= tail && areEqual(versions, ours.start, theirs.start, head + between))
    return { ...joined, kind: late };
  return undefined;
}

/** The three-way merge, given each side's hunks against the base. */
export function mergeHunks(
  versions: Versions,
  hunks: Record<Side, readonly Hunk[]>,
  rules?: MergeRules,
): MergeRegion[] {
  const sided = (["ours", "theirs"] as const)
    .flatMap((side) => hunks[side].map((hunk) => ({ ...hunk, side })))
    .sort((one, other) => one.oldStart - other.oldStart || one.oldEnd - other.oldEnd);
  const regions: MergeRegion[] = [];
  for (const region of gatherRegions(sided, rules)) {
    if (region.kind === "conflict" && sidesAgree(versions, region)) region.kind = "both";
    const previous = regions.at(-1);
    const joined = previous && joinRepeat(versions, previous, region);
    if (joined) regions[regions.length - 1] = joined;
    else regions.push(region);
  }
  return regions;
}

/**
 * Merges two sequences that both come from `base`, such as blocks or words, each given as a key. All three are equal
 * between the regions. Changes conflict where they overlap or insert at one place, and not where they only touch.
 */
export function mergeSequences<Key extends string | number>(
  base: readonly Key[],
  ours: readonly Key[],
  theirs: readonly Key[],
): MergeRegion[] {
  return mergeHunks({ base, ours, theirs }, { ours: align(base, ours), theirs: align(base, theirs) });
}
