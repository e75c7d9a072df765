import type { Block } from "../../markdown/block.ts";
import { continues } from "./segments.ts";

export interface ChunkEntry {
  position: string;
  /** The document version that last wrote the chunk. */
  stamp: number;
  /** How many blocks start in it: none if it continues a long one. */
  blockCount: number;
  /** Characters in its segments. */
  length: number;
  /** The node ids that it holds, as runs: first, last, first, last, … */
  ids: number[];
  /** The entry as it is stored, once it has been. */
  encoded?: string;
}

/** A body's table of contents: enough to find any node's chunk without reading the others. */
export interface Layout {
  nextId: number;
  lead: string;
  chunks: ChunkEntry[];
}

/** A chunk in memory. Its blocks stay encoded until they are needed. */
export interface LoadedChunk {
  text: string;
  blocks: string | readonly Block[];
}

/** As much of a body as has been read, by position. */
export interface LoadedBody {
  layout: Layout;
  chunks: Map<string, LoadedChunk>;
}

type StoredLayout = [number, string, [string, number, number, number, number[]][]];

export function parseLayout(stored: string): Layout {
  const [nextId, lead, entries] = JSON.parse(stored) as StoredLayout;
  const chunks = entries.map(([position, stamp, blockCount, length, ids]) => ({
    position,
    stamp,
    blockCount,
    length,
    ids,
  }));
  return { nextId, lead, chunks };
}

function encodeEntry(entry: ChunkEntry): string {
  entry.encoded ??= JSON.stringify([entry.position, entry.stamp, entry.blockCount, entry.length, entry.ids]);
  return entry.encoded;
}

export function encodeLayout({ nextId, lead, chunks }: Layout): string {
  return `[${nextId},${JSON.stringify(lead)},[${chunks.map(encodeEntry).join()}]]`;
}

/** The ids of the blocks and their inner nodes, in document order. */
export function listNodeIds(blocks: readonly Block[]): number[] {
  const ids: number[] = [];
  for (const block of blocks) {
    if (!continues(block)) ids.push(block.id);
    if (block.inner) for (const node of block.inner) ids.push(node.id);
  }
  return ids;
}

export function listIdRuns(blocks: readonly Block[]): number[] {
  const runs: number[] = [];
  for (const id of listNodeIds(blocks)) {
    if (runs.at(-1) === id - 1) runs[runs.length - 1] = id;
    else runs.push(id, id);
  }
  return runs;
}

export function holdsNode({ ids }: ChunkEntry, id: number): boolean {
  for (let index = 0; index < ids.length; index += 2) {
    if (id >= (ids[index] as number) && id <= (ids[index + 1] as number)) return true;
  }
  return false;
}

export function countNodes({ chunks }: Layout): number {
  let count = 0;
  for (const { ids } of chunks) {
    for (let index = 0; index < ids.length; index += 2)
      count += (ids[index + 1] as number) - (ids[index] as number) + 1;
  }
  return count;
}
