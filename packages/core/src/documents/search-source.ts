// How documents are searched. A document is a title passage, which is the part "", and a part for each chunk.

import { pace } from "../common/pace.ts";
import { noScope } from "../kernel/access.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Block } from "../markdown/block.ts";
import {
  everyPiece,
  type Facets,
  type Found,
  findNode,
  findPath,
  type Location,
  listNodes,
  type NodePassage,
  type Outline,
  parseOutline,
  passageFinder,
  readInParts,
  type Source,
  showNode,
  type TextNode,
} from "../search/index.ts";
import { containsPattern } from "../storage/contains.ts";
import { decodeChunk } from "./body/chunk.ts";
import { revise } from "./search-revise.ts";
import {
  changeFeeds,
  chunkKey,
  type TitleRow,
  titleColumns,
  toFacets,
  toTitlePassage,
} from "./search-rows.ts";

const chunksPerRead = 64;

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
