import type { Change, Target } from "../api/edits.ts";
import { AgentDocsError } from "../api/errors.ts";
import { digestOf } from "../hash.ts";
import { type Block, joinBlocks } from "../markdown/block.ts";
import { missingCloser } from "../markdown/split.ts";
import { blockHeir, innerHeir, innerHeirs, type Outcome, type Piece, type Slot } from "./draft.ts";
import { descendantsOf, type Member, prefixOf } from "./inner.ts";
import { withoutPrefix } from "./items.ts";
import { fitterFor } from "./member-cuts.ts";
import { bodyStart, conflictAt, type Place, placeOfId, textAt } from "./nodes.ts";
import { blocksBetween } from "./reader.ts";
import type { BlockReader, EditOptions } from "./types.ts";
import { endingAt, lineBreak, splitBlankLines, withEndings } from "./whitespace.ts";

/** All that the changes do at one block, or at the end of the document. */
export interface BlockSlot extends Slot {
  /** The index of the last block that `over` overwrites. */
  last: number;
  members: Map<Member, Slot> | undefined;
}

/** The blocks' text, without the gap after the last. */
export function sourceOf(blocks: readonly Block[]): string {
  return joinBlocks(blocks.slice(0, -1)) + (blocks.at(-1)?.source ?? "");
}

export const isInsertion = (change: Change): change is Change & Target =>
  change.kind === "insertBefore" || change.kind === "insertAfter";

/** Sorts changes by where they act, checking each against the document as it is now. */
export class Slots {
  /** By block index. */
  readonly blocks: Map<number, BlockSlot> = new Map();
  readonly #reader: BlockReader;
  readonly #maxDepth: number;

  constructor(reader: BlockReader, { maxDepth }: EditOptions) {
    this.#reader = reader;
    this.#maxDepth = maxDepth;
  }

  add(change: Change): Outcome {
    const { seal, sent, seams: _seams, ...shown } = change;
    const outcome: Outcome = { change: { ...shown, refs: [] }, ids: [] };
    const isSealed = seal !== undefined && seal === digestOf(change.after);
    const exact = isSealed && sent === undefined;
    const text = isSealed ? (sent ?? change.after) : /\S/.test(change.after) ? change.after : "";
    const piece: Piece = { outcome, text, exact, outer: [], inner: [] };
    if (!isInsertion(change)) this.#overwrite(change, piece);
    else if (text !== "" || exact) this.#insert(change, piece);
    return outcome;
  }

  /** The line ending for new text at a block. A file that has none takes the text's own. */
  #endingAt(index: number, text: string): string {
    return endingAt(this.#reader, index) ?? lineBreak.exec(text)?.[0] ?? "\n";
  }

  #place(id: number | null): Place {
    const place = id === null ? undefined : placeOfId(this.#reader, id);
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
      members: undefined,
    };
    this.blocks.set(index, slot);
    return slot;
  }

  #slot({ index, member }: Place): Slot {
    const outer = this.#blockSlot(index);
    if (!member) return outer;
    outer.members ??= new Map();
    const slot = outer.members.get(member) ?? { before: [], over: undefined, after: [] };
    outer.members.set(member, slot);
    return slot;
  }

  #fitBlocks(text: string, index: number): string {
    const { lines } = splitBlankLines(text.replace(/^\uFEFF/, ""));
    const closer = /```|~~~|\$\$|:::/.test(lines) ? missingCloser(lines, { maxDepth: this.#maxDepth }) : "";
    // An open element may be meant to wrap the blocks below it, so it is closed only at a seam where it takes one in.
    const isClosed = closer === "" || closer.endsWith(">") || /^(?:---|\+\+\+)/.test(lines);
    return withEndings(isClosed ? lines : `${lines}\n${closer}`, this.#endingAt(index, text));
  }

  #insert({ kind, nodeId }: Target, piece: Piece): void {
    const reader = this.#reader;
    const anchor = nodeId === null ? undefined : this.#place(nodeId);
    const index = anchor?.index ?? (kind === "insertBefore" ? bodyStart(reader) : reader.length);
    if (!anchor?.member && !piece.exact)
      piece.text = piece.outcome.change.after = this.#fitBlocks(piece.text, index);
    const slot = anchor ? this.#slot(anchor) : this.#blockSlot(index);
    (anchor && kind === "insertAfter" ? slot.after : slot.before).push(piece);
  }

  #overwrite(change: Change, piece: Piece): void {
    const place = this.#place(change.nodeId);
    const { index, block, member } = place;
    const last = change.lastId === undefined ? index : this.#place(change.lastId).index;
    const blocks = blocksBetween(this.#reader, index, last + 1);
    const current = last === index ? textAt(place) : sourceOf(blocks);
    if (current !== change.before)
      throw conflictAt(place, `Node ${place.id} has changed since this edit was made`);

    if (!piece.exact && piece.text !== "" && piece.text !== current) {
      const format = { eol: this.#endingAt(index, piece.text), maxDepth: this.#maxDepth };
      piece.text = member
        ? fitterFor(block, member, format).fit(piece.text, "over")
        : this.#fitBlocks(piece.text, index);
    }
    piece.outcome.change.after = piece.text;
    if (piece.text === current && !change.target && !change.gaps) {
      piece.outcome.ids = member ? [member.id] : blocks.map(({ id }) => id);
      this.#blockSlot(index);
      return;
    }
    // A deletion that is amended writes new nodes too: what was in it may have been moved out.
    if (change.kind === "update" || change.kind === "move") {
      piece.outer = member ? [innerHeir(block, member)] : blocks.map(blockHeir);
      piece.inner = member
        ? descendantsOf(block, member).map((node) => innerHeir(block, node))
        : innerHeirs(blocks);
    }
    this.#slot(place).over = change.target ? { ...piece, text: "" } : piece;
    if (!member) this.#blockSlot(index).last = last;
    if (change.target && piece.text !== "") this.#move(place, change.target, piece);
  }

  #move({ block, member }: Place, target: Target, piece: Piece): void {
    const anchor = target.nodeId === null ? undefined : this.#place(target.nodeId).member;
    piece.exact = true;
    if (member) {
      const prefix = prefixOf(block.source, member);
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
      const change = pieces.find((piece) => piece?.text)?.outcome.change;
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
      for (const [member, { before, over, after }] of slot.members ?? []) {
        let outer = member.parent;
        while (outer && !slot.members?.get(outer)?.over) outer = outer.parent;
        if (!outer && index > covered) continue;
        mustBeEmpty([...before, over, ...after]);
        slot.members?.delete(member);
      }
    }
    return sorted;
  }
}
