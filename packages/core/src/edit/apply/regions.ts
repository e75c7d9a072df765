import type { Block } from "../../markdown/block.ts";
import { type Pausable, runThrough } from "../../markdown/pausable.ts";
import { hasBlankLine, lineBreak } from "../../markdown/whitespace.ts";
import type { LinkedInnerNode } from "../nodes/inner-nodes.ts";
import { endingAt } from "../reader.ts";
import type { BlockReader, Splice } from "../types.ts";
import {
  type ApplyContext,
  blockHolder,
  type ChangeResult,
  inheritIds,
  innerHolders,
  numberNewNodes,
  type Piece,
  type Slot,
  splitDraft,
} from "./draft.ts";
import { rewriteNearSlots } from "./long-blocks.ts";
import { type LaidBlock, mendSeams, reach } from "./seams.ts";
import type { BlockSlot } from "./slots.ts";

/** Blocks that changes touch, with the neighbours that could be affected. Regions share no block. */
export interface Region {
  start: number;
  end: number;
  slots: Map<number, BlockSlot>;
}

export function findRegions(reader: BlockReader, slots: readonly [number, BlockSlot][]): Region[] {
  const regions: Region[] = [];
  for (const [index, slot] of slots) {
    let start = Math.max(index - 1, 0);
    while (start > Math.max(index - reach, 0) && !hasBlankLine(reader.at(start - 1).gap)) start--;
    let end = Math.min(slot.last + 2, reader.length);
    while (end < Math.min(slot.last + 1 + reach, reader.length) && !hasBlankLine(reader.at(end - 1).gap))
      end++;
    const region = regions.at(-1);
    if (region && start < region.end) {
      region.end = Math.max(region.end, end);
      region.slots.set(index, slot);
    } else regions.push({ start, end, slots: new Map([[index, slot]]) });
  }
  return regions;
}

function firstPiece(slots: ReadonlyMap<unknown, Slot>): Piece | undefined {
  const [slot] = slots.values();
  return slot?.over ?? slot?.before[0] ?? slot?.after[0];
}

/** Lays out what a region's blocks become, with the gaps that they would have if no seam needed mending. */
class RegionLayout {
  readonly entries: LaidBlock[] = [];
  lead: string;
  readonly #atTop: boolean;
  readonly #eol: string;
  readonly #context: ApplyContext;
  #cause: ChangeResult | undefined;

  constructor(lead: string, atTop: boolean, eol: string, context: ApplyContext) {
    this.lead = lead;
    this.#atTop = atTop;
    this.#eol = eol;
    this.#context = context;
  }

  keep(block: Block): void {
    if (block.type !== "frontMatter" || this.#atStartOfFile()) {
      this.#push([block], block.gap, false);
      return;
    }
    const { blocks } = splitDraft(block.source, this.#context);
    numberNewNodes(blocks, this.#context);
    this.#push(blocks, block.gap, false);
  }

  insert(piece: Piece): void {
    const blank = this.#eol + this.#eol;
    this.#widenGap(blank, piece.text !== "");
    this.#write(piece, blank, true);
  }

  overwrite(piece: Piece, gap: string): void {
    if (piece.text === "") this.#widenGap(gap, hasBlankLine(gap));
    // A move's gaps are for where it goes.
    if (piece.text === "" && piece.result.change.target) this.#cause = piece.result;
    else this.#write(piece, gap, false);
  }

  editInnerNodes(block: Block, innerNodes: ReadonlyMap<LinkedInnerNode, Slot>): void {
    this.#cause = firstPiece(innerNodes)?.result;
    const blocks = rewriteNearSlots(block, innerNodes, this.#eol, this.#context);
    if (blocks.length === 0) this.#widenGap(block.gap, hasBlankLine(block.gap));
    this.#push(blocks, block.gap, false);
  }

  #atStartOfFile(): boolean {
    return this.#atTop && this.entries.length === 0 && !lineBreak.test(this.lead);
  }

  #widenGap(gap: string, needed: boolean): void {
    const above = this.entries.at(-1);
    if (needed && above && !above.fixed && !hasBlankLine(above.gap)) above.gap = gap;
  }

  #push(blocks: readonly Block[], lastGap: string, inserted: boolean): void {
    blocks.forEach((block, index) => {
      const gap = index === blocks.length - 1 ? lastGap : block.gap;
      this.entries.push({ block, gap, fixed: false, inserted, cause: this.#cause });
    });
  }

  #fixGap(gap: string | undefined): void {
    if (gap === undefined) return;
    const entry = this.entries.at(-1);
    if (entry) Object.assign(entry, { gap, fixed: true });
    else this.lead = gap;
  }

  #write(piece: Piece, gap: string, inserted: boolean): void {
    const { result, text, outer, inner } = piece;
    const { change } = result;
    this.#cause = result;
    this.#fixGap(this.entries.length > 0 ? change.gaps?.above?.replace("\uFEFF", "") : change.gaps?.above);
    if (text === "") return;
    const { blocks } = splitDraft(text, this.#context, this.#atStartOfFile() && !text.startsWith("\uFEFF"));
    const [first] = blocks;
    if (!first) return;
    if (outer.length > 1) runThrough(inheritIds(outer, blocks.map(blockHolder)));
    else first.id = outer[0]?.node.id ?? first.id;
    if (inner.length > 0) runThrough(inheritIds(inner, innerHolders(blocks)));
    numberNewNodes(blocks, this.#context);
    const movedItem = outer.length === 0 ? inner[0]?.node.id : undefined;
    result.ids = movedItem === undefined ? blocks.map(({ id }) => id) : [movedItem];
    this.#push(blocks, gap, inserted);
    this.#fixGap(change.gaps?.below);
  }
}

/** The blocks that take a region's place, its neighbours among them, and the document's lead. */
export function* rewriteRegion(
  reader: BlockReader,
  { start, end, slots }: Region,
  context: ApplyContext,
): Pausable<Splice & { lead: string }> {
  const eol = endingAt(reader, start) ?? lineBreak.exec(firstPiece(slots)?.text ?? "")?.[0] ?? "\n";
  const layout = new RegionLayout(reader.lead, start === 0, eol, context);
  for (let index = start, covered = -1; index < end || index === reader.length; index++) {
    const slot = slots.get(index);
    for (const piece of slot?.before ?? []) layout.insert(piece);
    if (index > covered && index < reader.length) {
      if (slot?.over) {
        covered = slot.last;
        layout.overwrite(slot.over, reader.at(covered).gap);
      } else if (slot?.innerNodes?.size) layout.editInnerNodes(reader.at(index), slot.innerNodes);
      else layout.keep(reader.at(index));
    }
    for (const piece of slot?.after ?? []) layout.insert(piece);
    if (index % 256 === 255) yield;
  }
  // The file ends as it did, whichever block is now its last.
  const last = layout.entries.at(-1);
  if (last && !last.fixed && end === reader.length) last.gap = end === 0 ? eol : reader.at(end - 1).gap;
  const lead = last ? layout.lead.replace(/[ \t]+$/, "") : layout.lead;
  return { index: start, remove: end - start, blocks: mendSeams(layout.entries, eol, context), lead };
}
