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
export function useActivity(input: ActivityInput = {}): PagedResult<ActivityEntry> {
  return usePagedQuery(input, {
    series: ["activity", input.documentId],
    load: ({ activity }, page) => activity.list(page),
    concerns: (event) => {
      if (event.type === "preview" || !("documentId" in event) || !event.documentId) return false;
      // A purge takes away what anyone did to the document.
      const isByActor = (input.actor ?? event.actor) === event.actor || event.type === "document.purged";
      return isByActor && (input.documentId ?? event.documentId) === event.documentId;
    },
  });
}
