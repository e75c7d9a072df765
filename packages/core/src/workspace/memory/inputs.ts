import * as z from "zod/v4";
import { identifier, proposalStatus, text } from "../inputs.ts";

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
