import type { CreateInput, DocumentInfo, ListInput } from "@agent-docs/core";
import { changesDocuments } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { useDebounced } from "./use-debounced.ts";
import { type PagedResult, usePagedQuery } from "./use-paged-query.ts";
import { thenRefresh } from "./use-query.ts";

export interface DocumentsOptions extends ListInput {
  /** How long `keyword` must rest before it is used. Default: 250. */
  debounceMs?: number;
}

export interface DocumentsResult extends PagedResult<DocumentInfo> {
  create(input: CreateInput): Promise<DocumentInfo>;
  remove(id: string): Promise<{ ids: string[] }>;
  restore(id: string): Promise<DocumentInfo>;
}

/** Documents and memories, last changed first. */
export function useDocuments(options: DocumentsOptions = {}): DocumentsResult {
  const { documents } = useWorkspace();
  const { debounceMs, ...input } = options;
  const typed = input.keyword?.trim() ?? "";
  const keyword = useDebounced(typed, debounceMs);
  const query = usePagedQuery(
    { ...input, keyword: keyword || undefined },
    {
      series: ["documents"],
      load: (workspace, page) => workspace.documents.list(page),
      concerns: (event) => changesDocuments(event, input.type),
    },
  );
  return {
    ...query,
    loading: query.loading || keyword !== typed,
    create: (input) => thenRefresh(documents.create(input), query),
    remove: (id) => thenRefresh(documents.delete(id), query),
    restore: (id) => thenRefresh(documents.restore(id), query),
  };
}
