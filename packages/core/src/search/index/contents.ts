import { type ChunkRow, decodeChunk } from "../../documents/body/chunk.ts";
import type { DocumentRow } from "../../documents/rows.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Block } from "../../markdown/block.ts";
import type { Key } from "../../storage/contract.ts";
import { type NodePassage, passagesOf } from "../text/passages.ts";
import { chunksByDocument, type Place } from "./rows.ts";

/** The text behind some passages, from one read. */
export class Contents<Column extends keyof DocumentRow> {
  readonly #rows: Map<string, Pick<DocumentRow, Column | "id">>;
  readonly #chunks: Map<string, ChunkRow[]>;
  readonly #passages = new Map<ChunkRow, { blocks: Block[]; byBlock: Map<Block, NodePassage[]> }>();

  private constructor(rows: readonly Pick<DocumentRow, Column | "id">[], chunks: readonly ChunkRow[]) {
    this.#rows = new Map(rows.map((row) => [row.id, row]));
    this.#chunks = chunksByDocument(chunks);
  }

  /** Reads all of a memory, the chunk of a document's passage, and the first chunk for a title. */
  static async read<Column extends keyof DocumentRow>(
    snapshot: Snapshot,
    places: readonly Place[],
    columns: readonly (Column | "id")[],
  ): Promise<Contents<Column>> {
    const memories: Key[] = [];
    const titles: Key[] = [];
    const chunks = new Map<string, Key>();
    for (const { type, documentId, position } of places) {
      if (position !== "") chunks.set(`${position} ${documentId}`, [documentId, position]);
      else (type === "memory" ? memories : titles).push([documentId]);
    }
    const [rows, ...found] = await snapshot.read([
      {
        table: "documents",
        keys: Array.from(new Set(places.map((place) => place.documentId)), (id) => [id]),
        columns,
      },
      { table: "chunks", keys: memories },
      { table: "chunks", keys: [...chunks.values()] },
      ...titles.map((prefix) => ({ table: "chunks", prefix, limit: 1 }) as const),
    ]);
    return new Contents(rows, found.flat());
  }

  rowOf({ documentId }: Place): Pick<DocumentRow, Column | "id"> | undefined {
    return this.#rows.get(documentId);
  }

  chunksOf({ documentId }: Place): ChunkRow[] {
    return this.#chunks.get(documentId) ?? [];
  }

  /** Undefined if the node is no longer there. */
  passageAt(place: Place): NodePassage | undefined {
    const chunk = this.chunksOf(place).find(({ position }) => position === place.position);
    if (!chunk) return undefined;
    const decoded = this.#passages.get(chunk) ?? {
      blocks: decodeChunk(chunk),
      byBlock: new Map<Block, NodePassage[]>(),
    };
    this.#passages.set(chunk, decoded);
    const block = decoded.blocks.find(
      ({ id, inner }) => id === place.nodeId || inner?.some((node) => node.id === place.nodeId),
    );
    if (!block) return undefined;
    const passages = decoded.byBlock.get(block) ?? passagesOf(block);
    decoded.byBlock.set(block, passages);
    return passages.find(({ nodeId, part }) => nodeId === place.nodeId && part === place.part);
  }
}
