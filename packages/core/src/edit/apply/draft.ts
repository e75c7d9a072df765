import type { Seam } from "../../api/edits.ts";
import type { Block, Body, InnerNode } from "../../markdown/block.ts";
import { checkTextLimit, type SplitLimits } from "../../markdown/limits.ts";
import type { Pausable } from "../../markdown/pausable.ts";
import { type SplitOptions, splitMarkdown } from "../../markdown/split.ts";
import type { WrittenChange } from "../change.ts";
import { isList, isRow } from "../nodes/inner-nodes.ts";
import { type Pairable, pairByText } from "./pair-by-text.ts";

/** What one application of changes shares. `nextId` counts up as new nodes are numbered. */
export interface ApplyContext extends SplitLimits {
  readonly firstNewId: number;
  nextId: number;
}

/** A change as it is being applied, and the ids of the nodes that hold its text. */
export interface ChangeResult {
  change: WrittenChange;
  ids: number[];
  /** The text was already so. */
  done: boolean;
}

/** An old node whose id a new one may inherit, or such a new one, so that refs to it stay valid. */
export interface IdHolder extends Pairable {
  node: { id: number };
}

/** Text that a change puts somewhere. Empty text removes what it overwrites. */
export interface Piece {
  result: ChangeResult;
  text: string;
  /** Whether the text is written as it is, and not fitted to its place. */
  exact: boolean;
  /** The nodes whose ids it keeps: those that it overwrites or moves, and the items and rows within them. */
  outer: IdHolder[];
  inner: IdHolder[];
}

/** All that the changes do at one node. */
export interface Slot {
  before: Piece[];
  over: Piece | undefined;
  after: Piece[];
}

/** Options that give nodes negative ids, which are theirs until they inherit one or are numbered. */
export function draftOptions({ maxDepth, maxNodes }: SplitLimits, startOfFile: boolean): SplitOptions {
  return { maxDepth, maxNodes, firstId: -(2 ** 30), fragment: !startOfFile };
}

export function splitDraft(text: string, limits: SplitLimits, startOfFile = false): Body {
  return splitMarkdown(text, draftOptions(limits, startOfFile));
}

export function createContext({ maxDepth, maxNodes }: SplitLimits, nextId: number): ApplyContext {
  return { maxDepth, maxNodes, firstNewId: nextId, nextId };
}

export function numberNewNodes(blocks: readonly Block[], context: ApplyContext): void {
  for (const block of blocks) {
    if (block.id < 0) block.id = context.nextId++;
    if (block.inner) for (const node of block.inner) if (node.id < 0) node.id = context.nextId++;
  }
  checkTextLimit("nodes", context.maxNodes, context.nextId - context.firstNewId);
}

export function blockHolder(block: Block): IdHolder {
  return { node: block, kind: isList(block) ? "list" : block.type, text: block.source };
}

export function innerHolder({ source }: Block, node: InnerNode): IdHolder {
  return { node, kind: isRow(node) ? "row" : "item", text: source.slice(node.start, node.end) };
}

export function innerHolders(blocks: readonly Block[]): IdHolder[] {
  const holders: IdHolder[] = [];
  for (const block of blocks) for (const node of block.inner ?? []) holders.push(innerHolder(block, node));
  return holders;
}

/** Gives each new node the id of the old node that it is. Returns the index of that node for each, or -1. */
export function* inheritIds(old: readonly IdHolder[], next: readonly IdHolder[]): Pausable<Int32Array> {
  const sources = yield* pairByText(old, next);
  next.forEach(({ node }, index) => {
    node.id = old[sources[index] as number]?.node.id ?? node.id;
  });
  return sources;
}

export function noteSeam({ change }: ChangeResult, seam: Seam): void {
  change.seams ??= [];
  change.seams.push(seam);
}
