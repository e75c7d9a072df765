import { generateNKeysBetween } from "fractional-indexing";
import type { Splice } from "../../edit/index.ts";
import type { Block, Body } from "../../markdown/block.ts";
import { type ChunkRow, encodeChunk, groupSegments, measureBlocks } from "./chunk.ts";
import { type ChunkEntry, type Layout, type LoadedBody, listIdRuns } from "./layout.ts";
import { type SegmentPatch, splicedSegments } from "./segment-patch.ts";
import { continues, cutIntoSegments } from "./segments.ts";
import type { StoredSegments } from "./stored-segments.ts";

/** The rows that turn one stored body into another. */
export interface Rewrite {
  layout: Layout;
  /** Each new row, with the segments that it holds. */
  put: { row: ChunkRow; blocks: readonly Block[] }[];
  /** Positions that are no longer used. */
  remove: string[];
}

/** The chunks from `first` to before `end`, and the splices that fall in them. */
interface Stretch {
  first: number;
  end: number;
  splices: Splice[];
}

/** Splitting at one spot again and again lengthens positions. Past this, the body is laid out afresh. */
const longestPosition = 100;

function findStretches(segments: StoredSegments, patch: SegmentPatch): Stretch[] {
  const stretches: Stretch[] = patch.lead === segments.layout.lead ? [] : [{ first: 0, end: 1, splices: [] }];
  for (const splice of patch.segmentSplices) {
    const first = segments.findChunk(splice.index);
    const end = segments.findChunk(splice.index + Math.max(0, splice.remove - 1)) + 1;
    const last = stretches.at(-1);
    if (last && first <= last.end) {
      last.end = Math.max(last.end, end);
      last.splices.push(splice);
    } else stretches.push({ first, end, splices: [splice] });
  }
  return stretches.map((stretch) => ({ ...stretch, end: Math.min(stretch.end, segments.starts.length) }));
}

function describeChunk(position: string, stamp: number, blocks: readonly Block[]): ChunkEntry {
  return {
    position,
    stamp,
    blockCount: blocks.some(continues) ? 0 : blocks.length,
    length: measureBlocks(blocks),
    ids: listIdRuns(blocks),
  };
}

function buildChunk(
  documentId: string,
  position: string,
  blocks: readonly Block[],
  lead: string,
): Rewrite["put"][number] {
  return { row: { documentId, position, ...encodeChunk(blocks, lead) }, blocks };
}

/** Brings the loaded chunks up to date, in place, once a rewrite is committed. */
export function afterRewrite({ chunks }: LoadedBody, { layout, put, remove }: Rewrite): LoadedBody {
  for (const position of remove) chunks.delete(position);
  for (const { row, blocks } of put) chunks.set(row.position, { text: row.text, blocks });
  return { layout, chunks };
}

/** The rows of a whole body. */
export function layOut(documentId: string, { lead, blocks, nextId }: Body, stamp: number): Rewrite {
  const groups =
    blocks.length === 0 && lead !== ""
      ? [[]]
      : groupSegments(blocks.flatMap((block) => cutIntoSegments(block)));
  const chunks: ChunkEntry[] = [];
  const put = generateNKeysBetween(null, null, groups.length).map((position, index) => {
    const group = groups[index] ?? [];
    chunks.push(describeChunk(position, stamp, group));
    return buildChunk(documentId, position, group, index === 0 ? lead : "");
  });
  return { layout: { nextId, lead, chunks }, put, remove: [] };
}

function layOutAfresh(
  segments: StoredSegments,
  { lead, nextId, segmentSplices: splices }: SegmentPatch,
  stamp: number,
): Rewrite {
  segments.read(segments.allChunks());
  const fresh = layOut(
    segments.documentId,
    { lead, nextId, blocks: [...splicedSegments(segments, splices)] },
    stamp,
  );
  return { ...fresh, remove: segments.layout.chunks.map((chunk) => chunk.position) };
}

function rewriteStretches(segments: StoredSegments, patch: SegmentPatch, stamp: number): Rewrite {
  const old = segments.layout.chunks;
  const put: Rewrite["put"] = [];
  const remove: string[] = [];
  const chunks: ChunkEntry[] = [];
  let done = 0;
  for (const { first, end, splices } of findStretches(segments, patch)) {
    for (; done < first; done++) chunks.push(old[done] as ChunkEntry);
    done = end;
    const groups = groupSegments([
      ...splicedSegments(segments, splices, segments.starts[first], segments.starts[end]),
    ]);
    const positions = old.slice(first, end).map((chunk) => chunk.position);
    for (const unused of positions.splice(groups.length)) remove.push(unused);
    const added = generateNKeysBetween(
      positions.at(-1),
      old[end]?.position,
      groups.length - positions.length,
    );
    const losesLead = first === 0 && groups.length === 0 && patch.lead !== "";
    if (losesLead || added.some((position) => position.length > longestPosition))
      return layOutAfresh(segments, patch, stamp);

    for (const [index, position] of positions.concat(added).entries()) {
      const group = groups[index] ?? [];
      put.push(buildChunk(segments.documentId, position, group, chunks.length === 0 ? patch.lead : ""));
      chunks.push(describeChunk(position, stamp, group));
    }
  }
  const layout = { nextId: patch.nextId, lead: patch.lead, chunks: chunks.concat(old.slice(done)) };
  return { layout, put, remove };
}

/** Rewrites only the chunks that the patch touches. */
export function rewrite(segments: StoredSegments, patch: SegmentPatch, stamp: number): Promise<Rewrite> {
  return segments.run(() => rewriteStretches(segments, patch, stamp));
}
