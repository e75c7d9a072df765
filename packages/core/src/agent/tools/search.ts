import * as z from "zod/v4";
import { type SearchHit, type SearchType, searchType } from "../../api/search.ts";
import { characterBoundary } from "../../common/character-boundary.ts";
import { groupBy } from "../../common/group-by.ts";
import { readTool, type ToolContext } from "../definition.ts";
import { findTimeZone, formatMoment, parseMoment } from "../moments.ts";
import { pageTokens } from "../output/budget.ts";
import { toVisible } from "../output/visible.ts";
import { withinPageSize } from "../page-size.ts";
import { count, docId, fields, flag, optional } from "../schema.ts";

export interface FoundPassage {
  /** For a message, its conversation's id. */
  docId: string;
  type: SearchType;
  title: string;
  /** The headings above it. For a message, its time and who sent it. */
  path: string[];
  /** The full ref when `text` holds the whole node, else its bare id. */
  ref: string | null;
  /** What stands before `text` on its first line. */
  indent: string;
  text: string;
}

export interface SearchFields {
  count: number;
  /** With `exact`: the hits on all pages. */
  total: number | null;
  results: FoundPassage[];
  nextPage?: number;
}

const defaultHits = { ranked: 5, exact: 15 };
const mostHits = 30;
/** A longer hit of an exact search is cut to the words around the match. */
const exactLength = 240;
const exactMargin = 70;

function cutAround(snippet: string, query: string): string {
  const at = snippet.toLowerCase().indexOf(query.toLowerCase());
  if (snippet.length <= exactLength || at < 0) return snippet;
  const start = characterBoundary(snippet, Math.max(at - exactMargin, 0));
  const end = characterBoundary(snippet, Math.min(at + query.length + exactMargin, snippet.length));
  return `${start > 0 ? "…" : ""}${snippet.slice(start, end)}${end < snippet.length ? "…" : ""}`;
}

function toPassage(hit: SearchHit, snippet: string, budget: number, context: ToolContext): FoundPassage {
  const { meter, shown } = context;
  const { documentId, sessionId, type, ref } = hit;
  const path =
    type === "conversation"
      ? [`${formatMoment(hit.at, findTimeZone(context))} ${hit.role}`]
      : hit.path.map((heading) => meter.clip(heading, budget / 30));
  const title = meter.clip(hit.title, budget / 5);
  const head = { docId: documentId || (sessionId ?? ""), type, title, path, ref, indent: hit.indent };
  const text = meter.clip(snippet, budget - meter.countJson(head));
  if (!hit.whole || text !== hit.snippet) return { ...head, ref: ref && `${Number.parseInt(ref, 10)}`, text };
  if (ref !== null) shown.note([ref]);
  if (type === "memory") shown.noteText(text);
  return { ...head, text };
}

/** One document's hits, each under its headings. The title's own heading is not repeated. */
function formatGroup(passages: FoundPassage[]): string {
  const { docId, type, title } = passages[0] as FoundPassage;
  const names = { document: `${JSON.stringify(title)} docId ${docId}`, memory: `memory ${docId}` };
  const lines = [`[${type === "conversation" ? "an earlier conversation" : names[type]}]`];
  const byPath = groupBy(passages, ({ path = [] }) => path.slice(path[0] === title ? 1 : 0).join(" > "));
  for (const [path, hits] of [...byPath].sort(([a], [b]) => Number(b === "") - Number(a === ""))) {
    if (path !== "") lines.push(`§ ${path}`);
    for (const { ref, indent = "", text } of hits)
      lines.push(`${ref === null ? "" : `${ref} `}${indent}${text}`);
  }
  return lines.join("\n");
}

export const searchDocuments = readTool("store", {
  description:
    "Search documents and memories by keywords, or with exact for every literal match, in any letter case. Hits show their headings (§) and start with a ref; a bare id (12) marks an excerpt. type conversation searches earlier chats.",
  input: fields({
    query: z.string(),
    docId: optional(docId),
    exact: optional(flag),
    type: optional(searchType),
    since: optional(z.string()).describe("Date"),
    until: optional(z.string()),
    limit: optional(count),
    page: optional(count),
  }),
  async read({ query, docId, exact, type, since, until, limit, page = 1 }, context): Promise<SearchFields> {
    const { workspace } = context;
    const timeZone = findTimeZone(context);
    const filter = {
      type,
      exact,
      timeZone,
      documentId: docId,
      since: since && parseMoment(since, "since", "start", timeZone),
      until: until && parseMoment(until, "until", "end", timeZone),
    };
    const { hits, total, more } = await withinPageSize(
      Math.min(limit ?? defaultHits[exact ? "exact" : "ranked"], mostHits),
      (size) => workspace.searchPage(query, { ...filter, limit: size, offset: (page - 1) * size }),
    );
    // A search in a document that is not there finds nothing, which is not what the model should conclude.
    if (hits.length === 0 && docId !== undefined) await workspace.documents.info(docId);
    const budget = Math.floor(pageTokens / Math.max(hits.length, 10));
    const results = hits.map((hit) => {
      const passage = toPassage(hit, exact ? cutAround(hit.snippet, query) : hit.snippet, budget, context);
      return hit.type === "document" ? passage : toVisible(passage);
    });
    return { count: results.length, total, results, ...(more && { nextPage: page + 1 }) };
  },
  // A stored chat may hold results that have no total, paths or indents.
  toText({ total = null, results, nextPage }): string {
    if (results.length === 0) return "[No hits]";
    const parts = [...groupBy(results, ({ docId }) => docId).values()].map(formatGroup);
    if (nextPage !== undefined)
      parts.push(`[${total === null ? "More" : `${total} in all`}: page ${nextPage}]`);
    else if (total !== null) parts.push(`[${total} in all]`);
    return parts.join("\n");
  },
});
