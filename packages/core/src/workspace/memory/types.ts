import type { Origin, RememberInput } from "../inputs.ts";
import type { DocumentInfo } from "../results.ts";
import type { ContextInput, ReviewInput, TurnInput } from "./inputs.ts";

export interface Remembered extends DocumentInfo {
  /** `unchanged` is of the text: a repeat may still have set the key, pin, category or expiry. */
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
  /** The `<memory>` block. Empty if the budget is too small for even its tags. */
  text: string;
  tokens: number;
  /** Ids, in the block's order. */
  included: string[];
  omitted: number;
}

/** What to add to the prompt on one turn. */
export interface MemoryTurn {
  /** Goes after the system prompt. */
  system: string;
  /** Each goes at the end of the user's message with that index. */
  attachments: { message: number; text: string }[];
  /** The index of the user's message at which `system` was made. Drop reasoning from before it. */
  frozenAt: number;
}

export interface Memory {
  remember(input: RememberInput, origin?: Origin): Promise<Remembered>;
  review(id: string, input?: ReviewInput): Promise<MemoryReview>;
  context(input?: ContextInput): Promise<MemoryContext>;
  turn(input: TurnInput): Promise<MemoryTurn>;
}
