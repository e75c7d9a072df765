import type { SearchHit, SearchInput } from "@agent-docs/core";
import { changesDocuments } from "./events.ts";
import { useDebounced } from "./use-debounced.ts";
import { type QueryResult, useWorkspaceQuery } from "./use-query.ts";

export interface SearchOptions extends SearchInput {
  /** How long the text must rest before it is searched for. Default: 250. */
  debounceMs?: number;
}

/** Ranked passages. Blank text searches for nothing, and has no `data`. */
export function useSearch(
  text: string,
  { debounceMs, type, limit }: SearchOptions = {},
): QueryResult<SearchHit[]> {
  const typed = text.trim();
  const settled = useDebounced(typed, debounceMs);
  const query = useWorkspaceQuery(
    settled === ""
      ? null
      : {
          key: ["search", settled, type, limit],
          load: (workspace) => workspace.search(settled, { type, limit }),
          concerns: (event) => changesDocuments(event) && event.type !== "document.moved",
        },
    { series: "search" },
  );
  return { ...query, loading: query.loading || settled !== typed };
}
