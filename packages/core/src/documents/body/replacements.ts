import { characterBoundary } from "../../common/character-boundary.ts";
import { alignPieces, sharedEnds, splitLines } from "../../diff/index.ts";
import { joinBlocks } from "../../markdown/block.ts";
import { measureBlocks } from "./chunk.ts";
import type { SegmentPatch } from "./segment-patch.ts";
import { longestLength } from "./segments.ts";
import type { StoredSegments } from "./stored-segments.ts";

/** A stretch of a body's text that a patch replaces. `offset` is in the old text. */
export interface TextReplacement {
  offset: number;
  before: string;
  after: string;
}

/** Without the ends that stay alike. */
function trim({ offset, before, after }: TextReplacement): TextReplacement {
  const shared = sharedEnds(before, after);
  const head = Math.min(characterBoundary(before, shared.head), characterBoundary(after, shared.head));
  const end = before.length - shared.tail;
  const tail = /[\udc00-\udfff]/.test(before.charAt(end)) ? Math.max(shared.tail - 1, 0) : shared.tail;
  return {
    offset: offset + head,
    before: before.slice(head, before.length - tail),
    after: after.slice(head, after.length - tail),
  };
}

/** Without the lines that stay alike between two edits of one segment. */
function divide(replacement: TextReplacement): TextReplacement[] {
  const { offset, before, after } = replacement;
  if (Math.min(before.length, after.length) < 500 || before.length > longestLength) return [replacement];
  return alignPieces(before, after, splitLines).map(({ oldStart, oldEnd, newStart, newEnd }) => ({
    offset: offset + oldStart,
    before: before.slice(oldStart, oldEnd),
    after: after.slice(newStart, newEnd),
  }));
}

/** The patch in terms of text. */
export function listReplacements(segments: StoredSegments, patch: SegmentPatch): Promise<TextReplacement[]> {
  return segments.run(() => {
    const { lead, chunks } = segments.layout;
    const replacements = [{ offset: 0, before: lead, after: patch.lead }];
    let chunk = 0;
    let chunkOffset = lead.length;
    for (const { index, remove, blocks } of patch.segmentSplices) {
      for (const holder = segments.findChunk(index); chunk < holder; chunk++)
        chunkOffset += chunks[chunk]?.length ?? 0;
      const earlier =
        index === 0 ? [] : segments.inChunk(chunk).slice(0, index - (segments.starts[chunk] ?? 0));
      const removed = Array.from({ length: remove }, (_, count) => segments.at(index + count));
      replacements.push({
        offset: chunkOffset + measureBlocks(earlier),
        before: joinBlocks(removed),
        after: joinBlocks(blocks),
      });
    }
    return replacements.filter(({ before, after }) => before !== after).flatMap((each) => divide(trim(each)));
  });
}
