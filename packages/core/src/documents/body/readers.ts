import type { BlockReader } from "../../edit/index.ts";
import type { Block } from "../../markdown/block.ts";
import { holdsNode } from "./layout.ts";
import { continues, joinSegments } from "./segments.ts";
import { findStart, type StoredSegments } from "./stored-segments.ts";

/** Stored segments as whole blocks. */
export class SegmentReader implements BlockReader {
  readonly segments: StoredSegments;
  readonly length: number;
  readonly lead: string;
  readonly nextId: number;
  /** The blocks of several segments that have been read, by the chunk in which each starts. */
  protected readonly joined: Map<number, Block> = new Map();
  /** For the nodes of crowded chunks, which a batch may ask for a thousand times. */
  readonly #indexById = new Map<number, number>();
  #all: Block[] | undefined;
  #lastHolder = 0;

  constructor(segments: StoredSegments) {
    this.segments = segments;
    this.length = segments.blockCount;
    this.lead = segments.layout.lead;
    this.nextId = segments.layout.nextId;
  }

  /** The chunk in which the block at `index` starts. */
  #findChunk(index: number): number {
    return findStart(this.segments.blockStarts, Math.min(index, this.length - 1));
  }

  /** How many segments come before the block at `index`. */
  findSegment(index: number): number {
    const { starts, blockStarts, length } = this.segments;
    const chunk = this.#findChunk(index);
    return index === this.length
      ? length
      : (starts[chunk] as number) + index - (blockStarts[chunk] as number);
  }

  /** The chunks that the long block which has a segment in `chunk` runs over; or else that one alone. */
  listSpan(chunk: number): number[] {
    let first = chunk;
    while (this.segments.isContinuation(first)) first--;
    const span = [first];
    while (this.segments.isContinuation(first + span.length)) span.push(first + span.length);
    return span;
  }

  /** Whether the segment in a chunk that continues a block is among that block's text here. */
  shows(_chunk: number): boolean {
    return true;
  }

  at(index: number): Block {
    const { segments } = this;
    const chunk = this.#findChunk(index);
    const offset = index - (segments.blockStarts[chunk] as number);
    if (segments.blockStarts[chunk + 1] !== index + 1 || !segments.isContinuation(chunk + 1)) {
      const block = segments.inChunk(chunk)[offset];
      if (!block) throw new RangeError(`There is no block ${index}.`);
      return block;
    }
    if (!this.joined.has(chunk)) {
      const shown = this.listSpan(chunk).filter((each) => this.shows(each));
      this.joined.set(chunk, joinSegments(segments.inChunks(shown))[offset] as Block);
    }
    return this.joined.get(chunk) as Block;
  }

  /** The chunk that has the node, or -1. A large batch asks in document order, so the last answer is tried first. */
  protected findHolder(nodeId: number): number {
    const { chunks } = this.segments.layout;
    const last = chunks[this.#lastHolder];
    if (!last || !holdsNode(last, nodeId))
      this.#lastHolder = chunks.findIndex((entry) => holdsNode(entry, nodeId));
    return this.#lastHolder;
  }

  indexOf(nodeId: number): number {
    const known = this.#indexById.get(nodeId);
    if (known !== undefined) return known;
    const { segments } = this;
    const chunk = this.findHolder(nodeId);
    if (chunk < 0) return -1;
    let index = (segments.blockStarts[chunk] as number) - 1;
    if (segments.isContinuation(chunk)) return index;
    if (segments.layout.chunks[chunk]?.blockCount === 1) return index + 1;
    // Most work looks up a single node, which does not repay noting the others.
    const notesAll = this.#indexById.size > 0;
    for (const { id, inner = [] } of segments.inChunk(chunk)) {
      index++;
      if (notesAll || id === nodeId) this.#indexById.set(id, index);
      for (const node of inner) if (notesAll || node.id === nodeId) this.#indexById.set(node.id, index);
    }
    return this.#indexById.get(nodeId) ?? -1;
  }

  protected findChunksWith(text: string): number[] {
    const chunks = this.segments.read(this.segments.allChunks());
    return chunks.flatMap((loaded, chunk) => (loaded.text.includes(text) ? chunk : []));
  }

  indexesContaining(text: string): number[] {
    const indexes = this.findChunksWith(text).flatMap((chunk) => {
      const start = this.segments.blockStarts[chunk] as number;
      return this.segments
        .inChunk(chunk)
        .flatMap((segment, offset) =>
          segment.source.includes(text) ? start + (continues(segment) ? -1 : offset) : [],
        );
    });
    return [...new Set(indexes)];
  }

  all(): readonly Block[] {
    if (!this.#all) {
      this.segments.read(this.segments.allChunks());
      this.#all = Array.from({ length: this.length }, (_, index) => this.at(index));
    }
    return this.#all;
  }
}

/** Thrown when more is asked of a block that has already been read without it. */
export class TooAbridged {}

/** Of a long block, it shows the segments at its ends and those with a node that is looked up, and one on each side of them. */
export class AbridgingReader extends SegmentReader {
  readonly #shown = new Set<number>();

  override shows(chunk: number): boolean {
    return (
      this.#shown.has(chunk) || [-1, 0, 1, 2].some((step) => !this.segments.isContinuation(chunk + step))
    );
  }

  #show(chunks: readonly number[]): void {
    for (const chunk of chunks) {
      if (this.shows(chunk)) continue;
      if (this.joined.has(this.listSpan(chunk)[0] as number)) throw new TooAbridged();
      this.#shown.add(chunk);
    }
  }

  override indexOf(nodeId: number, use?: "anchor"): number {
    const { segments } = this;
    const index = super.indexOf(nodeId);
    if (index < 0 || segments.length === this.length) return index;
    const chunk = this.findHolder(nodeId);
    if (segments.isContinuation(chunk)) this.#show([chunk - 1, chunk, chunk + 1]);
    else if (use !== "anchor" && segments.inChunk(chunk).at(-1)?.id === nodeId)
      this.#show(this.listSpan(chunk));
    return index;
  }

  protected override findChunksWith(text: string): number[] {
    const chunks = super.findChunksWith(text);
    this.#show(this.segments.withNeighbours(chunks));
    return chunks;
  }

  override all(): readonly Block[] {
    this.#show(this.segments.allChunks());
    return super.all();
  }
}
