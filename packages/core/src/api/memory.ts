import * as z from "zod/v4";
import type { DocumentInfo } from "./documents.ts";
import type { Origin } from "./values.ts";
import { identifier, moment, proposalStatus, text, title } from "./values.ts";

export const rememberInput = z.strictObject({
  content: title,
  title: title.optional(),
  key: identifier.optional(),
  category: identifier.optional(),
  pinned: z.boolean().optional(),
  expiresAt: moment.nullish(),
  sessionId: identifier.optional(),
  /** When it was learned; now by default. */
  at: moment.optional(),
});

export type RememberInput = z.input<typeof rememberInput>;
export const defaultBudget = 2000;

const budget = z.int().min(1).optional();
/** Whatever a user typed. It is only ranked and hashed, so nothing in it is an error. */
const message = z.string();

const blockSettings = z.strictObject({
  /** In tokens; 2,000 by default. */
  budget,
  /** A language tag. Chinese ones, such as `zh-CN`, give Chinese wording; all others give English. */
  locale: identifier.optional(),
  /** Replaces the instruction at the top of the block. */
  instruction: text.optional(),
});

export const contextInput = blockSettings.extend({ query: message.optional() });

/** With no budget, that of the latest conversation counts. */
export const reviewInput = z.strictObject({ budget });

export const turnInput = blockSettings.extend({
  /** The text of each of the user's messages, oldest first. The last is this turn's. */
  messages: z.array(message),
  sessionId: identifier.optional(),
  /** This is a later step of the turn, after tool results: the answer must not change. */
  continuing: z.boolean().optional(),
  /** What the conversation's tool results said of proposals, oldest first. */
  proposals: z.array(z.strictObject({ id: identifier, status: proposalStatus })).optional(),
});

export type BlockSettings = z.input<typeof blockSettings>;
export type ContextInput = z.input<typeof contextInput>;
export type ReviewInput = z.input<typeof reviewInput>;
export type TurnInput = z.input<typeof turnInput>;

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
