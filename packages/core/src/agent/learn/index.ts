// Learning turns what a user said into memories. The model only suggests, and code decides:
// - utterances.ts takes the user's own words out of the messages. `memory.unlearned` says which are new.
// - prompt.ts asks the model, once, with the nearest memories.
// - suggestions.ts checks each suggestion against those words (grounding.ts), and drops secrets.
// - apply.ts stores what passed, or proposes it where an agent's write needs consent.
import type { LanguageModel } from "ai";
import { AgentDocsError } from "../../api/errors.ts";
import type { StoredMemory } from "../../api/memory.ts";
import { checkOptionNames } from "../../api/option-names.ts";
import { timeZone } from "../../api/search.ts";
import { parseInput, text } from "../../api/values.ts";
import { checkWorkspace, parseSessionId } from "../options.ts";
import { applyJudgements, type Learned, type LearningWorkspace, planWrites } from "./apply.ts";
import { writeLearnerPrompt } from "./prompt.ts";
import { judgeAnswer } from "./suggestions.ts";
import { type LearnMessage, readUtterances, type Utterance } from "./utterances.ts";

export type { Learned } from "./apply.ts";
export type { LearnMessage } from "./utterances.ts";

export interface LearnOptions {
  model: LanguageModel;
  /** The conversation, which each memory keeps as its source. */
  sessionId?: string;
  /** Added to the learner's prompt: what else to keep, or to leave out. */
  instructions?: string;
  /** The user's, for words such as "tomorrow"; UTC by default. */
  timeZone?: string;
  /** As for the tools: `false` lets every write through, and `true` none. */
  needsApproval?: boolean;
  abortSignal?: AbortSignal;
}

/** How many of the user's messages one call of the model covers. */
export const messagesPerCall = 10;
const timeoutMs = 120_000;
const mostTries = 3;

/** The options that the middleware passes on. */
export function checkLearnerOptions({ instructions, needsApproval }: Partial<LearnOptions>): void {
  parseInput(text.optional(), instructions, "instructions");
  if (typeof (needsApproval ?? false) !== "boolean")
    throw new AgentDocsError("invalid_input", "needsApproval must be true or false for learning.");
}

async function askLearner(
  utterances: readonly Utterance[],
  memories: readonly StoredMemory[],
  options: LearnOptions,
): Promise<{ text: string; shown: Map<string, StoredMemory> }> {
  const { model, abortSignal } = options;
  const { system, prompt, shown } = writeLearnerPrompt(utterances, memories, options);
  const { generateText } = await import("ai");
  const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(abortSignal ? [abortSignal] : [])]);
  const { text } = await generateText({ model, system, prompt, maxRetries: 0, abortSignal: signal });
  return { text, shown };
}

/**
 * The turn before may be learned from while the model answers. Its answer still serves for the messages that are left.
 * But if a fact's key is held by a text that the model was not shown, it is asked again with that text.
 */
async function learnFrom(
  workspace: LearningWorkspace,
  batch: readonly Utterance[],
  options: LearnOptions,
  learned: Learned,
): Promise<void> {
  const { sessionId, timeZone } = options;
  const holders = new Map<string, StoredMemory>();
  let answer: Awaited<ReturnType<typeof askLearner>> | undefined;
  for (let tries = 1; tries <= mostTries; tries++) {
    const { messages, memories } = await workspace.memory.unlearned({
      sessionId,
      messages: batch.map(({ text }) => text),
    });
    if (messages.length === 0) return;
    const utterances = messages.flatMap(({ index }) => batch[index] ?? []);
    const nearest = [...holders.values(), ...memories.filter(({ id }) => !holders.has(id))];
    answer ??= await askLearner(utterances, nearest, options);
    const judgements = judgeAnswer(answer.text, { utterances, shown: answer.shown, sessionId, timeZone });
    if (judgements === "malformed") return void learned.skipped.push({ reason: "malformed" });

    const writes = await planWrites(workspace, judgements);
    const news = writes
      .flatMap(({ unseen }) => unseen ?? [])
      .filter(({ id, version }) => holders.get(id)?.version !== version);
    if (news.length > 0 && tries < mostTries) {
      for (const memory of news) holders.set(memory.id, memory);
      answer = undefined;
      continue;
    }
    const digests = messages.map(({ digest }) => digest);
    if ((await applyJudgements(workspace, { judgements, writes, digests }, options, learned)) === "stored")
      return;
  }
}

/**
 * Stores the lasting facts in the user's messages. A message is learned from once, so a second run changes nothing,
 * unless the model's answer was malformed. Give an old message its `at`, from which "last week" is counted.
 *
 * The model answers with JSON, as a mock of it must:
 * `{"remember":[{"quote":"moved to Porto","content":"Lives in Porto","key":"home_city"}],"forget":[]}`.
 */
export async function learn(
  workspace: LearningWorkspace,
  messages: readonly LearnMessage[],
  options: LearnOptions,
): Promise<Learned> {
  checkWorkspace(workspace);
  checkOptionNames(
    options,
    ["model", "sessionId", "instructions", "timeZone", "needsApproval", "abortSignal"],
    "learn",
  );
  if (!options?.model) throw new AgentDocsError("invalid_input", "learn needs a model. Pass { model }.");
  checkLearnerOptions(options);
  parseInput(timeZone.optional(), options.timeZone, "timeZone");
  const settings = { ...options, sessionId: parseSessionId(options) };
  const utterances = readUtterances(messages);
  const learned: Learned = { created: [], superseded: [], forgotten: [], pending: [], skipped: [] };
  for (let first = 0; first < utterances.length; first += messagesPerCall)
    await learnFrom(workspace, utterances.slice(first, first + messagesPerCall), settings, learned);
  return learned;
}
