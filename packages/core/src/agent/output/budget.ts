import { characterBoundary } from "../../character-boundary.ts";
import { estimateTokens } from "../../tokens/estimate.ts";

/** The tokens of content in one result. With its framing, that is about 8,000. */
export const pageTokens = 7700;
/** No page holds more characters, so no longer text need be read or counted. */
export const pageLength = pageTokens * 6;

/** The tokens of a value as a model reads it in a JSON result. */
export function jsonTokens(value: unknown): number {
  return estimateTokens(JSON.stringify(value));
}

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

/** As much of `text`, from `start` on, as a JSON result has room for. */
export function fittingSlice(text: string, start: number, budget: number): string {
  const slice = (length: number): string => text.slice(start, characterBoundary(text, start + length));
  return slice(fittingLength(text.length - start, budget, (length) => jsonTokens(slice(length))));
}

/** `text`, or its start and an ellipsis. */
export function clip(text: string, budget: number): string {
  if (text.length * 3 <= budget) return text;
  const start = fittingSlice(text, 0, budget);
  return start.length === text.length ? text : `${start}…`;
}

/** The leading items that fit the budget together. */
export function fittingItems<Item>(items: Iterable<Item>, budget: number): Item[] {
  const kept: Item[] = [];
  let left = budget;
  for (const item of items) {
    left -= jsonTokens(item);
    if (left < 0) break;
    kept.push(item);
  }
  return kept;
}
