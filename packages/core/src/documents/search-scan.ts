// The nodes of documents that hold a literal text, for an exact search.

import { splitIntoBatches } from "../common/batches.ts";
import { pace } from "../common/pace.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Block } from "../markdown/block.ts";
import { lineBreak } from "../markdown/whitespace.ts";
import {
  everyPiece,
  type Facets,
  type Location,
  listNodes,
  readInParts,
  type TextNode,
} from "../search/index.ts";
import { containsPattern } from "../storage/contains.ts";
import { type ChunkRow, decodeChunk, measureBlocks } from "./body/chunk.ts";
import { type ChunkMatches, findLines } from "./body/find-lines.ts";
import { chunkKey, titleColumns, toFacets } from "./search-rows.ts";

const chunksPerRead = 64;

/** The nodes whose own text holds a match; or the block, if its match runs across several. */
function findMatching(block: Block, pattern: RegExp): TextNode[] {
  if (!pattern.test(block.source)) return [];
  const nodes = listNodes(block);
  const matching = nodes.filter(({ text }) => pattern.test(text));
  if (matching.length > 0) return matching;
  const at = block.source.search(pattern);
  return nodes.filter(({ start, end }) => start <= at && at < end).slice(-1);
}

/** For each match, the innermost node in which it starts. If that is only syntax, as a rule is, the next one. */
function findStarting({ chunk, offsets }: ChunkMatches): TextNode[] {
  const blocks = decodeChunk(chunk);
  let blockStart = chunk.text.length - measureBlocks(blocks);
  const placed = blocks.flatMap((block) => {
    const shift = blockStart;
    blockStart += measureBlocks([block]);
    return listNodes(block).map((node) => ({ node, start: node.start + shift, end: node.end + shift }));
  });
  const started: typeof placed = [];
  let next = 0;
  const found = offsets.flatMap((at) => {
    for (let own = placed[next]; own && own.start <= at; own = placed[++next]) started.push(own);
    while (started.length > 0 && (started.at(-1)?.end ?? 0) <= at) started.pop();
    return (started.at(-1) ?? placed[next] ?? placed.at(-1))?.node ?? [];
  });
  return [...new Set(found)];
}

const locate = ({ documentId, position }: ChunkRow, nodes: readonly TextNode[]): Location[] =>
  nodes.map(({ id }) => ({ owner: documentId, part: position, nodeId: id, piece: everyPiece }));

export async function* scan(
  snapshot: Snapshot,
  _scope: string,
  text: string,
  keeps: (facets: Facets) => boolean,
): AsyncIterable<Location[]> {
  const choose = async (ids: string[]): Promise<string[]> => {
    const keys = ids.map((id) => [id]);
    const [rows] = await snapshot.read([{ table: "documents", keys, columns: titleColumns }]);
    const shown = rows.filter(
      (row) => row.type === "document" && !row.deleted && keeps(toFacets(row, row.updatedAt)),
    );
    const wanted = new Set(shown.map(({ id }) => id));
    return ids.filter((id) => wanted.has(id));
  };
  if (lineBreak.test(text)) {
    for await (const matches of findLines(snapshot, text, choose))
      yield locate(matches.chunk, findStarting(matches));
    return;
  }
  const pattern = containsPattern(text);
  const range = {
    table: "chunks",
    prefix: [],
    contains: { column: "text", text },
    columns: ["documentId", "position"],
  } as const;
  for await (const holding of readInParts(snapshot, range)) {
    const wanted = new Set(await choose([...new Set(holding.map(({ documentId }) => documentId))]));
    const keys = holding
      .filter(({ documentId }) => wanted.has(documentId))
      .map((row) => [row.documentId, row.position] as const);
    for (const slice of splitIntoBatches(keys, chunksPerRead)) {
      const [found] = await snapshot.read([{ table: "chunks", keys: slice }]);
      const chunks = new Map(found.map((row) => [chunkKey(row.documentId, row.position), row]));
      for (const chunk of slice.flatMap(([owner, part]) => chunks.get(chunkKey(owner, part)) ?? [])) {
        yield locate(
          chunk,
          decodeChunk(chunk).flatMap((block) => findMatching(block, pattern)),
        );
        await pace();
      }
    }
  }
}
