import type { DocumentNode, NodeRef } from "../../api/edits.ts";
import type { Block, InnerNode } from "../../markdown/block.ts";
import { refOf } from "../../markdown/ref.ts";
import type { BlockReader } from "../types.ts";
import { listDescendants } from "./inner-nodes.ts";
import { locateRef } from "./locate.ts";

function describe(source: string, root: InnerNode, inner: readonly InnerNode[] = []): DocumentNode {
  const toNode = ({ id, type, start, end }: InnerNode): DocumentNode => {
    const markdown = source.slice(start, end);
    return { id, ref: refOf(id, markdown), type, markdown };
  };
  const top = toNode(root);
  const open: { node: DocumentNode; end: number }[] = [];
  for (const innerNode of inner) {
    while ((open.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= innerNode.start) open.pop();
    const parent = open.at(-1)?.node ?? top;
    const node = toNode(innerNode);
    parent.children ??= [];
    parent.children.push(node);
    open.push({ node, end: innerNode.end });
  }
  return top;
}

export function describeBlock({ id, type, source, inner }: Block): DocumentNode {
  return describe(source, { id, type, start: 0, end: source.length }, inner);
}

/** The node that a ref names today, even if the ref is outdated. */
export function findNode(reader: BlockReader, ref: NodeRef): DocumentNode | null {
  const place = locateRef(reader, ref);
  if (!place) return null;
  const { block, innerNode } = place;
  return innerNode
    ? describe(block.source, innerNode, listDescendants(block, innerNode))
    : describeBlock(block);
}
