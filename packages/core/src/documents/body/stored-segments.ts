import { pace } from "../../common/pace.ts";
import { type Snapshot, Stale } from "../../kernel/transaction.ts";
import type { Block } from "../../markdown/block.ts";
import { decodeChunk } from "./chunk.ts";
import type { ChunkEntry, Layout, LoadedBody, LoadedChunk } from "./layout.ts";

/** Thrown through a pure function that needs chunks which are not loaded. */
class NotLoaded {
  readonly chunks: readonly number[];

  constructor(chunks: readonly number[]) {
    this.chunks = chunks;
  }
}

/** The last of these loads takes the whole body, which keeps an edit within five round trips. */
const mostLoads = 3;

/** With more chunks than this, other work gets a turn between the steps of a write. */
const manyChunks = 32;

/** The index of the last of the ascending `starts` that is at most `index`, or else 0. */
export function findStart(starts: readonly number[], index: number): number {
  let low = 0;
  for (let high = starts.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] as number) <= index) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A stored body's segments, loaded a chunk at a time. Chunks are named by their index. Read it only inside `run`. */
export class StoredSegments {
  readonly documentId: string;
  readonly layout: Layout;
  readonly length: number = 0;
  readonly blockCount: number = 0;
  /** By chunk: how many segments come before it, and how many blocks start before it. */
  readonly starts: number[] = [];
  readonly blockStarts: number[] = [];
  readonly #loaded: LoadedBody["chunks"];
  readonly #snapshot: Snapshot;
  /** The commit that last changed the document. Chunks that are read later must be of the same. */
  readonly #seq: number;
  #loads = 0;

  constructor(snapshot: Snapshot, row: { id: string; seq: number }, { layout, chunks }: LoadedBody) {
    this.#snapshot = snapshot;
    this.documentId = row.id;
    this.#seq = row.seq;
    this.layout = layout;
    this.#loaded = chunks;
    for (const [chunk, { blockCount }] of layout.chunks.entries()) {
      this.starts.push(this.length);
      this.blockStarts.push(this.blockCount);
      this.length += this.isContinuation(chunk) ? 1 : blockCount;
      this.blockCount += blockCount;
    }
  }

  isContinuation(chunk: number): boolean {
    return chunk > 0 && this.layout.chunks[chunk]?.blockCount === 0;
  }

  allChunks(): number[] {
    return this.starts.map((_, chunk) => chunk);
  }

  /** The chunks, and the one on each side of them. */
  withNeighbours(chunks: readonly number[]): number[] {
    const near = new Set(chunks.flatMap((chunk) => [chunk - 1, chunk, chunk + 1]));
    return [...near].filter((chunk) => chunk in this.starts);
  }

  /** Runs a pure function, loading `wanted` first and then whatever else it turns out to need. */
  async run<Result>(work: () => Result | Promise<Result>, wanted: readonly number[] = []): Promise<Result> {
    for (;;) {
      const missing = wanted.filter((chunk) => !this.#find(chunk));
      if (missing.length > 0) await this.#load(++this.#loads < mostLoads ? missing : this.allChunks());
      if (this.starts.length > manyChunks) await pace();
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof NotLoaded)) throw error;
        wanted = this.withNeighbours([...wanted, ...error.chunks]);
      }
    }
  }

  async #load(chunks: readonly number[]): Promise<void> {
    const keys = chunks.map((chunk) => [this.documentId, (this.layout.chunks[chunk] as ChunkEntry).position]);
    const [[row], rows] = await this.#snapshot.read([
      { table: "documents", keys: [[this.documentId]], columns: ["seq"] },
      chunks.length > this.layout.chunks.length / 2
        ? { table: "chunks", prefix: [this.documentId] }
        : { table: "chunks", keys },
    ]);
    if (row?.seq !== this.#seq) throw new Stale();
    for (const { position, text, blocks } of rows) {
      if (!this.#loaded.has(position)) this.#loaded.set(position, { text, blocks });
    }
    if (!chunks.every((chunk) => this.#find(chunk)))
      throw new Error(`The storage has lost part of document ${this.documentId}.`);
  }

  #find(chunk: number): LoadedChunk | undefined {
    const entry = this.layout.chunks[chunk];
    if (!entry) throw new RangeError(`There is no chunk ${chunk}.`);
    return this.#loaded.get(entry.position);
  }

  /** The chunks, all of which are loaded together if one is not. */
  read(chunks: readonly number[]): LoadedChunk[] {
    return chunks.map((chunk) => {
      const loaded = this.#find(chunk);
      if (!loaded) throw new NotLoaded(chunks);
      return loaded;
    });
  }

  inChunk(chunk: number): readonly Block[] {
    const loaded = this.#find(chunk);
    if (!loaded) throw new NotLoaded([chunk]);
    if (typeof loaded.blocks === "string")
      loaded.blocks = decodeChunk({ text: loaded.text, blocks: loaded.blocks });
    return loaded.blocks;
  }

  inChunks(chunks: readonly number[]): Block[] {
    this.read(chunks);
    return chunks.flatMap((chunk) => this.inChunk(chunk));
  }

  /** The chunk that holds the segment at `index`. */
  findChunk(index: number): number {
    return findStart(this.starts, index);
  }

  at(index: number): Block {
    const chunk = this.findChunk(index);
    const segment = this.inChunk(chunk)[index - (this.starts[chunk] as number)];
    if (!segment) throw new RangeError(`There is no segment ${index}.`);
    return segment;
  }
}
