// Indenting an item, making a paragraph a list or joining it to the one above takes a node away and keeps its words.
// What someone else has typed in that node belongs where the words are now.

import type { Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";
import { applyNodeChanges, diffNodes, isIdChange, type NodeChange } from "./node-changes.ts";
import { sayTheSame } from "./pair-nodes.ts";

/** A node of the base that one side no longer has in that shape, and what the other side made of it. */
export interface Orphan {
  old: Node;
  changed: Node;
}

/** A node's content as text whose offsets are positions. A NUL stands for all that is not text. */
function flatten({ children }: Node): string {
  return children.map((child) => child.text ?? (child.isLeaf ? "\0" : `\0${flatten(child)}\0`)).join("");
}

/** -1 unless it occurs just once. */
function findSole(text: string, part: string): number {
  const index = text.indexOf(part);
  return index >= 0 && text.includes(part, index + 1) ? -1 : index;
}

/** Makes the orphans' changes in `side`, for those that changed only text which it still has. `carried` are their old nodes. */
export function carryTyping(
  base: Node,
  side: Node,
  orphans: readonly Orphan[],
): { node: Node; carried: Node[] } {
  if (orphans.length === 0) return { node: side, carried: [] };
  const [baseText, sideText] = [flatten(base), flatten(side)];
  const relocate = ({ old, changed }: Orphan): NodeChange[] | undefined => {
    // The attributes of the node itself are not among its changes.
    if (!sayTheSame(old, changed.copy(old.content))) return undefined;
    const relocated: NodeChange[] = [];
    for (const change of diffNodes(old, changed).filter((own) => !isIdChange(own))) {
      const { parent, parentOffset } = old.resolve(change.from);
      if (!parent.inlineContent || parent.textContent === "") return undefined;
      const text = flatten(parent);
      const start = findSole(sideText, text);
      if (start < 0 || findSole(baseText, text) < 0) return undefined;
      if (!side.resolve(start).parent.type.validContent(parent.content)) return undefined;
      const from = start + parentOffset;
      relocated.push({ ...change, from, to: from + change.to - change.from });
    }
    return relocated;
  };
  const found = orphans.map(relocate);
  const transform = new Transform(side);
  applyNodeChanges(
    transform,
    found.flatMap((changes) => changes ?? []).sort((one, other) => one.from - other.from),
  );
  return { node: transform.doc, carried: orphans.filter((_, index) => found[index]).map(({ old }) => old) };
}
