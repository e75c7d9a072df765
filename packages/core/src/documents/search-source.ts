// How documents are searched. A document is a title passage, which is the part "", and a part for each chunk.

import { pace } from "../common/pace.ts";
import { noScope } from "../kernel/access.ts";
import type { Block } from "../markdown/block.ts";
import {
  everyPiece,
  type Found,
  findNode,
  findPath,
  type Location,
  listNodes,
  type NodePassage,
  type Outline,
  parseOutline,
  passageFinder,
  type Source,
  showNode,
  type TextNode,
} from "../search/index.ts";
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
import { scan } from "./search-scan.ts";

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

export const documentSource: Source<TitleRow, TitleRow> = {
  type: "document",
  table: "documents",
  feeds: () => changeFeeds(noScope, "document", [...titleColumns, "layout"]),
  revise,
  load,
  scan,
};
