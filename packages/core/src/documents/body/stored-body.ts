// How a body is stored. Its blocks are cut into segments (segments.ts), which are grouped into chunks of about 8 KB
// (chunk.ts), each a row. The document's row has the layout (layout.ts), which says what each chunk holds.
//
// The edit engine reads blocks through a reader (readers.ts), which loads chunks as they are needed (stored-segments.ts).
// Its patch is put in terms of segments (segment-patch.ts). That gives the rows to write (rewrite.ts), and the changes
// to the text, for history (replacements.ts).

import type { BlocksSince } from "../../api/documents.ts";
import type { Edit } from "../../api/edits.ts";
import { pace } from "../../common/pace.ts";
import {
  applyEditsPausing,
  type BlockReader,
  compileEditsPausing,
  type EditOptions,
  type Patch,
  replaceContent,
  type StoredChange,
} from "../../edit/index.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { joinBlocks } from "../../markdown/block.ts";
import { runPaced } from "../../markdown/pausable.ts";
import { type ChunkEntry, holdsNode, type Layout, type LoadedBody } from "./layout.ts";
import { AbridgingReader, SegmentReader, TooAbridged } from "./readers.ts";
import { type SegmentPatch, splicedSegments, toSegmentPatch } from "./segment-patch.ts";
import { joinSegments } from "./segments.ts";
import { StoredSegments } from "./stored-segments.ts";

/** The ids of the nodes that some work will touch. */
export type Needs = readonly number[] | "all";

/** A stored document's blocks. Use it as a reader only inside `run`. */
export class StoredBody extends SegmentReader {
  readonly layout: Layout;
  readonly chunks: LoadedBody["chunks"];

  constructor(snapshot: Snapshot, row: { id: string; seq: number }, loaded: LoadedBody) {
    super(new StoredSegments(snapshot, row, loaded));
    this.layout = loaded.layout;
    this.chunks = loaded.chunks;
  }

  /**
   * Runs a pure function, loading what it turns out to need. Saying so first saves reruns: `ahead` is how many
   * characters it will read on from each node, or from the start.
   */
  run<Result>(work: () => Result | Promise<Result>, needs: Needs = [], ahead = 0): Promise<Result> {
    const { segments } = this;
    const found = this.#findChunks(needs, ahead);
    if (needs === "all" || segments.length === this.length) return segments.run(work, found);
    return segments.run(work, [...new Set(found.flatMap((chunk) => this.listSpan(chunk)))]);
  }

  /** Runs a function of the edit engine, and gives its patch in the form in which it is saved. */
  patch(work: (reader: BlockReader) => Patch, nodeIds: readonly number[] = []): Promise<SegmentPatch> {
    return this.runAbridged((reader) => toSegmentPatch(reader, work(reader)), nodeIds);
  }

  /** The patch that makes the edits. A large batch lets other work run meanwhile. */
  edit(edits: readonly Edit[], options: EditOptions, nodeIds: readonly number[]): Promise<SegmentPatch> {
    return this.runAbridged(
      async (reader) =>
        toSegmentPatch(reader, await runPaced(applyEditsPausing(reader, edits, options), pace)),
      nodeIds,
    );
  }

  /** The edits as changes for a proposal, with the same pauses. */
  compile(
    edits: readonly Edit[],
    options: EditOptions,
    nodeIds: readonly number[],
  ): Promise<{ changes: StoredChange[] }> {
    return this.runAbridged((reader) => runPaced(compileEditsPausing(reader, edits, options), pace), nodeIds);
  }

  /** The patch that makes the body just `markdown`. */
  replace(markdown: string, options: EditOptions): Promise<SegmentPatch> {
    const { segments } = this;
    return segments.run(async () => {
      for (const chunk of segments.allChunks()) {
        segments.inChunk(chunk);
        await pace();
      }
      const patch = await runPaced(replaceContent(this, markdown, options), pace);
      await pace();
      return toSegmentPatch(this, patch);
    }, segments.allChunks());
  }

  /** `run` for the edit engine, which can work on an item or row without all of a long list or table. */
  runAbridged<Result>(
    work: (reader: SegmentReader) => Result | Promise<Result>,
    nodeIds: readonly number[],
  ): Promise<Result> {
    const { segments } = this;
    if (segments.length === this.length) return this.run(() => work(this), nodeIds);
    const wanted = this.#findChunks(nodeIds, 0).flatMap((chunk) => {
      const span = this.listSpan(chunk);
      return span.length === 1
        ? span
        : segments.withNeighbours([chunk, span[0] as number, span.at(-1) as number]);
    });
    return segments.run(async () => {
      try {
        const reader = new AbridgingReader(segments);
        for (const id of nodeIds) reader.indexOf(id, "anchor");
        return await work(reader);
      } catch (error) {
        if (error instanceof TooAbridged) return work(this);
        throw error;
      }
    }, [...new Set(wanted)]);
  }

  #findChunks(nodeIds: Needs, ahead: number): number[] {
    if (nodeIds === "all") return this.segments.allChunks();
    const found: number[] = [];
    let left = nodeIds.length === 0 ? ahead : 0;
    for (const [chunk, entry] of this.layout.chunks.entries()) {
      const holdsOne = nodeIds.some((id) => holdsNode(entry, id));
      if (holdsOne || left > 0) found.push(chunk);
      if (holdsOne) left = ahead;
      else if (chunk > 0) left -= entry.length;
    }
    return found;
  }

  /** The whole text, with the patch applied if there is one. */
  text(patch?: SegmentPatch): Promise<string> {
    const { lead = this.lead, segmentSplices = [] } = patch ?? {};
    return this.run(() => lead + joinBlocks([...splicedSegments(this.segments, segmentSplices)]), "all");
  }

  /** Reads only the blocks of the chunks that were written after `version`, and names the others. */
  runsSince(version: number): Promise<BlocksSince["runs"]> {
    const { chunks } = this.layout;
    const spans = chunks.flatMap(({ blockCount }, chunk) => (blockCount > 0 ? [this.listSpan(chunk)] : []));
    const written = new Set(
      spans.filter((span) => span.some((chunk) => Number(chunks[chunk]?.stamp) > version)),
    );
    const listRuns = (): BlocksSince["runs"] =>
      spans.map((span) => {
        const { ids, blockCount: count } = chunks[span[0] as number] as ChunkEntry;
        if (!written.has(span)) return { firstId: ids[0] as number, count };
        return joinSegments(this.segments.inChunks(span));
      });
    return this.segments.run(listRuns, [...written].flat());
  }
}
