import type { DocumentInfo, VersionInfo, WriteOptions } from "@agent-docs/core";
import { changesDocument } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type PagedResult, type Paging, usePagedQuery } from "./use-paged-query.ts";
import { thenRefresh } from "./use-query.ts";
import { useVersionedWrite } from "./use-versioned-write.ts";

export interface HistoryResult extends PagedResult<VersionInfo> {
  /** The number of the newest version, once the list has loaded. */
  newest: number | undefined;
  /** Makes a new version that equals `version`. A `conflict` if there is a version that the hook has not seen. */
  revert(version: number, options?: WriteOptions): Promise<DocumentInfo>;
}

/** A document's versions, newest first. With no id it reads nothing. */
export function useHistory(id: string | null | undefined, paging: Paging = {}): HistoryResult {
  const { history } = useWorkspace();
  const query = usePagedQuery(
    paging,
    id == null
      ? null
      : {
          series: ["history", id],
          load: (workspace, page) => workspace.history.list(id, page),
          concerns: (event) => changesDocument(event, id) && event.type !== "document.moved",
        },
  );
  // Versions have no gaps, so the newest one's number is known on any page.
  const { items: [first] = [], page = 1, pageSize = 0 } = query.data ?? {};
  const newest = first && first.version + (page - 1) * pageSize;
  const write = useVersionedWrite(id, newest);
  return {
    ...query,
    newest,
    revert: (version, options) =>
      thenRefresh(
        write(options, (target, guarded) => history.revert(target, version, guarded)),
        query,
      ),
  };
}
