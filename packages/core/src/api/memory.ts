import * as z from "zod/v4";
import { longestTranscript, modelCall } from "./conversations.ts";
import type { DocumentInfo } from "./documents.ts";
import { timeZone } from "./search.ts";
import type { Origin, Page } from "./values.ts";
import { identifier, listOf, metadata, moment, paging, proposalStatus, tags, text, title } from "./values.ts";

export const defaultBudget = 2000;
const mostMemoriesPerCall = 50_000;
const mostCharactersPerCall = 20_000_000;
const mostMessages = 100_000;

export const rememberInput = z.strictObject({
  /**
   * A repeat makes no new memory, but may set the other fields. It may differ in letter case, spacing, invisible
   * characters, the style of quotes or a final stop; under a key, only in spaces at the ends.
   */
  content: title,
  /**
   * The start of the content by default. The same text under another title or key is another memory. A title that has
   * a word which an edit takes out of the text becomes the new text's start. When a person swaps a part of the title
   * alone, a text that spells out the old title gets the new one.
   */
  title: title.optional(),
  /**
   * New text under a key keeps the pin, category, tags and metadata, but not the title or expiry. `home_city` and
   * `Home City` are one key, shown as first written. One live memory of a scope holds it: restoring or importing a
   * second is a `conflict`. Where two of a handle's scopes hold it, prompts have only the earlier scope's.
   */
  key: identifier.optional(),
  /** `instruction`, `identity` and `preference` have priority in the block. */
  category: identifier.optional(),
  pinned: z.boolean().optional(),
  /** An expired memory stays stored, and remembering it again brings it back. */
  expiresAt: moment.nullish(),
  tags: tags.optional(),
  metadata: metadata.optional(),
  sessionId: identifier.optional(),
  /** The message of that session in which the user said it, and their words. Those of a deleted conversation are dropped. */
  source: z.strictObject({ messageId: identifier.optional(), quote: text.max(1000).optional() }).optional(),
  /** When it was learned; now by default. */
  at: moment.optional(),
  /**
   * The memory to rewrite, as the caller last saw it, or null for none. If that is no longer so: `conflict`, with the
   * current text in `details`.
   */
  replaces: z.strictObject({ id: identifier, version: z.int().min(1) }).nullish(),
});

export const rememberInputs = listOf(rememberInput, mostMemoriesPerCall).refine(
  (inputs) => inputs.reduce((sum, { content }) => sum + content.length, 0) <= mostCharactersPerCall,
  `hold more than ${mostCharactersPerCall} characters, which is too much for one commit`,
);

export const memoryListInput = z.strictObject({
  category: identifier.optional(),
  key: identifier.optional(),
  tag: identifier.optional(),
  ...paging,
});

const budget = z.int().min(1).optional();
/** Whatever a user typed. It is only ranked and hashed, so nothing in it is an error. */
const message = z.string();
const userMessages = listOf(message, mostMessages);

export const blockSettings = z.strictObject({
  /** In tokens; 2,000 by default. With no room for both the instruction and a memory, the instruction is left out. */
  budget,
  /** A language tag. Chinese ones, such as `zh-CN`, give Chinese wording; all others give English. */
  locale: identifier.optional(),
  /** Replaces the instruction at the top of the block. */
  instruction: text.optional(),
  /** The user's, for dates; UTC by default. */
  timeZone: timeZone.optional(),
  /** False leaves out excerpts of other conversations. */
  recall: z.boolean().optional(),
});

export const contextInput = blockSettings.extend({
  query: message.optional(),
  /** The conversation at hand, from which nothing is recalled. */
  sessionId: identifier.optional(),
  /** A second limit beside `budget`: the most characters in the whole block. */
  maxLength: z.int().min(1).optional(),
});

/** With no budget, that of the latest conversation counts. */
export const reviewInput = z.strictObject({ budget });
export const compareInput = reviewInput.extend({ content: title, key: identifier.optional() });

export const turnInput = blockSettings.extend({
  /** The text of each of the user's messages, oldest first. The last is this turn's. */
  messages: userMessages,
  sessionId: identifier.optional(),
  /** This is a later step of the turn, after tool results: the answer must not change. */
  continuing: z.boolean().optional(),
  /** The provider keeps the earlier turns, so `messages` may hold only this one. */
  partial: z.boolean().optional(),
  /** The provider may keep this turn. A first block then leaves part of the budget to the `partial` turns after it. */
  mayBeKept: z.boolean().optional(),
  /** With `partial`, the provider's id of the response before. A second turn after the same one replaces the first. */
  after: text.optional(),
  call: modelCall.optional(),
  /** What the conversation's tool results said of proposals, oldest first. */
  proposals: listOf(z.strictObject({ id: identifier, status: proposalStatus }), mostMessages).optional(),
});

/** A memory by its id, or the one that `remember` would rewrite or repeat. */
export const inspectTarget = z.union([z.strictObject({ id: identifier }), rememberInput]);

/** Names a conversation as `turn` was told of it. Without `messages`, its latest turn counts. */
export const conversationInput = z.strictObject({
  sessionId: identifier.optional(),
  messages: userMessages.optional(),
});

export const unlearnedInput = z.strictObject({
  sessionId: identifier.optional(),
  /** The text of the user's latest messages, oldest first. */
  messages: listOf(message, longestTranscript),
});

