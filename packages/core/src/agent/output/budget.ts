import { characterBoundary } from "../../common/character-boundary.ts";
import { estimateTokens } from "../../tokens/estimate.ts";

/** The tokens of content in one result. With its framing, that is about 8,000. */
export const pageTokens = 7700;
/** No page holds more characters, so no longer text need be read or counted. */
export const pageLength = pageTokens * 6;

/** A length, up to `most`, whose cost is within the budget and not far below it. */
export function fittingLength(most: number, budget: number, cost: (length: number) => number): number {
  let length = Math.min(most, Math.max(budget, 0) * 6);
  while (length > 0) {
    const spent = cost(length);
    if (spent <= budget) break;
    length = Math.floor((length * budget * 0.97) / spent);
  }
  return length;
}

/** Cuts what a result holds to a budget of tokens, as the host counts them. */
export class Meter {
  readonly count: (text: string) => number;

  constructor(count: (text: string) => number = estimateTokens) {
    this.count = count;
  }

  /** The tokens of a value as a model reads it in a JSON result. */
  countJson(value: unknown): number {
    return this.count(JSON.stringify(value));
  }

  /** As much of `text`, from `start` on, as a JSON result has room for. */
  slice(text: string, start: number, budget: number): string {
    const slice = (length: number): string => text.slice(start, characterBoundary(text, start + length));
    return slice(fittingLength(text.length - start, budget, (length) => this.countJson(slice(length))));
  }

  /** `text`, or its start and an ellipsis. */
  clip(text: string, budget: number): string {
    if (text.length * 3 <= budget) return text;
    const start = this.slice(text, 0, budget);
    return start.length === text.length ? text : `${start}…`;
  }

  /** The leading items that fit the budget together. */
  take<Item>(items: Iterable<Item>, budget: number): Item[] {
    const kept: Item[] = [];
    let left = budget;
    for (const item of items) {
      left -= this.countJson(item);
      if (left < 0) break;
      kept.push(item);
    }
    return kept;
  }
}
