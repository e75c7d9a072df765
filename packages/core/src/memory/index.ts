// A memory is a short document. It takes three steps from a write to a prompt:
// - remember/ finds the memory that a text repeats or a key names, and writes the new one or its next version.
// - select/ reads the candidates (the memories that matter whatever is asked, those that match the user's message, and
//   excerpts of other conversations) and packs them into a budget of tokens.
// - render/ writes them as the block, the text that a model reads.
// turn/ carries the block through a conversation: it is frozen once, and what comes later is attached to the user's
// messages, so that each prompt starts with the one before.
import {
  compareInput,
  contextInput,
  conversationInput,
  inspectTarget,
  type Memory,
  memoryListInput,
  rememberInput,
  rememberInputs,
  reviewInput,
  saveLearnedInput,
  turnInput,
  unlearnedInput,
} from "../api/memory.ts";
import { origin, parseInput } from "../api/values.ts";
import { parseId } from "../documents/rows.ts";
import type { Handle } from "../kernel/handle.ts";
import { parsePaging } from "../kernel/paging.ts";
import { memoryContext } from "./context.ts";
import { inspectMemory } from "./inspect.ts";
import { findUnlearned, saveLearned } from "./learning.ts";
import { listMemories } from "./list.ts";
import { rememberAllIn, rememberIn } from "./remember/remember.ts";
import { compareMemory, reviewMemory } from "./review.ts";
import type { ProposalOutcomes } from "./turn/outcomes.ts";
import { memoryTurn } from "./turn/turn.ts";

export { eraseMemoryScope, forgetMemories } from "./erase.ts";
export { rememberedFields } from "./remember/plan.ts";
export { dropErasedQuotes } from "./remember/quotes.ts";
export { findRewritten, rememberIn } from "./remember/remember.ts";
export { muteSources } from "./sources.ts";
export type { OutcomeLine, ProposalOutcomes } from "./turn/outcomes.ts";

export function createMemory(handle: Handle, proposals: ProposalOutcomes): Memory {
  return {
    async remember(input, author = {}) {
      const memory = parseInput(rememberInput, input, "input");
      const by = parseInput(origin, author, "origin");
      return handle.write((transaction) => rememberIn(handle, transaction, memory, by));
    },
    async rememberAll(inputs, author = {}) {
      const memories = parseInput(rememberInputs, inputs, "inputs");
      const by = parseInput(origin, author, "origin");
      return handle.write((transaction) => rememberAllIn(handle, transaction, memories, by));
    },
    async list(input = {}) {
      const filter = parseInput(memoryListInput, input, "input");
      const paging = parsePaging(handle.limits, filter);
      return handle.read((snapshot) => listMemories(handle, snapshot, filter, paging));
    },
    review: async (id, input = {}) =>
      reviewMemory(handle, parseId(id), parseInput(reviewInput, input, "input")),
    compare: async (input) => compareMemory(handle, parseInput(compareInput, input, "input")),
    inspect: async (target, conversation = {}) =>
      inspectMemory(
        handle,
        parseInput(inspectTarget, target, "target"),
        parseInput(conversationInput, conversation, "conversation"),
      ),
    context: async (input = {}) => memoryContext(handle, parseInput(contextInput, input, "input")),
    turn: async (input) => memoryTurn(handle, proposals, parseInput(turnInput, input, "input")),
    unlearned: async (input) => findUnlearned(handle, parseInput(unlearnedInput, input, "input")),
    async saveLearned(input) {
      const learned = parseInput(saveLearnedInput, input, "input");
      return handle.write((transaction) => saveLearned(handle, transaction, learned));
    },
  };
}
