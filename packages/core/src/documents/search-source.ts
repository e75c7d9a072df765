// How documents are searched. A document is a title passage, which is the part "", and a part for each chunk.

import { pace } from "../common/pace.ts";
import { noScope } from "../kernel/access.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Block } from "../markdown/block.ts";
import {
  encodeOutline,
  everyPiece,
  type Facets,
  type Feed,
  type Found,
  findNode,
  findPath,
  type Location,
  listNodes,
  type NodePassage,
  type Notes,
  type Outline,
  type Path,
  parseOutline,
  passageFinder,
  passBlock,
  type Revision,
  readInParts,
  type Source,
  type SourcePassage,
  showNode,
  splitIntoPassages,
  type TextNode,
} from "../search/index.ts";
import { containsPattern } from "../storage/contains.ts";
import type { Key } from "../storage/contract.ts";
import { decodeChunk } from "./body/chunk.ts";
import { type ChunkEntry, countNodes, parseLayout } from "./body/layout.ts";
import { mostArrivalsPerCommit } from "./create.ts";
import type { DocumentRow } from "./rows.ts";

export const titleColumns = [
  "id",
  "type",
  "deleted",
  "title",
  "tags",
  "summary",
  "sessionId",
  "createdSeq",
  "updatedAt",
] as const;
type TitleRow = Pick<DocumentRow, (typeof titleColumns)[number]>;

/** What a node costs a batch beyond its text, in characters. */
const nodeCost = 64;
const chunksPerRead = 64;

/** A scope's live and deleted rows of one type. */
export function changeFeeds(scope: string, type: string, columns: readonly string[]): Feed[] {
  const order = ["seq", "ordinal", "id"];
  return [0, 1].map((deleted) => ({
    range: {
      table: "documents",
      index: "changes",
      prefix: [scope, type, deleted],
      columns: [...columns, "seq", "ordinal"],
    },
    order,
  }));
}

export function toFacets(
  { id, sessionId, tags }: Pick<TitleRow, "id" | "sessionId" | "tags">,
  at: number,
): Facets {
  return { documentId: id, sessionId, tags: JSON.parse(tags) as string[], at };
}

function placeNode({ createdSeq }: TitleRow, nodeId: number): [number, number] {
  return [Math.floor(createdSeq / mostArrivalsPerCommit) + (createdSeq % mostArrivalsPerCommit), ~nodeId];
}

function toTitlePassage(row: TitleRow): SourcePassage {
  const facets = toFacets(row, row.updatedAt);
  const keywords = [row.title, ...facets.tags].join("\n");
  return {
    kind: "title",
    nodeId: 0,
    piece: 0,
    text: row.summary ?? "",
    keywords,
    group: row.id,
    place: placeNode(row, 0),
    facets,
  };
}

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

const chunkKey = (id: string, position: string): string => `${position} ${id}`;

