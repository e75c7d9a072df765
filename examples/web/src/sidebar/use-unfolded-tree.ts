import type { TreeNode, Workspace, WorkspaceEvent } from "@agent-docs/core";
import { type QueryResult, useWorkspaceQuery } from "@agent-docs/react";
import { useState } from "react";

interface UnfoldedTree extends QueryResult<TreeNode[]> {
  /** A folded document has `more`, and no `children`. */
  fold(id: string, shut: boolean): void;
}

const changesTree = (event: WorkspaceEvent): boolean =>
  "documentType" in event && event.documentType === "document" && (event.changed?.includes("title") ?? true);

async function loadLevel(workspace: Workspace, unfolded: string[], parentId?: string): Promise<TreeNode[]> {
  const nodes = await workspace.documents.tree({ parentId, depth: 1 });
  const unfold = async ({ id, title }: TreeNode): Promise<TreeNode> => ({
    id,
    title,
    children: await loadLevel(workspace, unfolded, id),
  });
  return Promise.all(nodes.map((node) => (node.more && unfolded.includes(node.id) ? unfold(node) : node)));
}

/** The document's id, and those of its ancestors. */
async function loadPath(workspace: Workspace, id: string | null | undefined): Promise<string[]> {
  return id ? [id, ...(await loadPath(workspace, (await workspace.documents.info(id)).parentId))] : [];
}

/** Only the levels that are on show, so that a large workspace costs no more than a small one. */
export function useUnfoldedTree(openId: string | undefined): UnfoldedTree {
  const [unfolded, setUnfolded] = useState<string[]>([]);
  const tree = useWorkspaceQuery(
    { key: ["levels", unfolded], load: (workspace) => loadLevel(workspace, unfolded), concerns: changesTree },
    { series: "levels" },
  );

  // A document that is opened from elsewhere may lie within a folded one.
  const path = useWorkspaceQuery({
    key: ["path", openId],
    load: (workspace) => loadPath(workspace, openId),
    concerns: ({ type }) => type === "document.moved" || type === "document.restored",
  }).data;
  const [revealed, setRevealed] = useState(path);
  if (path && path !== revealed) {
    setRevealed(path);
    setUnfolded([...new Set([...unfolded, ...path])]);
  }

  return {
    ...tree,
    fold: (id, shut) => setUnfolded((ids) => [...ids.filter((other) => other !== id), ...(shut ? [] : [id])]),
  };
}
