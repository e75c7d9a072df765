// Turns changed documents into revisions. The index notes each chunk's stamp, so only the rewritten ones are read.
import { pace } from "../common/pace.ts";
import type { Block } from "../markdown/block.ts";
import {
  encodeOutline,
  listNodes,
  type Notes,
  type Outline,
  type Path,
  parseOutline,
  passBlock,
  type Revision,
  type Source,
  type SourcePassage,
  splitIntoPassages,
} from "../search/index.ts";
import type { Key } from "../storage/contract.ts";
import { decodeChunk } from "./body/chunk.ts";
import { type ChunkEntry, countNodes, parseLayout } from "./body/layout.ts";
import { chunkKey, placeNode, type TitleRow, toTitlePassage } from "./search-rows.ts";

/** What a node costs a batch beyond its text, in characters. */
const nodeCost = 64;

/** The passages of a chunk that starts under the heading `above`, and its headings that are open at its end. */
async function splitChunk(
  row: TitleRow,
  blocks: readonly Block[],
  above: string,
): Promise<{ passages: SourcePassage[]; open: Path }> {
  const nodes = blocks.flatMap(listNodes);
  await pace();
  let open: Path = [];
  const passages = splitIntoPassages(nodes).map(({ nodes: [node], piece, text }): SourcePassage => {
    const heading = open.at(-1)?.[1] ?? above;
    if (piece === 0) open = passBlock(open, node.block);
    return {
      kind: node.type === "heading" ? "heading" : "body",
      nodeId: node.id,
      piece,
      text,
      heading,
      group: row.id,
      place: placeNode(row, node.id),
    };
  });
  return { passages, open };
}

/** The chunks that were rewritten, or that are now under another heading. */
function findOutdated(chunks: readonly ChunkEntry[], outline: Outline): ChunkEntry[] {
  let above = "";
  return chunks.filter(({ position, stamp }) => {
    const indexed = outline.get(position);
    const isOutdated = indexed?.[0] !== stamp || indexed[1] !== above;
    above = indexed?.[2].at(-1)?.[1] ?? above;
    return isOutdated;
  });
}

export const revise: Source<TitleRow, TitleRow>["revise"] = async (snapshot, changes, budget, readNotes) => {
  const stored = await readNotes(changes.map(({ id }) => id));
  const revisions: Revision[] = [];
  const notes: Notes = new Map();
  const plans = [];
  const keys: Key[] = [];
  let room = budget;
  for (const row of changes as readonly (TitleRow & { layout: string })[]) {
    if (room <= 0) break;
    const outline = parseOutline(stored.get(row.id));
    const layout = parseLayout(row.layout);
    const chunks = row.deleted ? [] : layout.chunks;
    const kept = new Set(chunks.map(({ position }) => position));
    revisions.push({ owner: row.id, part: "", passages: row.deleted ? [] : [toTitlePassage(row)] });
    room -= nodeCost;
    let isTrimmed = true;
    for (const position of outline.keys()) {
      if (kept.has(position)) continue;
      isTrimmed &&= room > 0;
      if (!isTrimmed) break;
      revisions.push({ owner: row.id, part: position, passages: [] });
      outline.delete(position);
      room -= 32 * nodeCost;
    }
    for (const chunk of findOutdated(chunks, outline)) {
      if (room <= 0) break;
      keys.push([row.id, chunk.position]);
      room -= chunk.length + nodeCost * countNodes({ ...layout, chunks: [chunk] });
    }
    plans.push({ row, outline, chunks, isTrimmed });
  }
  const [rows] = keys.length > 0 ? await snapshot.read([{ table: "chunks", keys }]) : [[]];
  const asked = new Set(keys.map(([id, position]) => chunkKey(String(id), String(position))));
  const loaded = new Map(rows.map((row) => [chunkKey(row.documentId, row.position), row]));

  for (const { row, outline, chunks } of plans) {
    const { id } = row;
    let above = "";
    for (const { position, stamp } of chunks) {
      if (asked.has(chunkKey(id, position))) {
        // A chunk that has changed or gone since the layout was read has a later change on its way.
        const chunk = loaded.get(chunkKey(id, position));
        const { passages, open } = await splitChunk(row, chunk ? decodeChunk(chunk) : [], above);
        revisions.push({ owner: id, part: position, passages });
        outline.set(position, [stamp, above, open]);
      }
      above = outline.get(position)?.[2].at(-1)?.[1] ?? above;
    }
    notes.set(id, outline.size > 0 ? encodeOutline(outline) : null);
  }
  const unfinished = plans.findIndex(
    ({ outline, chunks, isTrimmed }) => !isTrimmed || findOutdated(chunks, outline).length > 0,
  );
  return { revisions, notes, taken: unfinished < 0 ? plans.length : unfinished };
};
