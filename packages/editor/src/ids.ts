import { innerTypes, readId, withId } from "@agent-docs/core/markdown";
import { Fragment, type Node } from "prosemirror-model";
import type { EditorState, Transaction } from "prosemirror-state";

export const isInner = ({ type }: Node): boolean => innerTypes.includes(type.name);

/** It starts anywhere, since drafts from other pages bring ids of their own. */
let lastProvisionalId = -Math.ceil(Math.random() * 2 ** 40);

/** A block that the workspace has not numbered yet is known by a negative id. */
export const createProvisionalId = (): number => --lastProvisionalId;

/** The block with the ids that the workspace gave to it and, in order, to its items and rows. */
export function withIds(block: Node, id: number, innerIds: readonly (number | undefined)[] = []): Node {
  let next = 0;
  const number = (node: Node): Node => {
    const numbered = isInner(node) ? withId(node, innerIds[next++]) : node;
    if (node.inlineContent) return numbered;
    const content = Fragment.fromArray(node.children.map(number));
    return content.eq(node.content) ? numbered : numbered.copy(content);
  };
  return withId(number(block), id);
}

const innerIdsByBlock = new WeakMap<Node, (number | undefined)[]>();

/** The ids of a block's items and rows, as `withIds` takes them. */
export function listInnerIds(block: Node): (number | undefined)[] {
  const ids = innerIdsByBlock.get(block) ?? [];
  if (innerIdsByBlock.has(block)) return ids;
  block.descendants((node) => {
    if (isInner(node)) ids.push(readId(node));
    return !node.inlineContent;
  });
  innerIdsByBlock.set(block, ids);
  return ids;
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
  const owners = new Map<number, { node: Node; position: number }>();
  const { tr } = state;
  state.doc.descendants((node, position, parent) => {
    const id = readId(node);
    if (id !== undefined) {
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
