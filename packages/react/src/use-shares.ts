import type { Share, ShareInput } from "@agent-docs/core";
import { useWorkspace } from "./provider.ts";
import { type QueryResult, requireId, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface SharesResult extends QueryResult<Share[]> {
  create(input?: ShareInput): Promise<Share>;
  revoke(shareId: string): Promise<void>;
}

/** A document's read-only links. With no id it reads nothing. */
export function useShares(id: string | null | undefined): SharesResult {
  const { shares } = useWorkspace();
  const query = useWorkspaceQuery(
    id == null
      ? null
      : {
          key: ["shares", id],
          load: (workspace) => workspace.shares.list(id),
          concerns: (event) =>
            ["shares.changed", "document.deleted", "document.restored", "document.purged"].includes(
              event.type,
            ) &&
            "documentId" in event &&
            event.documentId === id,
        },
  );
  return {
    ...query,
    create: async (input) => thenRefresh(shares.create(requireId(id), input), query),
    revoke: (shareId) => thenRefresh(shares.revoke(shareId), query),
  };
}
