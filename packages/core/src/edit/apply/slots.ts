import type { Target } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import { digestText } from "../../common/hash.ts";
import { mergeText } from "../../diff/index.ts";
import type { Block } from "../../markdown/block.ts";
import { checkTextLimit } from "../../markdown/limits.ts";
import { missingCloser } from "../../markdown/split.ts";
import { countLines, lineBreak, splitBlankLines, withEndings } from "../../markdown/whitespace.ts";
import { isInsertion, type StoredChange } from "../change.ts";
import { isRow, type LinkedInnerNode, linePrefix, listDescendants } from "../nodes/inner-nodes.ts";
import { bodyStart, conflictAt, locateId, type NodeLocation, textAt } from "../nodes/locate.ts";
import { blocksBetween, endingAt, joinSources } from "../reader.ts";
import type { BlockReader, EditLimits } from "../types.ts";
import {
  blockHolder,
  type ChangeResult,
  innerHolder,
  innerHolders,
  type Piece,
  type Slot,
  splitDraft,
} from "./draft.ts";
import { createFitter } from "./inner-cuts.ts";
import { withoutPrefix } from "./items.ts";
import { followSplit } from "./split-parts.ts";

/** All that the changes do at one block, or at the end of the document. */
export interface BlockSlot extends Slot {
  /** The index of the last block that `over` overwrites. */
  last: number;
  innerNodes: Map<LinkedInnerNode, Slot> | undefined;
}

/** An item's number says only where it stands, and changes when those above it do. */
const withoutNumber = (text: string): string => text.replace(/^\d+(?=[.)])([.)]) */, "$1");

/** What a change writes over text that has been typed in since. Throws `conflict` if its own words were changed. */
function mergeWithTyping(place: NodeLocation, before: string, after: string, current: string): string {
  if (after === "") {
    if (place.innerNode && withoutNumber(before) === withoutNumber(current)) return "";
  } else if (current !== "") {
    const { text, conflicts } = mergeText(before, after, current);
    if (conflicts.length === 0) return /\S/.test(text) ? text : "";
  }
  throw conflictAt(place, `Node ${place.id} has changed since this edit was made`);
}

/** Sorts changes by where they act, checking each against the document as it is now. */
export class Slots {
  /** By block index. */
  readonly blocks: Map<number, BlockSlot> = new Map();
  readonly #reader: BlockReader;
  readonly #limits: EditLimits;

  constructor(reader: BlockReader, limits: EditLimits) {
    this.#reader = reader;
    this.#limits = limits;
  }

  add(change: StoredChange): ChangeResult {
    const { seal, sent, seams: _seams, nested: _nested, ...shown } = change;
    const result: ChangeResult = { change: { ...shown, refs: [] }, ids: [], done: false };
    const isSealed = seal !== undefined && seal === digestText(change.after);
    const exact = isSealed && sent === undefined;
    const text = isSealed ? (sent ?? change.after) : /\S/.test(change.after) ? change.after : "";
    const piece: Piece = { result, text, exact, outer: [], inner: [] };
    if (!isInsertion(change)) this.#overwrite(change, piece);
    else if (text !== "" || exact) this.#insert(change, piece);
    return result;
  }

  /** The line ending for new text at a block. A file that has none takes the text's own. */
  #endingAt(index: number, text: string): string {
    return endingAt(this.#reader, index) ?? lineBreak.exec(text)?.[0] ?? "\n";
  }

  #place(id: number | null, use?: "anchor"): NodeLocation {
    const place = id === null ? undefined : locateId(this.#reader, id, use);
    if (place) return place;
    throw new AgentDocsError("conflict", `Node ${id} is no longer in the document. Read it again.`, {
      nodeId: id,
    });
  }

