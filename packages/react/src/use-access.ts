import type { ActivityEntry, ActivityInput, Permissions } from "@agent-docs/core";
import { type PagedResult, usePagedQuery } from "./use-paged-query.ts";
import { type QueryResult, useWorkspaceQuery } from "./use-query.ts";

/** What the workspace's handle may do. Offer nothing until `data` is there. */
export function usePermissions(): QueryResult<Permissions> {
  return useWorkspaceQuery({
    key: ["permissions"],
    load: (workspace) => workspace.permissions(),
    concerns: () => false,
  });
}

/** Who did what, newest first. */
export function useActivity({ page, pageSize, ...filter }: ActivityInput = {}): PagedResult<ActivityEntry> {
  const { documentId } = filter;
  return usePagedQuery(
    {
      series: ["activity", documentId],
      filter,
      load: (workspace, paging) => workspace.activity.list({ ...filter, ...paging }),
      concerns: (event) =>
        event.type !== "preview" &&
        "documentId" in event &&
        (documentId === undefined || event.documentId === documentId),
    },
    { page, pageSize },
  );
}
