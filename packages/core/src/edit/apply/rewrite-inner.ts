import { AgentDocsError } from "../../api/errors.ts";
import type { Block, InnerNode } from "../../markdown/block.ts";
import { runThrough } from "../../markdown/pausable.ts";
import { lineEnd, lineStart } from "../../markdown/whitespace.ts";
import { isSameKind, type LinkedInnerNode, lastAtOrBefore } from "../nodes/inner-nodes.ts";
import {
  type ApplyContext,
  inheritIds,
  innerHolder,
  noteSeam,
  numberNewNodes,
  type Piece,
  type Slot,
  splitDraft,
} from "./draft.ts";
import { type Cut, planCuts } from "./inner-cuts.ts";
import { withNumber } from "./items.ts";

/** Where an old node that is kept, or a piece, starts in the new text. */
type Landmark = { start: number; atSeam: boolean } & ({ id: number; length: number } | { piece: Piece });

interface SplitNode {
  start: number;
  block: Block;
  node: InnerNode;
}

type Restart = NonNullable<Cut["restart"]> & { start: number };

/** Gives the item that now starts each list the list's old number. No offset changes. */
function restartLists(text: string, restarts: readonly Restart[]): string {
  let [result, done] = ["", 0];
  for (const { start, digits, cause } of restarts) {
    const line = text.slice(start, lineEnd(text, start));
    const item = line.replace(/^[ \t>]*/, "");
    const renumbered = withNumber(item, digits);
    if (renumbered === item) continue;
    noteSeam(cause, { kind: "renumbered", above: "", added: renumbered.split(" ", 1)[0] ?? "", below: item });
    result += text.slice(done, start + line.length - item.length) + renumbered;
    done = start + line.length;
  }
  return result + text.slice(done);
}

function applyCuts(
  { source, inner = [] }: Block,
  cuts: readonly Cut[],
): { text: string; landmarks: Landmark[] } {
  const landmarks: Landmark[] = [];
  let text = "";
  let done = 0;
  let position = 0;
  const keepUpTo = (end: number): void => {
    let atSeam = true;
    for (let node = inner[position]; node && node.start < end; node = inner[++position]) {
      if (node.start < done) continue;
      landmarks.push({
        start: node.start - done + text.length,
        atSeam,
        id: node.id,
        length: node.end - node.start,
      });
      atSeam = false;
    }
    text += source.slice(done, Math.max(done, end));
  };
  const restarts: Restart[] = [];
  for (const { start, end, parts, restart } of cuts) {
    keepUpTo(start);
    if (restart) restarts.push({ ...restart, start: text.length });
    for (const part of parts) {
      if (typeof part !== "string")
        landmarks.push({ start: text.length, atSeam: /^\S/.test(part.text), piece: part });
      text += typeof part === "string" ? part : part.text;
    }
    done = Math.max(done, end);
  }
  keepUpTo(source.length);
  return { text: restartLists(text, restarts), landmarks };
}

function splitWithOffsets(text: string, context: ApplyContext): { blocks: Block[]; found: SplitNode[] } {
  const { lead, blocks } = splitDraft(text, context);
  const found: SplitNode[] = [];
  let offset = lead.length;
  for (const block of blocks) {
    for (const node of block.inner ?? []) found.push({ start: offset + node.start, block, node });
    offset += block.source.length + block.gap.length;
  }
  return { blocks, found };
}

function nodeAt(found: readonly SplitNode[], start: number): InnerNode | undefined {
  const nearest = found[lastAtOrBefore(found, start)];
  return nearest?.start === start ? nearest.node : undefined;
}

/** Puts a blank line above each lost landmark, and moves the landmarks along. Without one, it reads as more of the text above. */
function withBlankLines(
  text: string,
  landmarks: readonly Landmark[],
  lost: ReadonlySet<Landmark>,
  eol: string,
): string {
  let mended = "";
  let done = 0;
  for (const landmark of landmarks) {
    const top = lost.has(landmark) ? lineStart(text, landmark.start) : -1;
    if (top > done) {
      mended +=
        text.slice(done, top) +
        text
          .slice(top, landmark.start)
          .replace(/[^\s>]/g, " ")
          .trimEnd() +
        eol;
      done = top;
    }
    landmark.start += mended.length - done;
  }
  return mended + text.slice(done);
}

function nodesWithin(found: readonly SplitNode[], start: number, { text }: Piece): SplitNode[] {
  return found.slice(
    lastAtOrBefore(found, start - 1) + 1,
    lastAtOrBefore(found, start + text.length - 1) + 1,
  );
}

function handOnIds({ outer: [old], inner }: Piece, within: readonly SplitNode[]): void {
  const holders = within.map(({ block, node }) => innerHolder(block, node));
  const first = old && holders.shift();
  if (first) first.node.id = old.node.id;
  if (inner.length > 0) runThrough(inheritIds(inner, holders));
}

function outermostIds(within: readonly SplitNode[]): number[] {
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
export function rewriteInnerNodes(
  block: Block,
  slots: ReadonlyMap<LinkedInnerNode, Slot>,
  eol: string,
  context: ApplyContext,
): Block[] {
  const { text, landmarks } = applyCuts(block, planCuts(block, slots, { eol, maxDepth: context.maxDepth }));
  if (/^[\s>]*$/.test(text)) return [];
  let split = splitWithOffsets(text, context);
  const lost = new Set(
    landmarks.filter((landmark) => landmark.atSeam && !nodeAt(split.found, landmark.start)),
  );
  if (lost.size > 0) split = splitWithOffsets(withBlankLines(text, landmarks, lost, eol), context);

  const { blocks, found } = split;
  const mayResize = new Set<number>();
  for (const innerNode of slots.keys())
    for (let outer = innerNode.parent; outer; outer = outer.parent) mayResize.add(outer.id);
  // Text that is indented beyond its place is meant to go within the item above.
  const nests = landmarks.some((landmark) => "piece" in landmark && !landmark.atSeam);
  const placed: [Piece, SplitNode[]][] = [];
  for (const landmark of landmarks) {
    if ("piece" in landmark) {
      const within = nodesWithin(found, landmark.start, landmark.piece);
      handOnIds(landmark.piece, within);
      placed.push([landmark.piece, within]);
      continue;
    }
    const node = nodeAt(found, landmark.start);
    if (!node || (node.end - node.start !== landmark.length && !mayResize.has(landmark.id) && !nests)) {
      throw new AgentDocsError(
        "invalid_input",
        `This edit would change the meaning of node ${landmark.id}, which it does not name. Change the content, or update the whole of node ${block.id}.`,
        { nodeId: landmark.id },
      );
    }
    node.id = landmark.id;
  }
  (blocks.find((each) => isSameKind(each, block)) ?? (blocks[0] as Block)).id = block.id;
  numberNewNodes(blocks, context);
  for (const [{ result }, within] of placed) {
    result.ids = within.length > 0 ? outermostIds(within) : blocks.map(({ id }) => id);
  }
  return blocks;
}
