import type { MoveInput, TreeNode } from "@agent-docs/core";

export interface Row {
  node: TreeNode;
  /** From the root down. */
  ancestors: string[];
  siblings: TreeNode[];
  index: number;
}

/** The rows on show, from top to bottom. */
export function listRows(nodes: TreeNode[], ancestors: string[] = []): Row[] {
  return nodes.flatMap((node, index) => [
    { node, ancestors, siblings: nodes, index },
    ...listRows(node.children, [...ancestors, node.id]),
  ]);
}

/** Where Alt with each arrow key takes a row; undefined if it cannot go that way. */
export function findMoves({ ancestors, siblings, index }: Row): Record<string, MoveInput | undefined> {
  const [previous, next, parent] = [siblings[index - 1]?.id, siblings[index + 1]?.id, ancestors.at(-1)];
  return {
    ArrowUp: previous ? { before: previous } : undefined,
    ArrowDown: next ? { after: next } : undefined,
    ArrowLeft: parent ? { after: parent } : undefined,
    ArrowRight: previous ? { parentId: previous } : undefined,
  };
}
