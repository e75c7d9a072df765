import type { BlockReader } from "../../edit/index.ts";
import { type Snapshot, Stale } from "../../kernel/transaction.ts";
import type { Block } from "../../markdown/block.ts";
import { decodeChunk } from "./chunk.ts";
import {
  type ChunkEntry,
  holdsNode,
  type Layout,
  type LoadedBody,
  type LoadedChunk,
  listNodeIds,
} from "./layout.ts";

/** Thrown through a pure function that needs a chunk which is not loaded; with no `chunk`, all of them. */
class NotLoaded {
  readonly chunk: number | undefined;

  constructor(chunk?: number) {
    this.chunk = chunk;
  }
}

/** The ids of the nodes that some work will touch. */
export type Needs = readonly number[] | "all";

/** The last of these loads takes the whole body, which keeps an edit within five round trips. */
const mostLoads = 3;

/** A stored document's blocks, read a chunk at a time. Use it as a reader only inside `run`. */
export class StoredBody implements BlockReader {
  readonly documentId: string;
  readonly layout: Layout;
  readonly chunks: LoadedBody["chunks"];
  readonly length: number;
  /** The index of each chunk's first block. */
  readonly starts: number[] = [];
  readonly #snapshot: Snapshot;
  /** The commit that last changed the document. Chunks that are read later must be of the same. */
  readonly #seq: number;
  /** For the nodes of long blocks and crowded chunks, which a batch may ask for a thousand times. */
  readonly #indexById = new Map<number, number>();
  #all: Block[] | undefined;
  #loads = 0;

  constructor(snapshot: Snapshot, row: { id: string; seq: number }, { layout, chunks }: LoadedBody) {
    this.#snapshot = snapshot;
    this.documentId = row.id;
    this.#seq = row.seq;
    this.layout = layout;
    this.chunks = chunks;
    let length = 0;
    for (const chunk of this.layout.chunks) {
      this.starts.push(length);
      length += chunk.blockCount;
    }
    this.length = length;
  }

  get lead(): string {
    return this.layout.lead;
  }

  get nextId(): number {
    return this.layout.nextId;
  }

  /**
   * Runs a pure function, loading what it turns out to need. Saying so first saves reruns: `ahead` is how many
   * characters it will read on from each node, or from the start.
   */
  async run<Result>(work: () => Result, needs: Needs = [], ahead = 0): Promise<Result> {
    const { chunks } = this.layout;
    for (let wanted = this.#chunksFor(needs, ahead); ; ) {
      const missing = wanted.filter((chunk) => !this.chunks.has(chunk.position));
      if (missing.length > 0) await this.#load(++this.#loads < mostLoads ? missing : chunks);
      try {
        return work();
      } catch (error) {
        if (!(error instanceof NotLoaded)) throw error;
        const { chunk } = error;
        wanted = chunk === undefined ? chunks : chunks.slice(Math.max(0, chunk - 1), chunk + 2);
      }
    }
  }

  #chunksFor(nodeIds: Needs, ahead: number): readonly ChunkEntry[] {
    if (nodeIds === "all") return this.layout.chunks;
    let left = nodeIds.length === 0 ? ahead : 0;
    return this.layout.chunks.filter((chunk, index) => {
      if (nodeIds.some((id) => holdsNode(chunk, id))) {
        left = ahead;
        return true;
      }
      const isAhead = left > 0;
      if (index > 0) left -= chunk.length;
      return isAhead;
    });
  }

  async #load(chunks: readonly ChunkEntry[]): Promise<void> {
    const keys = chunks.map(({ position }) => [this.documentId, position]);
    const [[row], rows] = await this.#snapshot.read([
      { table: "documents", keys: [[this.documentId]], columns: ["seq"] },
      chunks.length > this.layout.chunks.length / 2
        ? { table: "chunks", prefix: [this.documentId] }
        : { table: "chunks", keys },
    ]);
    if (row?.seq !== this.#seq) throw new Stale();
    if (rows.length < chunks.length)
      throw new Error(`The storage has lost part of document ${this.documentId}.`);
    for (const { position, text, blocks } of rows) {
      if (!this.chunks.has(position)) this.chunks.set(position, { text, blocks });
    }
  }

  /** The chunk that holds the block at `index`. */
  findChunk(index: number): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.starts[middle] as number) <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  blocksIn(chunk: number): readonly Block[] {
    const loaded = this.#loaded(chunk);
    if (typeof loaded.blocks === "string")
      loaded.blocks = decodeChunk({ text: loaded.text, blocks: loaded.blocks });
    return loaded.blocks;
  }

  #loaded(chunk: number): LoadedChunk {
    const entry = this.layout.chunks[chunk];
    if (!entry) throw new RangeError(`There is no chunk ${chunk}.`);
    const loaded = this.chunks.get(entry.position);
    if (!loaded) throw new NotLoaded(chunk);
    return loaded;
  }

  #needAll(): void {
    if (this.chunks.size < this.layout.chunks.length) throw new NotLoaded();
  }

  at(index: number): Block {
    const chunk = this.findChunk(index);
    const block = this.blocksIn(chunk)[index - (this.starts[chunk] as number)];
    if (!block) throw new RangeError(`There is no block ${index}.`);
    return block;
  }

  indexOf(nodeId: number): number {
    if (!this.#indexById.has(nodeId)) {
      const chunk = this.layout.chunks.findIndex((entry) => holdsNode(entry, nodeId));
      if (chunk < 0) return -1;
      let index = this.starts[chunk] as number;
      if (this.layout.chunks[chunk]?.blockCount === 1) return index;
      for (const block of this.blocksIn(chunk)) {
        for (const id of listNodeIds([block])) this.#indexById.set(id, index);
        index++;
      }
    }
    return this.#indexById.get(nodeId) ?? -1;
  }

  indexesContaining(text: string): number[] {
    this.#needAll();
    return this.starts.flatMap((start, chunk) => {
      if (!this.#loaded(chunk).text.includes(text)) return [];
      return this.blocksIn(chunk).flatMap((block, offset) =>
        block.source.includes(text) ? [start + offset] : [],
      );
    });
  }

  all(): readonly Block[] {
    this.#needAll();
    this.#all ??= this.starts.flatMap((_, chunk) => this.blocksIn(chunk));
    return this.#all;
  }

  text(): string {
    this.#needAll();
    return this.starts.map((_, chunk) => this.#loaded(chunk).text).join("");
  }
}
