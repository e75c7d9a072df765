import type { CreateInput, DocumentInfo, ListInput, Remembered, RememberInput } from "@agent-docs/core";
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
  const { type, tag, deleted } = options;
  const typed = options.keyword?.trim() ?? "";
  const keyword = useDebounced(typed, options.debounceMs);
  const filter = { type, tag, deleted, keyword: keyword || undefined };
  const query = usePagedQuery(
    {
      series: ["documents"],
      filter,
      load: (workspace, paging) => workspace.documents.list({ ...filter, ...paging }),
      concerns: (event) => changesDocuments(event, type),
    },
    options,
  );
  return {
    ...query,
    loading: query.loading || keyword !== typed,
    create: (input) => thenRefresh(documents.create(input), query),
    remove: (id) => thenRefresh(documents.delete(id), query),
    restore: (id) => thenRefresh(documents.restore(id), query),
  };
}

export interface MemoriesResult extends PagedResult<DocumentInfo> {
  remember(input: RememberInput): Promise<Remembered>;
  forget(id: string): Promise<{ ids: string[] }>;
}

export function useMemories(options: Omit<DocumentsOptions, "type"> = {}): MemoriesResult {
  const { memory } = useWorkspace();
  const { create, restore, remove, ...query } = useDocuments({ ...options, type: "memory" });
  return { ...query, remember: (input) => thenRefresh(memory.remember(input), query), forget: remove };
}
