import {
  AgentDocsError,
  type DocumentInfo,
  type DocumentPatch,
  type DocumentWithContent,
  type Edit,
  type EditResult,
  type WriteOptions,
} from "@agent-docs/core";
import { changesDocument } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type QueryResult, requireId, thenRefresh, useWorkspaceQuery } from "./use-query.ts";
import { useVersionedWrite } from "./use-versioned-write.ts";

export interface DocumentResult<Data = DocumentWithContent> extends QueryResult<Data> {
  /**
   * A `conflict` if the document has changed since the version on show. For a changed copy, such as a form's draft,
   * that is the copy's own version, unless `options.baseVersion` names one. The hook's own saves run in turn, and
   * never conflict with each other.
   */
  update(patch: DocumentPatch, options?: WriteOptions): Promise<DocumentInfo>;
  /** Refs guard the nodes that they name, so changes elsewhere are no conflict. */
  edit(edits: Edit[], options?: WriteOptions): Promise<EditResult>;
  remove(): Promise<{ ids: string[] }>;
}

function useOneDocument<Data extends DocumentInfo>(
  id: string | null | undefined,
  method: "get" | "info",
): DocumentResult<Data> {
  const { documents } = useWorkspace();
  const query = useWorkspaceQuery(
    id == null
      ? null
      : {
          key: ["document", method, id],
          load: (workspace) => workspace.documents[method](id) as Promise<Data>,
          // The hook's own write is shown before its event comes. An update with no `changed` made no new version.
          concerns: (event, data) =>
            changesDocument(event, id) && !("changed" in event && event.version === data?.version),
        },
  );
  const write = useVersionedWrite(id, query.data?.version);
  const edit: DocumentResult["edit"] = async (edits, options) => {
    const unversioned = (): Promise<EditResult> => documents.edit(requireId(id), edits, options);
    if (!query.data) return unversioned();
    // Made on the version on show, an edit is known as the hook's own, and the next `update` builds on it.
    return write(options, (target, guarded) => documents.edit(target, edits, guarded)).catch((error) =>
      error instanceof AgentDocsError && error.code === "conflict" ? unversioned() : Promise.reject(error),
    );
  };
  return {
    ...query,
    update: (patch, options) =>
      thenRefresh(
        write(
          { ...options, baseVersion: options?.baseVersion ?? (patch as Partial<DocumentInfo>).version },
          (target, guarded) => documents.update(target, patch, guarded),
        ),
        query,
      ),
    edit: (edits, options) => thenRefresh(edit(edits, options), query),
    remove: async () => thenRefresh(documents.delete(requireId(id)), query),
  };
}

/** One document or memory, with its content. With no id it reads nothing. */
export function useDocument(id: string | null | undefined): DocumentResult {
  return useOneDocument(id, "get");
}

/** `useDocument` without the content, for a title bar beside a live editor. */
export function useDocumentInfo(id: string | null | undefined): DocumentResult<DocumentInfo> {
  return useOneDocument(id, "info");
}
