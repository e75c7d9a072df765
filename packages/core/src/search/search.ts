import * as z from "zod/v4";
import { checkLimit } from "../api/limits.ts";
import { type SearchHit, type SearchInput, type SearchPage, searchInput } from "../api/search.ts";
import { keyword, parseInput } from "../api/values.ts";
import { dayMilliseconds, startOfDay } from "../common/calendar.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { findExact } from "./exact.ts";
import type { Filter } from "./filter.ts";
import { type RankedRow, startRanking } from "./ranking.ts";
import type { Source } from "./source.ts";
import { exactPattern } from "./text/exact-pattern.ts";
import { type Highlighter, highlightPattern } from "./text/highlighter.ts";

export interface Searchable {
  sources: readonly Source[];
  /** Throws `not_found` unless the handle may see the document or memory. */
  checkDocument(snapshot: Snapshot, id: string): Promise<unknown>;
}

export interface Search {
  search(query: string, input?: SearchInput): Promise<SearchHit[]>;
  searchPage(query: string, input?: SearchInput): Promise<SearchPage>;
}

type Input = z.output<typeof searchInput>;

const defaultLimit = 10;
const queryText = z.string();
/** How long a search waits for new passages to be embedded. */
const patience = 1500;

/** A date with no time is that whole day. */
function parseBound(moment: string | undefined, timeZone: string, edge: "start" | "end"): number | undefined {
  if (moment === undefined) return undefined;
  if (moment.includes("T")) return Date.parse(moment);
  const day = Date.parse(moment) / dayMilliseconds;
  return edge === "start" ? startOfDay(day, timeZone) : startOfDay(day + 1, timeZone) - 1;
}

async function readFilter(handle: Handle, { checkDocument }: Searchable, input: Input): Promise<Filter> {
  const { since, until, sessionId, documentId, under, tag, timeZone = "UTC" } = input;
  const subtree = await handle.read(async (snapshot) => {
    const named = [documentId, under].flatMap((id) => (id === undefined ? [] : checkDocument(snapshot, id)));
    const isNeeded = input.type === undefined || input.type === "document";
    return (await Promise.all([isNeeded ? snapshot.subtree(under) : undefined, ...named]))[0];
  });
  return {
    since: parseBound(since, timeZone, "start"),
    until: parseBound(until, timeZone, "end"),
    sessionId,
    documentId,
    tag,
    subtree,
  };
}

function toHit({ source, facets, score, show }: RankedRow<unknown>, highlighter: Highlighter): SearchHit {
  return {
    type: source.type,
    ...show(highlighter),
    at: new Date(facets.at).toISOString(),
    sessionId: facets.sessionId,
    score,
  };
}

export function createSearch(handle: Handle, searchable: Searchable): Search {
  /** `lookAhead` is how many hits past the page are looked for, to tell whether there are more. */
  async function find(query: string, options: SearchInput, lookAhead: number): Promise<SearchPage> {
    const input = parseInput(searchInput, options, "input");
    const text = parseInput(input.exact ? keyword : queryText, query, "query");
    const {
      type,
      under,
      timeZone,
      offset = 0,
      limit = Math.min(defaultLimit, handle.limits.pageSize),
    } = input;
    checkLimit(handle.limits, "pageSize", limit, "Ask for fewer hits.");
    const filter = await readFilter(handle, searchable, input);
    // Only documents are under another.
    const sources = searchable.sources.filter(
      (source) =>
        (type ? source.type === type : source.type !== "conversation") &&
        (under === undefined || source.type === "document"),
    );

    if (input.exact) {
      const { rows, total } = await findExact(handle, text === "" ? [] : sources, text, filter, {
        offset,
        limit,
      });
      const highlighter = highlightPattern(exactPattern(text));
      return { hits: rows.map((row) => toHit(row, highlighter)), more: offset + limit < total, total };
    }
    const ranking = await startRanking(handle, sources, {
      ...filter,
      text,
      timeZone,
      isShown: true,
      patience,
    });
    const { rows, more } = await ranking.page(offset, limit, lookAhead);
    return { hits: rows.map((row) => toHit(row, ranking.highlighter)), more, total: null };
  }
  return {
    search: async (query, input = {}) => (await find(query, input, 0)).hits,
    searchPage: (query, input = {}) => find(query, input, 1),
  };
}
