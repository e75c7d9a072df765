import { AgentDocsError } from "@agent-docs/core";
import { type Codec, schema } from "@agent-docs/core/markdown";
import type { Node } from "prosemirror-model";

const found = new WeakMap<Node, string | null>();

/** The name of a node within this one that another extension adds, and that has no text to save. */
function findUnsavable(node: Node, codec: Codec): string | null {
  if (node.isLeaf) {
    const { name } = node.type;
    const isBlank = node.attrs.latex?.trim() === "";
    return name in schema.nodes || isBlank || codec.serialize(node) !== "" ? null : name;
  }
  let name = found.get(node);
  if (name === undefined) {
    name = node.children.reduce<string | null>((first, child) => first ?? findUnsavable(child, codec), null);
    found.set(node, name);
  }
  return name;
}

/** Throws if a save of this document has had to leave something out. */
export function checkSavable(doc: Node, codec: Codec): void {
  const name = findUnsavable(doc, codec);
  if (name === null) return;
  throw new AgentDocsError(
    "invalid_input",
    `The “${name}” in this document cannot be saved, since Markdown has no form for it. All else is saved.`,
  );
}
