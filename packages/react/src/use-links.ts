import type { DocumentLinks } from "@agent-docs/core";
import { changesDocuments } from "./events.ts";
import { type QueryResult, useWorkspaceQuery } from "./use-query.ts";

/** The links from a document, and those that lead to it. With no id it reads nothing. */
export function useLinks(id: string | null | undefined): QueryResult<DocumentLinks> {
  return useWorkspaceQuery(
    id == null
      ? null
      : {
          key: ["links", id],
          load: (workspace) => workspace.documents.links(id),
          // Any document may gain a link to this one, or become what one of its links leads to.
          concerns: (event) => changesDocuments(event, "document"),
        },
  );
}
