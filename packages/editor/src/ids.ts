import type { InnerNode } from "@agent-docs/core";
import { Fragment, type Node } from "prosemirror-model";
import type { EditorState, Transaction } from "prosemirror-state";

export interface Placed {
  node: Node;
  position: number;
}

const isInner = ({ type: { name } }: Node): boolean =>
  name === "listItem" || name === "taskItem" || name === "tableRow";

export function topLevel(doc: Node): Placed[] {
  const blocks: Placed[] = [];
  doc.forEach((node, position) => {
    blocks.push({ node, position });
  });
  return blocks;
}

/** The blocks, items and rows of a document by id. */
export function placesById(doc: Node): Map<number, Placed> {
  const places = new Map<number, Placed>();
  doc.descendants((node, position) => {
    if (typeof node.attrs.id === "number") places.set(node.attrs.id, { node, position });
    return !node.isTextblock;
  });
  return places;
}

/** The block with the ids that the workspace gave to it and, in order, to its items and rows. */
export function withIds(block: Node, id: number, inner: readonly InnerNode[] = []): Node {
  let next = 0;
  const rebuild = (node: Node, nodeId: unknown): Node => {
    const children = node.inlineContent
      ? undefined
      : node.children.map((child) => rebuild(child, isInner(child) ? inner[next++]?.id : null));
    const rebuilt = node.type.create(
      { ...node.attrs, id: nodeId ?? null },
      children ? Fragment.fromArray(children) : node.content,
      node.marks,
    );
    return rebuilt.eq(node) ? node : rebuilt;
  };
  return rebuild(block, id);
}

/** Typing cannot copy an id, so it costs no search of the document. */
function mayCopyIds({ steps }: Transaction): boolean {
  return steps.some((step) => {
    const { slice, attr } = step as { slice?: { content: Fragment }; attr?: string };
    return attr === "id" || slice?.content.firstChild?.isBlock === true;
  });
}

/**
 * Splitting or copying a node copies its id. This leaves each id on one node, the first that has text, and takes it
 * from a block that has moved into another.
 */
export function keepIdsUnique(transactions: readonly Transaction[], state: EditorState): Transaction | null {
  if (!transactions.some(mayCopyIds)) return null;
  const owners = new Map<unknown, Placed>();
  const { tr } = state;
  state.doc.descendants((node, position, parent) => {
    const { id } = node.attrs;
    if (typeof id === "number") {
      const owner = owners.get(id);
      const mayOwn = parent === state.doc || isInner(node);
      const takesOver = mayOwn && (!owner || (owner.node.textContent === "" && node.textContent !== ""));
      const loser = takesOver ? owner?.position : position;
      if (takesOver) owners.set(id, { node, position });
      if (loser !== undefined) tr.setNodeAttribute(loser, "id", null);
    }
    return !node.isTextblock;
  });
  return tr.docChanged ? tr.setStoredMarks(state.storedMarks) : null;
}