const revise: Source<TitleRow, TitleRow>["revise"] = async (snapshot, changes, budget, readNotes) => {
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

interface OpenChunk {
  blocks: Block[];
  findPassages(nodeId: number): NodePassage[];
}

function findPassage(chunk: OpenChunk | undefined, { nodeId, piece }: Location): NodePassage | undefined {
  if (!chunk) return undefined;
  if (piece === everyPiece) {
    const node = findNode(chunk.blocks, nodeId);
    return node && { nodes: [node], piece: 0, continues: false, text: node.text };
  }
  return chunk.findPassages(nodeId)[piece];
}

/** What a hit on a title points at. */
function findOpening(blocks: readonly Block[]): TextNode | undefined {
  const nodes = blocks.flatMap(listNodes);
  return nodes.find(({ type }) => type !== "frontMatter") ?? nodes[0];
}

const load: Source<TitleRow>["load"] = async (snapshot, locations, { readNotes, isShown }) => {
  const ids = [...new Set(locations.map(({ owner }) => owner))];
  const inBody = locations.filter(({ part }) => part !== "");
  const keys = new Map(inBody.map(({ owner, part }) => [chunkKey(owner, part), [owner, part]]));
  const titles = isShown ? locations.filter(({ part }) => part === "") : [];
  const [notes, [found, bodyRows, ...openings]] = await Promise.all([
    readNotes(ids),
    snapshot.read([
      { table: "documents", keys: ids.map((id) => [id]), columns: titleColumns },
      { table: "chunks", keys: [...keys.values()] },
      ...titles.map(({ owner }) => ({ table: "chunks", prefix: [owner], limit: 1 }) as const),
    ]),
  ]);
  const rows = new Map(
    found.filter((row) => row.type === "document" && !row.deleted).map((row) => [row.id, row]),
  );
  const chunks = new Map<string, OpenChunk>();
  for (const [index, row] of [...bodyRows, ...openings.flat()].entries()) {
    const blocks = decodeChunk(row);
    chunks.set(chunkKey(row.documentId, index < bodyRows.length ? row.position : ""), {
      blocks,
      findPassages: passageFinder(blocks),
    });
    await pace();
  }
  const outlines = new Map(ids.map((id) => [id, parseOutline(notes.get(id))]));

  return locations.map((location): Found<TitleRow> | undefined => {
    const { owner, part } = location;
    const row = rows.get(owner);
    const chunk = chunks.get(chunkKey(owner, part));
    const passage = part === "" ? undefined : findPassage(chunk, location);
    if (!row || (part !== "" && !passage)) return undefined;
    return {
      row,
      facets: toFacets(row, row.updatedAt),
      passage: () => passage ?? toTitlePassage(row),
      show(highlighter) {
        const node = passage ? highlighter.pick(passage.nodes) : findOpening(chunk?.blocks ?? []);
        const path =
          node && chunk ? findPath(outlines.get(owner) as Outline, part, chunk.blocks, node.block) : [];
        return { documentId: owner, title: row.title, ...showNode(node, highlighter, passage), path };
      },
    };
  });
};

/** The nodes whose own text holds a match; or the block, if its match runs across several. */
function findMatching(block: Block, pattern: RegExp): TextNode[] {
  if (!pattern.test(block.source)) return [];
  const nodes = listNodes(block);
  const matching = nodes.filter(({ text }) => pattern.test(text));
  if (matching.length > 0) return matching;
  const at = block.source.search(pattern);
  return nodes.filter(({ start, end }) => start <= at && at < end).slice(-1);
}

async function* scan(
  snapshot: Snapshot,
  _scope: string,
  text: string,
  keeps: (facets: Facets) => boolean,
): AsyncIterable<Location[]> {
  const pattern = containsPattern(text);
  const range = {
    table: "chunks",
    prefix: [],
    contains: { column: "text", text },
    columns: ["documentId", "position"],
  } as const;
  for await (const holding of readInParts(snapshot, range)) {
    const ids = Array.from(new Set(holding.map(({ documentId }) => documentId)), (id) => [id]);
    const [rows] = await snapshot.read([{ table: "documents", keys: ids, columns: titleColumns }]);
    const shown = rows.filter(
      (row) => row.type === "document" && !row.deleted && keeps(toFacets(row, row.updatedAt)),
    );
    const wanted = new Set(shown.map(({ id }) => id));
    const keys = holding
      .filter(({ documentId }) => wanted.has(documentId))
      .map((row) => [row.documentId, row.position] as const);
    for (let start = 0; start < keys.length; start += chunksPerRead) {
      const slice = keys.slice(start, start + chunksPerRead);
      const [found] = await snapshot.read([{ table: "chunks", keys: slice }]);
      const chunks = new Map(found.map((row) => [chunkKey(row.documentId, row.position), row]));
      for (const [owner, part] of slice) {
        const chunk = chunks.get(chunkKey(owner, part));
        const nodes = (chunk ? decodeChunk(chunk) : []).flatMap((block) => findMatching(block, pattern));
        yield nodes.map(({ id }) => ({ owner, part, nodeId: id, piece: everyPiece }));
        await pace();
      }
    }
  }
}

export const documentSource: Source<TitleRow, TitleRow> = {
  type: "document",
  table: "documents",
  feeds: () => changeFeeds(noScope, "document", [...titleColumns, "layout"]),
  revise,
  load,
  scan,
};
