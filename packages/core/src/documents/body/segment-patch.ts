import { longestRise } from "../../diff/index.ts";
import { isSameBlock, type Patch, type Splice, stretchesBetween } from "../../edit/index.ts";
import type { Block } from "../../markdown/block.ts";
import type { SegmentReader } from "./readers.ts";
import { continues, cutIntoSegments, firstId } from "./segments.ts";
import type { StoredSegments } from "./stored-segments.ts";

/** A patch as it is stored. Its splices count and hold segments, and leave out those that stay as they are. */
export interface SegmentPatch extends Omit<Patch, "splices"> {
  segmentSplices: Splice[];
}

/** A segment of the new text, and the index of the old one that started as it does, or -1. One that was not read has no text. */
interface Successor {
  segment?: Block;
  source: number;
}

/** What takes the place of the segments from `start` to before `end`: the blocks, and what the reader left out of them. */
function listSuccessors(
  reader: SegmentReader,
  start: number,
  end: number,
  blocks: readonly Block[],
): Successor[] {
  const { segments } = reader;
  const sources = new Map<number, number>();
  const starts = new Set<number>();
  /** By the first id of the segment below them. No edit reaches that node, since none names one beside it. */
  const leftOut = new Map<number, Successor[]>();
  let unread: Successor[] = [];
  for (let source = start; source < end; source++) {
    if (!reader.shows(segments.findChunk(source))) {
      unread.push({ source });
      continue;
    }
    const segment = segments.at(source);
    if (segment.inner) sources.set(firstId(segment), source);
    if (continues(segment)) starts.add(firstId(segment));
    if (unread.length === 0) continue;
    leftOut.set(firstId(segment), unread);
    unread = [];
  }
  const successors: Successor[] = [];
  for (const segment of blocks.flatMap((block) => cutIntoSegments(block, starts))) {
    const id = firstId(segment);
    successors.push(...(leftOut.get(id) ?? []), { segment, source: sources.get(id) ?? -1 });
    leftOut.delete(id);
  }
  if (leftOut.size > 0) throw new Error("An edit has reached text that it did not read, and was not saved.");
  return successors;
}

function cutSplice(reader: SegmentReader, { index, remove, blocks }: Splice): Splice[] {
  const [start, end] = [reader.findSegment(index), reader.findSegment(index + remove)];
  if (end - start === remove)
    return [{ index: start, remove, blocks: blocks.flatMap((block) => cutIntoSegments(block)) }];
  const { segments } = reader;
  const next = listSuccessors(reader, start, end, blocks);
  const sources = Int32Array.from(next, ({ source }) => source - start);
  const stretches = stretchesBetween(longestRise(sources), sources, end - start);
  const read = ({ segment, source }: Successor): Block => segment ?? segments.at(source);
  return stretches.flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const splices: Splice[] = [];
    const above = next[newStart - 1];
    // A block that only loses segments must still have a chunk whose stamp says that it has changed.
    if (
      above &&
      (oldStart < oldEnd || (above.segment && !isSameBlock(segments.at(above.source), above.segment)))
    )
      splices.push({ index: above.source, remove: 1, blocks: [read(above)] });
    if (oldStart < oldEnd || newStart < newEnd)
      splices.push({
        index: start + oldStart,
        remove: oldEnd - oldStart,
        blocks: next.slice(newStart, newEnd).map(read),
      });
    return splices;
  });
}

/** The patch, which was made from what `reader` shows, in terms of segments. */
export function toSegmentPatch(reader: SegmentReader, { splices, ...patch }: Patch): SegmentPatch {
  return { ...patch, segmentSplices: splices.flatMap((splice) => cutSplice(reader, splice)) };
}

/** The segments from `start` to before `end` once the splices, which all fall in that range, are made. */
export function* splicedSegments(
  segments: StoredSegments,
  splices: readonly Splice[],
  start = 0,
  end: number = segments.length,
): Generator<Block> {
  let index = start;
  for (const splice of [...splices, { index: end, remove: 0, blocks: [] }]) {
    for (let chunk = segments.findChunk(index); index < splice.index; chunk++) {
      const first = segments.starts[chunk] as number;
      const kept = segments.inChunk(chunk).slice(index - first, splice.index - first);
      yield* kept;
      index += kept.length;
    }
    yield* splice.blocks;
    index += splice.remove;
  }
}
