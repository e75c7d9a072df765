import { type ChunkRow, decodeChunk } from "../../documents/body/chunk.ts";
import { type ChunkEntry, parseLayout } from "../../documents/body/layout.ts";
import { chunkEntries, type Entry, type Source, titleEntry } from "./entries.ts";

/** A chunk as it was indexed: its stamp, the heading above it, and its own last heading. */
type IndexedChunk = [stamp: number, heading: string, lastHeading: string | null];

/** Compares a document's layout with what the index holds of it. */
export class Outline {
  readonly #source: Source;
  readonly #chunks: ChunkEntry[];
  readonly #indexed: Map<string, IndexedChunk>;

  constructor(source: Source & { layout: string }, stored = "[]") {
    this.#source = source;
    this.#chunks = parseLayout(source.layout).chunks;
    this.#indexed = new Map(JSON.parse(stored) as [string, IndexedChunk][]);
  }

  /** The chunks that were rewritten, or that are now under another heading. */
  staleChunks(): ChunkEntry[] {
    let heading = "";
    return this.#chunks.filter(({ position, stamp }) => {
      const indexed = this.#indexed.get(position);
      const isStale = indexed?.[0] !== stamp || indexed[1] !== heading;
      heading = indexed?.[2] ?? heading;
      return isStale;
    });
  }

  /** Forgets the chunks that the document no longer has, and gives their positions. */
  dropRemoved(): string[] {
    const kept = new Set(this.#chunks.map((chunk) => chunk.position));
    const removed = [...this.#indexed.keys()].filter((position) => !kept.has(position));
    for (const position of removed) this.#indexed.delete(position);
    return removed;
  }

  /** Notes the `loaded` chunks as indexed, and gives their passages after the title's. */
  take(loaded: readonly ChunkRow[]): Entry[] {
    const rows = new Map(loaded.map((row) => [row.position, row]));
    const taken = [[titleEntry(this.#source)]];
    let heading = "";
    for (const { position, stamp } of this.#chunks) {
      const row = rows.get(position);
      if (row) {
        const { entries, lastHeading } = chunkEntries(this.#source, position, decodeChunk(row), heading);
        this.#indexed.set(position, [stamp, heading, lastHeading]);
        taken.push(entries);
      }
      heading = this.#indexed.get(position)?.[2] ?? heading;
    }
    return taken.flat();
  }

  encode(): string {
    return JSON.stringify([...this.#indexed]);
  }
}
