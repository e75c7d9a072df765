import { type Frame, renderBlock } from "../render/block.ts";
import { type Excerpt, type Line, writeExcerpt, writeLine } from "../render/lines.ts";
import type { Style } from "../render/style.ts";
import type { MemoryNote } from "../rows.ts";
import type { Survey } from "./survey.ts";

/** No token is longer than this, so text past it cannot fit and need not be counted. */
const charactersPerToken = 16;
/** A memory this short is never clipped only to leave room for others. */
const ordinaryTokens = 200;
/** How many memories may fail to fit before the rest of their list is passed over. */
const patience = 3;
/** The tags around excerpts. */
const recallTags = "<memory-recall>\n</memory-recall>\n";

/** Lines and excerpts that fit in `room` tokens, with their headings. */
export class Packing {
  readonly lines = new Map<string, Line>();
  readonly excerpts: Excerpt[] = [];
  room: number;
  used = 0;
  readonly #style: Style;
  readonly #headings = new Set<string>();
  /** The headings of the excerpts. */
  readonly #days = new Set<string>();

  constructor(style: Style, room: number) {
    this.#style = style;
    this.room = room;
  }

  /** Adds the whole memory if it fits. */
  addWhole(note: MemoryNote): boolean {
    const line = writeLine(this.#style, note);
    return this.#place(line, this.#measure(line), this.room);
  }

  /** Adds the memory if `used` stays within `limit`. One that would crowd out the rest is clipped. */
  add(note: MemoryNote, limit: number = this.room): boolean {
    if (this.lines.has(note.id)) return true;
    const whole = writeLine(this.#style, note);
    const cost = this.#measure(whole);
    if (cost <= Math.min(this.room, Math.max(this.#style.budget / 2, ordinaryTokens)))
      return this.#place(whole, cost, limit);
    const clipped = writeLine(this.#style, note, true);
    return this.#place(clipped, this.#measure(clipped), limit);
  }

  /** Adds from the start of `notes` until `limit` tokens are used. False if some were left out. */
  fill(notes: readonly MemoryNote[], limit: number = this.room): boolean {
    let misses = 0;
    for (const note of notes) if (!this.add(note, limit) && ++misses === patience) break;
    return misses === 0;
  }

  /** Adds each excerpt with which `used` stays within `limit`. */
  quote(excerpts: readonly Excerpt[], limit: number = this.room): void {
    const { measure, wording } = this.#style;
    for (const excerpt of excerpts) {
      const { heading, text } = writeExcerpt(this.#style, excerpt);
      const opening = this.excerpts.length === 0 ? `${recallTags}${wording.recall}\n` : "";
      const cost = measure(`${opening}${this.#days.has(heading) ? "" : `${heading}\n`}${text}\n`);
      if (this.used + cost > Math.min(limit, this.room) || this.excerpts.includes(excerpt)) continue;
      this.used += cost;
      this.#days.add(heading);
      this.excerpts.push(excerpt);
    }
  }

  #measure({ heading, text }: Line): number {
    if (text.length > this.room * charactersPerToken) return Number.POSITIVE_INFINITY;
    return this.#style.measure(this.#headings.has(heading) ? `${text}\n` : `${heading}\n${text}\n`);
  }

  #place(line: Line, cost: number, limit: number): boolean {
    if (this.used + cost > Math.min(limit, this.room)) return false;
    this.used += cost;
    this.#headings.add(line.heading);
    this.lines.set(line.note.id, line);
    return true;
  }
}

/** An empty packing, with the room that a block's frame leaves. */
export function startPacking(style: Style, frame: Frame, today?: string): Packing {
  const empty = renderBlock({ ...style, budget: Number.POSITIVE_INFINITY }, frame, {
    lines: [],
    excerpts: [],
    today,
  });
  return new Packing(style, style.budget - style.measure(empty));
}

/** A packing of every memory, if they all fit whole. */
export function packAll(style: Style, { total, newest }: Survey, today?: string): Packing | undefined {
  if (newest.length < total) return undefined;
  const packing = startPacking(style, { omitted: 0, bare: false }, today);
  return packing.room >= 0 && newest.every((note) => packing.addWhole(note)) ? packing : undefined;
}
