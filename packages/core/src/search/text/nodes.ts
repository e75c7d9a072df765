// The passages of a document's blocks, and how a node is shown as a hit.
import type { SearchHit } from "../../api/search.ts";
import type { Block, InnerNode } from "../../markdown/block.ts";
import { refOf } from "../../markdown/ref.ts";
import { lineStart } from "../../markdown/whitespace.ts";
import { type Highlighter, markCuts, snippetLength } from "./highlighter.ts";
import { cutInto, passageLength, withoutFiles } from "./passages.ts";

/** A block, list item or table row. */
export interface TextNode extends InnerNode {
  block: Block;
  /** Its Markdown without that of the items or rows inside it. */
  text: string;
}

/** Neither white space nor the syntax of a rule, a bullet, a quote or a table. */
export const textCharacter = /[^\s\-*_|:>=+]/;

/** The block and its inner nodes, in document order. Those that are only syntax, such as a rule, are left out. */
export function listNodes(block: Block): TextNode[] {
  const { id, type, source, inner = [] } = block;
  const root = { id, type, start: 0, end: source.length, block, text: "", done: 0 };
  const all = [root];
  const open = [root];
  for (const { id, type, start, end } of inner) {
    while (open.length > 1 && (open.at(-1) ?? root).end <= start) open.pop();
    const parent = open.at(-1) ?? root;
    parent.text += source.slice(parent.done, start);
    parent.done = end;
    const node = { id, type, start, end, block, text: "", done: start };
    all.push(node);
    open.push(node);
  }
  for (const node of all) node.text += source.slice(node.done, node.end);
  return all.filter(({ text }) => textCharacter.test(text));
}

export function findNode(blocks: readonly Block[], nodeId: number): TextNode | undefined {
  const isWanted = ({ id }: { id: number }): boolean => id === nodeId;
  const block = blocks.find((each) => isWanted(each) || each.inner?.some(isWanted));
  return block && listNodes(block).find(isWanted);
}

/** One node, a piece of a long one, or a run of very small ones. */
export interface NodePassage {
  nodes: [TextNode, ...TextNode[]];
  piece: number;
  /** The node goes on in a further piece. */
  continues: boolean;
  text: string;
}

/** Nodes share passages where a chunk has this many, or fewer that are this small on average. */
const crowd = { nodes: 4096, smallNodes: 256, smallLength: 16 };
/** A run ends by its nodes' ids, so that an edit in one run leaves the others as they are. */
const nodesPerRun = 16;
const runLength = 1000;

export function splitIntoPassages(nodes: readonly TextNode[]): NodePassage[] {
  const length = nodes.reduce((sum, { text }) => sum + text.length, 0);
  const isCrowded =
    nodes.length > (length < nodes.length * crowd.smallLength ? crowd.smallNodes : crowd.nodes);
  const passages: NodePassage[] = [];
  let run: NodePassage | undefined;
  for (const node of nodes) {
    const text = withoutFiles(node.text);
    const mayShare = isCrowded && node.type !== "heading";
    if (run && mayShare && node.id % nodesPerRun !== 0 && run.text.length + text.length < runLength) {
      run.nodes.push(node);
      run.text += `\n${text}`;
      continue;
    }
    const pieces = cutInto(text, passageLength);
    for (const [piece, text] of pieces.entries())
      passages.push({ nodes: [node], piece, continues: piece < pieces.length - 1, text });
    run = mayShare && pieces.length === 1 ? passages.at(-1) : undefined;
  }
  return passages;
}

/** Gives a function that finds a node's passages among a chunk's blocks. It splits no more of them than it must. */
export function passageFinder(blocks: readonly Block[]): (nodeId: number) => NodePassage[] {
  const count = blocks.reduce((sum, { inner }) => sum + 1 + (inner?.length ?? 0), 0);
  let all: NodePassage[] | undefined;
  return (nodeId) => {
    if (count <= crowd.smallNodes) {
      const node = findNode(blocks, nodeId);
      return node ? splitIntoPassages([node]) : [];
    }
    all ??= splitIntoPassages(blocks.flatMap(listNodes));
    return all.filter(({ nodes }) => nodes[0].id === nodeId);
  };
}

type ShownNode = Pick<SearchHit, "ref" | "snippet" | "whole" | "indent">;

/** `passage` is the piece of a long node that matched. A snippet that is not the whole node has only the bare id. */
export function showNode(
  node: TextNode | undefined,
  highlighter: Highlighter,
  passage?: NodePassage,
): ShownNode {
  if (!node) return { ref: null, snippet: "", whole: false, indent: "" };
  const { id, block, start, end } = node;
  const indent = block.source.slice(lineStart(block.source, start), start);
  if (end - start <= snippetLength) {
    const source = block.source.slice(start, end);
    return { ref: refOf(id, source), snippet: source, whole: true, indent };
  }
  const piece = passage?.nodes.length === 1 ? passage : undefined;
  const excerpt = highlighter.excerpt(piece?.text ?? withoutFiles(node.text), snippetLength);
  const snippet = markCuts(excerpt, (piece?.piece ?? 0) > 0, piece?.continues ?? false);
  return { ref: String(id), snippet, whole: false, indent };
}
