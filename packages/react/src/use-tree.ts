import type { DocumentInfo, MoveInput, TreeInput, TreeNode } from "@agent-docs/core";
import { changesDocuments } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type QueryResult, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface TreeResult extends QueryResult<TreeNode[]> {
  move(id: string, to?: MoveInput): Promise<DocumentInfo>;
}

export function useTree(input: TreeInput = {}): TreeResult {
  const { documents } = useWorkspace();
  const query = useWorkspaceQuery({
    key: ["tree", input],
    load: (workspace) => workspace.documents.tree(input),
    concerns: (event) => changesDocuments(event, "document") && (event.changed?.includes("title") ?? true),
  });
  return { ...query, move: (id, to) => thenRefresh(documents.move(id, to), query) };
}
