// Learning turns what a user said into memories. The model only suggests, and code decides:
// - utterances.ts takes the user's own words out of the messages. `memory.unlearned` says which are new.
// - prompt.ts asks the model, once, with the nearest memories.
// - suggestions.ts checks each suggestion against those words (grounding.ts), and drops secrets.
// - apply.ts stores what passed, or proposes it where an agent's write needs consent.
import type { LanguageModel } from "ai";
import { AgentDocsError } from "../../api/errors.ts";
import type { StoredMemory } from "../../api/memory.ts";
import { timeZone } from "../../api/search.ts";
import { checkOptionNames, parseInput, text } from "../../api/values.ts";
import { checkWorkspace, sessionOf } from "../options.ts";
import { applyVerdicts, type Learned, type LearningWorkspace } from "./apply.ts";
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

async function learnFrom(
  workspace: LearningWorkspace,
  batch: readonly Utterance[],
  options: LearnOptions,
  learned: Learned,
): Promise<void> {
  const { model, sessionId, timeZone, abortSignal } = options;
  const readUnlearned = async (): Promise<{
    utterances: Utterance[];
    digests: string[];
    memories: StoredMemory[];
  }> => {
    const { messages, memories } = await workspace.memory.unlearned({
      sessionId,
      messages: batch.map(({ text }) => text),
    });
    return {
      utterances: messages.flatMap(({ index }) => batch[index] ?? []),
      digests: messages.map(({ digest }) => digest),
      memories,
    };
  };
  let { utterances, digests, memories } = await readUnlearned();
  if (utterances.length === 0) return;
  const { system, prompt, shown } = writeLearnerPrompt(utterances, memories, options);
  const { generateText } = await import("ai");
  const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(abortSignal ? [abortSignal] : [])]);
  const answer = await generateText({ model, system, prompt, maxRetries: 0, abortSignal: signal });

  // The turn before may be learned from while the model answers. Its answer still serves for the messages that are left.
  for (let tries = 0; tries < mostTries && utterances.length > 0; tries++) {
    const verdicts = judgeAnswer(answer.text, { utterances, shown, sessionId, timeZone });
    if (verdicts === "malformed") return void learned.skipped.push({ reason: "malformed" });
    if ((await applyVerdicts(workspace, verdicts, digests, options, learned)) === "stored") return;
    ({ utterances, digests } = await readUnlearned());
  }
}

/** Stores the lasting facts in the user's messages. A message is learned from once, so a second run changes nothing. */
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
  const settings = { ...options, sessionId: sessionOf(options) };
  const utterances = readUtterances(messages);
  const learned: Learned = { created: [], superseded: [], forgotten: [], pending: [], skipped: [] };
  for (let first = 0; first < utterances.length; first += messagesPerCall)
    await learnFrom(workspace, utterances.slice(first, first + messagesPerCall), settings, learned);
  return learned;
}
