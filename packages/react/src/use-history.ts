import type { DocumentInfo, VersionInfo, WriteOptions } from "@agent-docs/core";
import { changesDocument } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type PagedResult, type Paging, usePagedQuery } from "./use-paged-query.ts";
import { thenRefresh } from "./use-query.ts";
import { useVersionedWrite } from "./use-versioned-write.ts";

export interface HistoryResult extends PagedResult<VersionInfo> {
  /** Makes a new version that equals `version`. A `conflict` if there is a version that the hook has not seen. */
  revert(version: number, options?: WriteOptions): Promise<DocumentInfo>;
}

/** A document's versions, newest first. With no id it reads nothing. */
export function useHistory(id: string | null | undefined, paging: Paging = {}): HistoryResult {
  const { history } = useWorkspace();
  const query = usePagedQuery(
    id == null
      ? null
      : {
          series: ["history", id],
          filter: {},
          load: (workspace, page) => workspace.history.list(id, page),
          concerns: (event) => changesDocument(event, id) && event.type !== "document.moved",
        },
    paging,
  );
  // Versions count from 1 with no gaps, so their number is the newest one's, on any page.
  const write = useVersionedWrite(id, query.data?.total);
  return {
    ...query,
    revert: (version, options) =>
      thenRefresh(
        write(options, (target, guarded) => history.revert(target, version, guarded)),
        query,
      ),
  };
}
