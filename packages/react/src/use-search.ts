import { defaultLimits, type SearchHit, type SearchInput, type Workspace } from "@agent-docs/core";
import { useMemo, useState } from "react";
import { changesConversations, changesDocuments } from "./events.ts";
import { useDebounced } from "./use-debounced.ts";
import { type QueryResult, useWorkspaceQuery } from "./use-query.ts";

export interface SearchOptions extends SearchInput {
  /** How long the text must rest before it is searched for. Default: 250. */
  debounceMs?: number;
}

export interface SearchResult extends QueryResult<SearchHit[]> {
  hasMore: boolean;
  /** Adds the next `limit` hits to `data`. */
  loadMore(): void;
}

/** The first `count` hits, or all if there are fewer. */
async function fetchHits(
  workspace: Workspace,
  text: string,
  input: SearchInput,
  count: number,
): Promise<SearchHit[]> {
  const most = (workspace.hints?.limits ?? defaultLimits).pageSize;
  const hits: SearchHit[] = [];
  for (let isFull = true; isFull && hits.length < count; ) {
    const limit = Math.min(count - hits.length, most);
    const page = await workspace.search(text, { ...input, limit, offset: (input.offset ?? 0) + hits.length });
    hits.push(...page);
    isFull = page.length === limit;
  }
  return hits;
}

/** Ranked passages, as the text is typed. Blank text searches for nothing, and has no `data`. */
export function useSearch(
  text: string,
  { debounceMs, limit = 10, ...input }: SearchOptions = {},
): SearchResult {
  const typed = text.trim();
  const settled = useDebounced(typed, debounceMs);
  const search = JSON.stringify([settled, input, limit]);
  const [asked, setAsked] = useState({ search, pages: 1 });
  if (asked.search !== search) setAsked({ search, pages: 1 });
  const pages = asked.search === search ? asked.pages : 1;
  const type: string | undefined = input.type;
  const query = useWorkspaceQuery(
    settled === ""
      ? null
      : {
          key: ["search", search, pages],
          load: async (workspace) => {
            // One hit past the page tells whether there are more.
            const hits = await fetchHits(workspace, settled, input, limit * pages + 1);
            return { hits: hits.slice(0, limit * pages), hasMore: hits.length > limit * pages };
          },
          concerns: (event) =>
            type === "conversation"
              ? changesConversations(event)
              : changesDocuments(event) &&
                (type ?? event.documentType) === event.documentType &&
                (event.type !== "document.moved" || input.under !== undefined),
        },
    { series: "search" },
  );
  const loading = query.loading || settled !== typed;
  return useMemo(
    () => ({
      ...query,
      loading,
      data: query.data?.hits,
      hasMore: query.data?.hasMore === true,
      loadMore: () => setAsked({ search, pages: pages + 1 }),
    }),
    [query, loading, search, pages],
  );
}
