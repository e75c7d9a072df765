import type { ContextInput, Origin, RememberInput } from "../inputs.ts";
import type { DocumentInfo } from "../results.ts";

export interface Remembered extends DocumentInfo {
  outcome: "created" | "superseded" | "unchanged";
  /** The text that the key held before. */
  superseded?: string;
}

/** What a model should hear after a write to memory. */
export interface MemoryReview {
  /** Other memories that say nearly the same. */
  similar: { id: string; key: string | null; content: string }[];
  /** Not all memories fit the budget any more. */
  overBudget: boolean;
}

export interface MemoryContext {
  text: string;
  tokens: number;
  included: string[];
  omitted: number;
}

export interface Memory {
  remember(input: RememberInput, origin?: Origin): Promise<Remembered>;
  review(id: string, input?: { budget?: number }): Promise<MemoryReview>;
  context(input?: ContextInput): Promise<MemoryContext>;
}
