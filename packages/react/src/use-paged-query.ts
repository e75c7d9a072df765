import type { Page, Workspace, WorkspaceEvent } from "@agent-docs/core";
import { useState } from "react";
import { useWorkspace } from "./provider.ts";
import { type QueryResult, useWorkspaceQuery } from "./use-query.ts";

export interface Paging {
  /** Holds the page in your own state or URL. Left out, `setPage` turns it, and a new filter goes back to 1. */
  page?: number;
  pageSize?: number;
}

export interface PagedResult<Item> extends QueryResult<Page<Item>> {
  /** `data.items`, or none. */
  items: Item[];
  page: number;
  /** At least 1. */
  pageCount: number;
  setPage(page: number): void;
}

interface PagedDefinition<Item, Input> {
  /** What is listed, such as one document's history. Items stay on show while its filter or page changes. */
  series: unknown[];
  load(workspace: Workspace, input: Input): Promise<Page<Item>>;
  concerns(event: WorkspaceEvent, data: Page<Item> | undefined): boolean;
}

const noItems: never[] = [];

/** Goes back to the first page when the filter or the workspace changes, and to the last when it empties. */
export function usePagedQuery<Item, Input extends Paging>(
  input: Input,
  definition: PagedDefinition<Item, Input> | null,
): PagedResult<Item> {
  const workspace = useWorkspace();
  const { page: givenPage, ...filter } = input;
  const list = JSON.stringify([definition?.series, filter]);
  const [place, setPlace] = useState({ workspace, list, page: 1 });
  const moved = place.workspace !== workspace || place.list !== list;
  const page = givenPage ?? (moved ? 1 : place.page);
  const setPage = (next: number): void => setPlace({ workspace, list, page: Math.max(1, next) });

  const query = useWorkspaceQuery(
    definition && {
      key: [list, page],
      load: (from) => definition.load(from, { ...input, page }),
      concerns: definition.concerns,
    },
    { series: JSON.stringify(definition?.series) },
  );
  const { data, loading } = query;
  const pageCount = data ? Math.max(1, Math.ceil(data.total / data.pageSize)) : 1;
  if (moved) setPage(1);
  else if (data && !loading && place.page > pageCount) setPage(pageCount);
  return { ...query, items: data?.items ?? noItems, page, pageCount, setPage };
}
