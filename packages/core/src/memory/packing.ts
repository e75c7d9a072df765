import { type BlockSettings, defaultBudget } from "../api/memory.ts";
import type { Handle } from "../kernel/handle.ts";
import { estimateTokens } from "../tokens/estimate.ts";
import { type Line, lineOf, type Note } from "./lines.ts";
import { type Wording, wordingFor } from "./wording.ts";

/** How a block is worded and measured. */
export interface Style {
  budget: number;
  wording: Wording;
  countTokens(text: string): number;
}

export function styleOf(
  { options }: Handle,
  { budget = defaultBudget, locale, instruction }: BlockSettings,
): Style {
  const wording = wordingFor(locale);
  return {
    budget,
    wording: { ...wording, instruction: instruction ?? wording.instruction },
    countTokens: options.countTokens ?? estimateTokens,
  };
}

/** No token is longer than this, so text past it cannot fit and need not be counted. */
const charactersPerToken = 16;
/** A memory this short is never clipped only to leave room for others. */
const ordinaryTokens = 200;

/** Lines that fit in `room` tokens, with their headings. */
export class Packing {
  readonly lines = new Map<string, Line>();
  readonly room: number;
  used = 0;
  readonly #style: Style;
  readonly #headings = new Set<string>();

  constructor(style: Style, room: number) {
    this.#style = style;
    this.room = room;
  }

  /** Adds the whole memory if it fits. */
  addWhole(note: Note): boolean {
    const line = lineOf(note, this.#style.wording);
    return this.#place(line, this.#costOf(line), this.room);
  }

  /** Adds the memory if `used` stays within `limit`. One that would crowd out the rest is clipped. */
  add(note: Note, limit: number = this.room): boolean {
    const { wording, budget } = this.#style;
    const whole = lineOf(note, wording);
    const cost = this.#costOf(whole);
    if (cost <= Math.min(this.room, Math.max(budget / 2, ordinaryTokens)))
      return this.#place(whole, cost, limit);
    const clipped = lineOf(note, wording, true);
    return this.#place(clipped, this.#costOf(clipped), limit);
  }

  #costOf({ heading, text }: Line): number {
    if (text.length > this.room * charactersPerToken) return Number.POSITIVE_INFINITY;
    return this.#style.countTokens(this.#headings.has(heading) ? `${text}\n` : `${heading}\n${text}\n`);
  }

  #place(line: Line, cost: number, limit: number): boolean {
    if (this.used + cost > limit) return false;
    this.used += cost;
    this.#headings.add(line.heading);
    this.lines.set(line.note.id, line);
    return true;
  }
}
