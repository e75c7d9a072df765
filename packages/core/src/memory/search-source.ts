// How memories are searched. A memory is one passage, however many blocks it has.
import { dayMilliseconds } from "../common/calendar.ts";
import { groupBy } from "../common/group-by.ts";
import { decodeChunk } from "../documents/body/chunk.ts";
import { titleFromContent } from "../documents/excerpt.ts";
import { changeFeeds, titleColumns, toFacets } from "../documents/search-rows.ts";
import {
  type Facets,
  type Found,
  listNodes,
  readInParts,
  reviseEach,
  type Source,
  type SourcePassage,
  showNode,
  snippetLength,
  withoutFiles,
} from "../search/index.ts";
import { isExpired, liveMemories, type MemoryRow, memoryRowColumns } from "./rows.ts";

const facetColumns = ["id", "sessionId", "tags", "key", "createdAt", "updatedAt", "expiresAt"] as const;
const indexedColumns = [...titleColumns, "scope", "key", "text", "createdAt", "expiresAt"] as const;
type IndexedRow = Pick<MemoryRow, (typeof indexedColumns)[number]>;

/** The text under a key dates from its last change. */
function toMemoryFacets(row: Pick<MemoryRow, (typeof facetColumns)[number]>): Facets {
  return toFacets(row, row.key === null ? row.createdAt : row.updatedAt);
}

function toPassage(row: IndexedRow): SourcePassage {
  const text = row.text ?? "";
  const facets = toMemoryFacets(row);
  const givenTitle = row.title === titleFromContent(text) ? null : row.title;
  return {
    kind: "memory",
    nodeId: 0,
    piece: 0,
    text: withoutFiles(row.summary ? `${text}\n${row.summary}` : text),
    keywords: [givenTitle, row.key, ...facets.tags].filter(Boolean).join("\n"),
    group: `${row.scope} ${row.sessionId ?? Math.floor(facets.at / dayMilliseconds)}`,
    facets,
    expiresAt: row.expiresAt,
  };
}

export const memorySource: Source<MemoryRow, IndexedRow> = {
  type: "memory",
  table: "documents",
  feeds: (scope) => changeFeeds(scope, "memory", indexedColumns),

  revise(snapshot, changes, budget) {
    const revised = reviseEach(changes, budget, (row) => ({
      owner: row.id,
      part: "",
      passages: row.deleted || isExpired(row, snapshot.now) ? [] : [toPassage(row)],
    }));
    // Slots settle ties, so they go by age rather than by the last change.
    const ages = new Map(changes.map(({ id, createdSeq }) => [id, createdSeq]));
    revised.revisions.sort((a, b) => (ages.get(a.owner) ?? 0) - (ages.get(b.owner) ?? 0));
    return revised;
  },

  async load(snapshot, locations, { scope, isShown }) {
    const keys = locations.map(({ owner }) => [owner]);
    const [found, chunkRows] = await snapshot.read([
      // A hit needs few of the columns, and its row goes no further.
      {
        table: "documents",
        keys,
        columns: (isShown ? indexedColumns : memoryRowColumns) as typeof memoryRowColumns,
      },
      { table: "chunks", keys: isShown ? keys : [] },
    ]);
    const live = found.filter(
      (row) => row.type === "memory" && row.scope === scope && !row.deleted && !isExpired(row, snapshot.now),
    );
    const rows = new Map(live.map((row) => [row.id, row]));
    const chunks = groupBy(chunkRows, (chunk) => chunk.documentId);
    return locations.map(({ owner }): Found<MemoryRow> | undefined => {
      const row = rows.get(owner);
      if (!row) return undefined;
      return {
        row,
        facets: toMemoryFacets(row),
        passage: () => toPassage(row),
        show(highlighter) {
          const blocks = (chunks.get(owner) ?? [])
            .sort((a, b) => (a.position < b.position ? -1 : 1))
            .flatMap(decodeChunk);
          const node = highlighter.pick(blocks.flatMap(listNodes));
          const hit = { documentId: owner, title: row.title, ...showNode(node, highlighter), path: [] };
          const content = (row.text ?? "").trim();
          const addsContext = content.length <= snippetLength && content !== hit.snippet.trim();
          return addsContext
            ? { ...hit, ref: node ? String(node.id) : null, snippet: content, whole: false, indent: "" }
            : hit;
        },
      };
    });
  },

  async *scan(snapshot, scope, text, keeps) {
    const range = {
      ...liveMemories(scope),
      contains: { column: "text", text },
      reverse: true,
      columns: facetColumns,
    };
    for await (const rows of readInParts(snapshot, range)) {
      const shown = rows.filter((row) => !isExpired(row, snapshot.now) && keeps(toMemoryFacets(row)));
      yield shown.map(({ id }) => ({ owner: id, part: "", nodeId: 0, piece: 0 }));
    }
  },
};
