import { AgentDocsError } from "../api/errors.ts";
import type { Block, InnerNode } from "../markdown/block.ts";
import {
  type Drafting,
  inheritIds,
  innerHeir,
  numberNewNodes,
  type Piece,
  type Slot,
  splitDraft,
} from "./draft.ts";
import { lastAtOrBefore, type Member } from "./inner.ts";

import { type Cut, cutsFor } from "./member-cuts.ts";
import { lineStart } from "./whitespace.ts";

/** Where an old node that is kept, or a piece, starts in the new text. */
type Mark = { start: number; atSeam: boolean } & ({ id: number; length: number } | { piece: Piece });

interface Found {
  start: number;
  block: Block;
  node: InnerNode;
}

function applyCuts({ source, inner = [] }: Block, cuts: readonly Cut[]): { text: string; marks: Mark[] } {
  const marks: Mark[] = [];
  let text = "";
  let done = 0;
  let position = 0;
  const keepUpTo = (end: number): void => {
    let atSeam = true;
    for (let node = inner[position]; node && node.start < end; node = inner[++position]) {
      if (node.start < done) continue;
      marks.push({
        start: node.start - done + text.length,
        atSeam,
        id: node.id,
        length: node.end - node.start,
      });
      atSeam = false;
    }
    text += source.slice(done, Math.max(done, end));
  };
  for (const { start, end, parts } of cuts) {
    keepUpTo(start);
    for (const part of parts) {
      if (typeof part !== "string")
        marks.push({ start: text.length, atSeam: /^\S/.test(part.text), piece: part });
      text += typeof part === "string" ? part : part.text;
    }
    done = Math.max(done, end);
  }
  keepUpTo(source.length);
  return { text, marks };
}

function splitWithOffsets(text: string, drafting: Drafting): { blocks: Block[]; found: Found[] } {
  const { lead, blocks } = splitDraft(text, drafting);
  const found: Found[] = [];
  let offset = lead.length;
  for (const block of blocks) {
    for (const node of block.inner ?? []) found.push({ start: offset + node.start, block, node });
    offset += block.source.length + block.gap.length;
  }
  return { blocks, found };
}

function nodeAt(found: readonly Found[], start: number): InnerNode | undefined {
  const nearest = found[lastAtOrBefore(found, start)];
  return nearest?.start === start ? nearest.node : undefined;
}

/** Puts a blank line above each lost mark, and moves the marks along. Without one, it reads as more of the text above. */
function withBlankLines(text: string, marks: readonly Mark[], lost: ReadonlySet<Mark>, eol: string): string {
  let mended = "";
  let done = 0;
  for (const mark of marks) {
    const top = lost.has(mark) ? lineStart(text, mark.start) : -1;
    if (top > done) {
      mended +=
        text.slice(done, top) +
        text
          .slice(top, mark.start)
          .replace(/[^\s>]/g, " ")
          .trimEnd() +
        eol;
      done = top;
    }
    mark.start += mended.length - done;
  }
  return mended + text.slice(done);
}

function nodesWithin(found: readonly Found[], start: number, { text }: Piece): Found[] {
  return found.slice(
    lastAtOrBefore(found, start - 1) + 1,
    lastAtOrBefore(found, start + text.length - 1) + 1,
  );
}

function handOnIds({ outer: [old], inner }: Piece, within: readonly Found[]): void {
  const heirs = within.map(({ block, node }) => innerHeir(block, node));
  const first = old && heirs.shift();
  if (first) first.node.id = old.node.id;
  if (inner.length > 0) inheritIds(inner, heirs);
}

function outermostIds(within: readonly Found[]): number[] {
  let end = -1;
  return within.flatMap(({ start, node }) => {
    if (start < end) return [];
    end = start + node.end - node.start;
    return node.id;
  });
}

/**
 * What a block becomes once its items or rows are edited: nothing if it is emptied, or several blocks if the new text
 * ends the list. It is split once, however many slots there are.
 */
export function rewriteMembers(
  block: Block,
  slots: ReadonlyMap<Member, Slot>,
  eol: string,
  drafting: Drafting,
): Block[] {
  const { text, marks } = applyCuts(block, cutsFor(block, slots, { eol, maxDepth: drafting.maxDepth }));
  if (/^[\s>]*$/.test(text)) return [];
  let split = splitWithOffsets(text, drafting);
  const lost = new Set(marks.filter((mark) => mark.atSeam && !nodeAt(split.found, mark.start)));
  if (lost.size > 0) split = splitWithOffsets(withBlankLines(text, marks, lost, eol), drafting);

  const { blocks, found } = split;
  const mayResize = new Set<number>();
  for (const member of slots.keys())
    for (let outer = member.parent; outer; outer = outer.parent) mayResize.add(outer.id);
  // Text that is indented beyond its place is meant to go within the item above.
  const nests = marks.some((mark) => "piece" in mark && !mark.atSeam);
  const placed: [Piece, Found[]][] = [];
  for (const mark of marks) {
    if ("piece" in mark) {
      const within = nodesWithin(found, mark.start, mark.piece);
      handOnIds(mark.piece, within);
      placed.push([mark.piece, within]);
      continue;
    }
    const node = nodeAt(found, mark.start);
    if (!node || (node.end - node.start !== mark.length && !mayResize.has(mark.id) && !nests)) {
      throw new AgentDocsError(
        "invalid_input",
        `This edit would change the meaning of node ${mark.id}, which it does not name. Change the content, or update the whole of node ${block.id}.`,
        { nodeId: mark.id },
      );
    }
    node.id = mark.id;
  }
  (blocks.find(({ type }) => type === block.type) ?? (blocks[0] as Block)).id = block.id;
  numberNewNodes(blocks, drafting);
  for (const [{ outcome }, within] of placed) {
    outcome.ids = within.length > 0 ? outermostIds(within) : blocks.map(({ id }) => id);
  }
  return blocks;
}
