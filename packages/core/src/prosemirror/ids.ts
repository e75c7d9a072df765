import type { Node } from "prosemirror-model";

/** The id that the workspace knows a node by. Another extension's `id`, which is a string, is not one. */
export const readId = ({ attrs }: Node): number | undefined =>
  typeof attrs.id === "number" ? attrs.id : undefined;

export const withId = (node: Node, id: unknown = null): Node =>
  node.attrs.id === id ? node : node.type.create({ ...node.attrs, id }, node.content, node.marks);
