import { characterBoundary } from "../../character-boundary.ts";
import type { Block, InnerNode } from "../../markdown/block.ts";

/** A stretch of one node's own text: that of the items or rows inside it is theirs. */
export interface NodePassage {
  nodeId: number;
  part: number;
  text: string;
  /** The node's own text goes on in a further part. */
  continues: boolean;
  /** The node's whole Markdown. */
  source: string;
}

/** Short enough for one topic, and for any embedding model. */
export const passageLength = 2000;

/** The last good place to cut `text` in the half before `end`: after a line, a sentence or a word. */
export function cutBefore(text: string, start: number, end: number): number {
  if (end >= text.length) return text.length;
  const middle = (start + end) >> 1;
  const stretch = text.slice(middle, end);
  for (const boundary of ["\n", "。", ". ", "，", " "]) {
    const index = stretch.lastIndexOf(boundary);
    if (index >= 0) return middle + index + boundary.length;
  }
  return characterBoundary(text, end);
}

/** Markdown without the bytes of the files embedded in it. */
export function withoutFiles(markdown: string): string {
  return markdown.replace(/;base64,[\w+/=]*/g, "…");
}

function ownTexts({ id, type, source, inner = [] }: Block): { node: InnerNode; text: string }[] {
  const root = { node: { id, type, start: 0, end: source.length }, text: "", done: 0 };
  const all = [root];
  const open = [root];
  for (const node of inner) {
    while (open.length > 1 && (open.at(-1) ?? root).node.end <= node.start) open.pop();
    const parent = open.at(-1) ?? root;
    parent.text += source.slice(parent.done, node.start);
    parent.done = node.end;
    const entry = { node, text: "", done: node.start };
    all.push(entry);
    open.push(entry);
  }
  return all.map(({ node, text, done }) => ({
    node,
    text: withoutFiles(text + source.slice(done, node.end)),
  }));
}

/** In document order. Text that is only syntax, such as a rule, gives none. */
export function passagesOf(block: Block): NodePassage[] {
  const passages: NodePassage[] = [];
  for (const { node, text } of ownTexts(block)) {
    if (!/[^\s\-*_|:>=+]/.test(text)) continue;
    const source = block.source.slice(node.start, node.end);
    for (let start = 0, part = 0; start < text.length; part++) {
      const end = cutBefore(text, start, start + passageLength);
      passages.push({
        nodeId: node.id,
        part,
        text: text.slice(start, end),
        continues: end < text.length,
        source,
      });
      start = end;
    }
  }
  return passages;
}
