import {
  AgentDocsError,
  type DocumentInfo,
  type DocumentPatch,
  type MemoryListInput,
  type Remembered,
  type RememberInput,
  type StoredMemory,
  type WorkspaceEvent,
} from "@agent-docs/core";
import { changesDocument, changesDocuments } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type DocumentsOptions, useDocuments } from "./use-documents.ts";
import { type PagedResult, usePagedQuery } from "./use-paged-query.ts";
import { type QueryResult, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface MemoriesResult<Item = DocumentInfo> extends PagedResult<Item> {
  remember(input: RememberInput): Promise<Remembered>;
  /**
   * Corrects or pins a memory. A `conflict` if it has changed since this copy of it was read. An `abridged` copy lacks
   * part of its `content` and `metadata`, so a patch of those is `invalid_input`: use the copy that `useMemory` gives.
   */
  update(
    memory: Pick<StoredMemory, "id" | "version" | "abridged">,
    patch: DocumentPatch,
  ): Promise<DocumentInfo>;
  forget(id: string): Promise<{ ids: string[] }>;
}

function useMemoryActions<Item>(query: PagedResult<Item>): MemoriesResult<Item> {
  const { memory, documents } = useWorkspace();
  return {
    ...query,
    remember: (input) => thenRefresh(memory.remember(input), query),
    update: async ({ id, version, abridged }, patch) => {
      if (abridged && (patch.content ?? patch.metadata) !== undefined)
        throw new AgentDocsError(
          "invalid_input",
          "This copy of the memory is abridged. Read it with useMemory first.",
        );
      return thenRefresh(documents.update(id, patch, { baseVersion: version }), query);
    },
    forget: (id) => thenRefresh(documents.delete(id), query),
  };
}

/** Memories by keyword, or deleted ones, without their whole text. */
export function useMemories(options: Omit<DocumentsOptions, "type"> = {}): MemoriesResult {
  const { create, restore, remove, ...query } = useDocuments({ ...options, type: "memory" });
  return useMemoryActions(query);
}

/** Deleting a conversation takes the quotes out of the sources. */
const changesSources = ({ type }: WorkspaceEvent): boolean => type === "conversation.deleted";

/** Memories with their text and where each came from, last changed first. */
export function useMemoryList(input: MemoryListInput = {}): MemoriesResult<StoredMemory> {
  const query = usePagedQuery(input, {
    series: ["memories"],
    load: ({ memory }, page) => memory.list(page),
    concerns: (event) => changesDocuments(event, "memory") || changesSources(event),
  });
  return useMemoryActions(query);
}

/** One memory with its source. `data` is null if the id is no memory's. With no id it reads nothing. */
export function useMemory(id: string | null | undefined): QueryResult<StoredMemory | null> {
  return useWorkspaceQuery(
    id == null
      ? null
      : {
          key: ["memory", id],
          load: async (workspace) => (await workspace.memory.inspect({ id })).memory,
          concerns: (event) => changesDocument(event, id) || changesSources(event),
        },
  );
}
