import type { DocumentInfo, MoveInput, TreeInput, TreeNode } from "@agent-docs/core";
import { changesDocuments } from "./events.ts";
import { useWorkspace } from "./provider.ts";
import { type QueryResult, thenRefresh, useWorkspaceQuery } from "./use-query.ts";

export interface TreeResult extends QueryResult<TreeNode[]> {
  move(id: string, to?: MoveInput): Promise<DocumentInfo>;
}

const holds = (nodes: readonly TreeNode[], id: string): boolean =>
  nodes.some((node) => node.id === id || holds(node.children, id));

/** A new, moved or deleted document reloads it, so in a large workspace give it a `depth`, and a `parentId` for each open folder. */
export function useTree(input: TreeInput = {}): TreeResult {
  const { documents } = useWorkspace();
  const query = useWorkspaceQuery({
    key: ["tree", input],
    load: (workspace) => workspace.documents.tree(input),
    concerns: (event, tree) =>
      changesDocuments(event, "document") &&
      (!event.changed || (event.changed.includes("title") && (!tree || holds(tree, event.documentId)))),
  });
  return { ...query, move: (id, to) => thenRefresh(documents.move(id, to), query) };
}