  #blockSlot(index: number): BlockSlot {
    const slot = this.blocks.get(index) ?? {
      before: [],
      over: undefined,
      after: [],
      last: index,
      innerNodes: undefined,
    };
    this.blocks.set(index, slot);
    return slot;
  }

  #slot({ index, innerNode }: NodeLocation): Slot {
    const outer = this.#blockSlot(index);
    if (!innerNode) return outer;
    outer.innerNodes ??= new Map();
    const slot = outer.innerNodes.get(innerNode) ?? { before: [], over: undefined, after: [] };
    outer.innerNodes.set(innerNode, slot);
    return slot;
  }

  #fitBlocks(text: string, index: number): string {
    const { lines } = splitBlankLines(text.replace(/^\uFEFF/, ""));
    const closer = /```|~~~|\$\$|:::/.test(lines) ? missingCloser(lines, this.#limits) : "";
    // An open element may be meant to wrap the blocks below it, so it is closed only at a seam where it takes one in.
    const isClosed = closer === "" || closer.endsWith(">") || /^(?:---|\+\+\+)/.test(lines);
    return withEndings(isClosed ? lines : `${lines}\n${closer}`, this.#endingAt(index, text));
  }

  #insert({ kind, nodeId }: Target, piece: Piece): void {
    const reader = this.#reader;
    const anchor = nodeId === null ? undefined : this.#place(nodeId, "anchor");
    const index = anchor?.index ?? (kind === "insertBefore" ? bodyStart(reader) : reader.length);
    if (!anchor?.innerNode && !piece.exact)
      piece.text = piece.result.change.after = this.#fitBlocks(piece.text, index);
    if (anchor?.innerNode) this.#checkSize(piece.text, anchor.block, anchor.innerNode);
    const slot = anchor ? this.#slot(anchor) : this.#blockSlot(index);
    (anchor && kind === "insertAfter" ? slot.after : slot.before).push(piece);
  }

  /** Refuses text that is past a limit once it is fitted beside an item or row, before the work of fitting it. */
  #checkSize(text: string, { source }: Block, innerNode: LinkedInnerNode): void {
    if (!lineBreak.test(text)) return;
    const { maxBytes, maxNodes } = this.#limits;
    const lines = countLines(text);
    checkTextLimit("documentBytes", maxBytes, lines * linePrefix(source, innerNode).length);
    if (maxNodes === undefined || lines <= maxNodes) return;
    if (isRow(innerNode)) checkTextLimit("nodes", maxNodes, lines);
    splitDraft(text, this.#limits);
  }

  #fitOver({ index, block, innerNode }: NodeLocation, text: string): string {
    if (!innerNode) return this.#fitBlocks(text, index);
    this.#checkSize(text, block, innerNode);
    const format = { eol: this.#endingAt(index, text), maxDepth: this.#limits.maxDepth };
    return createFitter(block, innerNode, format).fit(text, "over");
  }

  /** Whether a deletion has been made by someone else. Text that has only lost its id, as joined text does, is not gone. */
  #isGone({ nodeId, lastId, before }: StoredChange): boolean {
    const reader = this.#reader;
    if (
      nodeId === null ||
      reader.indexOf(nodeId) >= 0 ||
      (lastId !== undefined && reader.indexOf(lastId) >= 0)
    )
      return false;
    const lines = before.split(lineBreak).map((line) => line.replace(/^[\s>#*+\d.)-]*/, "").trim());
    const longest = lines.reduce((one, other) => (other.length > one.length ? other : one));
    if (reader.indexesContaining(longest || before).length > 0) return false;
    if (lastId === undefined) return true;
    // A run of blocks may have lost both its ends, and still have its middle.
    const middle = new Set(
      splitDraft(before, this.#limits)
        .blocks.slice(1, -1)
        .map(({ source }) => source),
    );
    return !reader.all().some(({ source }) => middle.has(source));
  }

  #overwrite(change: StoredChange, piece: Piece): void {
    const { result } = piece;
    if (piece.text === "" && this.#isGone(change)) {
      result.done = true;
      return;
    }
    const place = this.#place(change.nodeId);
    const { index, block, innerNode } = place;
    const last = change.lastId === undefined ? index : this.#place(change.lastId).index;
    const blocks = innerNode ? [] : blocksBetween(this.#reader, index, last + 1);
    const current = last === index ? textAt(place) : joinSources(blocks);
    if (!piece.exact && piece.text !== "" && piece.text !== change.before)
      piece.text = this.#fitOver(place, piece.text);
    if (current !== change.before) {
      const parts = followSplit(this.#reader, place, { ...change, after: piece.text });
      for (const part of parts) this.#overwrite(part, { ...piece, text: part.after, exact: true });
      if (parts.length > 0) return;
      piece.text = mergeWithTyping(place, change.before, piece.text, current);
    }
    Object.assign(result.change, { before: current, after: piece.text });
    if (innerNode && /^[ \t]/.test(piece.text)) result.change.nested = true;
    if (piece.text === current && !change.target && !change.gaps) {
      result.ids = innerNode ? [innerNode.id] : blocks.map(({ id }) => id);
      result.done = true;
      this.#blockSlot(index);
      return;
    }
    // A deletion that is amended writes new nodes too: what was in it may have been moved out.
    if (change.kind === "update" || change.kind === "move") {
      piece.outer = innerNode ? [innerHolder(block, innerNode)] : blocks.map(blockHolder);
      piece.inner = innerNode
        ? listDescendants(block, innerNode).map((node) => innerHolder(block, node))
        : innerHolders(blocks);
    }
    this.#slot(place).over = change.target ? { ...piece, text: "" } : piece;
    if (!innerNode) this.#blockSlot(index).last = last;
    if (change.target && piece.text !== "") this.#move(place, change.target, piece);
  }

  #move({ block, innerNode }: NodeLocation, target: Target, piece: Piece): void {
    const anchor = target.nodeId === null ? undefined : this.#place(target.nodeId, "anchor").innerNode;
    piece.exact = true;
    if (innerNode) {
      const prefix = linePrefix(block.source, innerNode);
      const lines = (prefix + piece.text).split(/(?<=\n|\r(?!\n))/);
      const text = lines.map((line) => withoutPrefix(line, prefix)).join("");
      // Indented on every line, so that fitting does not have to guess which lines have the prefix.
      if (anchor) piece.text = text.replace(/^(?=.)/gm, "    ");
      else Object.assign(piece, { text, outer: [], inner: [...piece.outer, ...piece.inner] });
    }
    this.#insert(target, piece);
  }

  /** Drops the removals within a node that is itself removed. Anything else within an overwritten node is a `conflict`. */
  settle(): [number, BlockSlot][] {
    const sorted = [...this.blocks].sort(([one], [other]) => one - other);
    const mustBeEmpty = (pieces: (Piece | undefined)[]): void => {
      const change = pieces.find((piece) => piece?.text)?.result.change;
      if (!change) return;
      throw new AgentDocsError(
        "conflict",
        `Node ${change.nodeId} now lies within a node that another of these changes overwrites. Read the document again.`,
        { nodeId: change.nodeId },
      );
    };
    let covered = -1;
    for (const [index, slot] of sorted) {
      if (index <= covered) mustBeEmpty([slot.over]);
      else if (slot.over) covered = slot.last;
      for (const [innerNode, { before, over, after }] of slot.innerNodes ?? []) {
        let outer = innerNode.parent;
        while (outer && !slot.innerNodes?.get(outer)?.over) outer = outer.parent;
        if (!outer && index > covered) continue;
        mustBeEmpty([...before, over, ...after]);
        slot.innerNodes?.delete(innerNode);
      }
    }
    return sorted;
  }
}