export const saveLearnedInput = z.strictObject({
  sessionId: identifier.optional(),
  /** From `unlearned`. */
  digests: listOf(identifier, longestTranscript),
  memories: listOf(rememberInput, longestTranscript),
});

export type RememberInput = z.input<typeof rememberInput>;
export type MemoryListInput = z.input<typeof memoryListInput>;
export type BlockSettings = z.input<typeof blockSettings>;
export type ContextInput = z.input<typeof contextInput>;
export type ReviewInput = z.input<typeof reviewInput>;
export type CompareInput = z.input<typeof compareInput>;
export type TurnInput = z.input<typeof turnInput>;
export type InspectTarget = z.input<typeof inspectTarget>;
export type ConversationInput = z.input<typeof conversationInput>;
export type UnlearnedInput = z.input<typeof unlearnedInput>;
export type SaveLearnedInput = z.input<typeof saveLearnedInput>;

/** Where a memory's current text came from. */
export interface MemorySource {
  sessionId: string | null;
  messageId: string | null;
  /** The user's words. Null once their conversation has been deleted. */
  quote: string | null;
}

export interface StoredMemory extends DocumentInfo {
  content: string;
  /**
   * In a list, when the page had no room for it: `content` is only the opening, and `metadata` is empty if even that
   * did not fit. `inspect` has it whole.
   */
  abridged?: true;
  expired: boolean;
  /** The handle has a scope, and this memory is not in the one that it writes to. */
  shared: boolean;
  source: MemorySource | null;
}

export interface Remembered extends DocumentInfo {
  /**
   * `unchanged` is of the text: a repeat may still have set the key, pin, category or expiry.
   * `outdated`: the memory has a later text, which stays, and this one went to its history.
   */
  outcome: "created" | "superseded" | "unchanged" | "outdated";
  /** The text that the memory held before. */
  superseded?: string;
}

/** What a model should hear after a write to memory. */
export interface MemoryReview {
  /** Other memories that say nearly the same, or that this one may contradict. */
  similar: { id: string; key: string | null; content: string }[];
  /** Not all memories fit the budget any more. */
  overBudget: boolean;
}

export interface MemoryInspection {
  memory: StoredMemory | null;
  /** The latest version of it that the conversation's prompt has shown whole. */
  shownVersion: number | null;
}

export interface MemoryContext {
  /**
   * The `<memory>` block. Empty if the budget is too small for even its tags. Each memory is one line, in an order that
   * never depends on the query. Its line breaks are written `\n`, invisible characters are left out, and a `<` that
   * would start one of the block's tags is written `&lt;`. `shared` marks one from outside the handle's first scope.
   */
  text: string;
  tokens: number;
  /** Ids, in the block's order. A memory that is shown by its opening counts. */
  included: string[];
  omitted: number;
  /** By id, the version of each memory that is shown whole. */
  versions: Record<string, number>;
  /** The messages of other conversations that the block quotes. */
  recalled: { sessionId: string; messageId: string }[];
}

/** What to add to the prompt on one turn. */
export interface MemoryTurn {
  /** Goes after the system prompt. */
  system: string;
  /** Each goes at the end of the user's message with that index. */
  attachments: { message: number; text: string }[];
  /**
   * The index of the user's message at which `system` was made; below 0 if that is before a partial list. For Claude,
   * drop reasoning from before it.
   */
  frozenAt: number;
}

export interface Unlearned {
  /** The messages that have not been learned from, by their index. */
  messages: { index: number; digest: string }[];
  /** The memories that those messages are likeliest to repeat or to change. */
  memories: StoredMemory[];
}

export interface Memory {
  remember(input: RememberInput, origin?: Origin): Promise<Remembered>;
  /** Like `remember` for each in turn, in one commit: all or none. Running it again adds no memory. */
  rememberAll(inputs: RememberInput[], origin?: Origin): Promise<Remembered[]>;
  /** The last changed first. Expired memories are listed, and marked. */
  list(input?: MemoryListInput): Promise<Page<StoredMemory>>;
  /** The `remember` tool passes this on to the model. */
  review(id: string, input?: ReviewInput): Promise<MemoryReview>;
  /** Like `review`, for a text that need not be stored yet. */
  compare(input: CompareInput): Promise<MemoryReview>;
  /** A memory, and the version that a conversation has been shown. The tools refuse to replace any other. */
  inspect(target: InspectTarget, conversation?: ConversationInput): Promise<MemoryInspection>;
  context(input?: ContextInput): Promise<MemoryContext>;
  /**
   * What to add to a chat's prompt. It stays the same through a turn, unless something in it is purged or decided
   * further. A turn always gets its best match; further matches are rationed, so that a freeze lasts. A memory whose
   * deletion the session has proposed is left out while that waits.
   *
   * A conversation's longest branch and its four latest are kept, so going back to a branch, or a call for a title,
   * disturbs nothing. One that is past its 30 days is frozen anew, and may hear of old decisions again.
   *
   * It takes at most three reads of the storage and a commit, and neither waits nor starts again when another process
   * writes. An embedder adds its call and one more read.
   */
  turn(input: TurnInput): Promise<MemoryTurn>;
  /** The first half of `learn`: what there is to learn from. */
  unlearned(input: UnlearnedInput): Promise<Unlearned>;
  /** The second half: stores the memories and marks the messages, in one commit. `conflict` if one is marked already. */
  saveLearned(input: SaveLearnedInput): Promise<Remembered[]>;
}
