// Each call of a model passes three stages:
// - Before it, `memory.turn` gives the text to add, and prompt.ts writes it as the provider wants it (providers.ts).
// - While it answers, its reasoning is stamped (reasoning.ts) and its text is gathered (answer.ts).
// - After it, the messages are recorded and learned from (after-answer.ts).
import type { LanguageModelMiddleware } from "ai";
import type { MemoryTurn, TurnInput } from "../../api/memory.ts";
import { untilAborted } from "../../common/until-aborted.ts";
import { checkWorkspace } from "../options.ts";
import { AfterAnswer } from "./after-answer.ts";
import { type Answer, AnswerReader, watchStream } from "./answer.ts";
import { type MemoryMiddlewareOptions, type MiddlewareWorkspace, parseOptions } from "./options.ts";
import { describeCall, readPrompt, writeMemory } from "./prompt.ts";
import { findFamily, fitToFamily, readHoldings } from "./providers.ts";
import { dropStaleReasoning, makeStamps, stampReasoning } from "./reasoning.ts";
import { tidyToolCalls } from "./tool-calls.ts";
import type { Call, Prompt, StreamPart } from "./types.ts";

export type { MemoryMiddlewareOptions } from "./options.ts";

/** What the first stage leaves for the others. */
interface Prepared {
  stamp<Part extends { type: string }>(part: Part): Part;
  finish(answer: Answer): Promise<void>;
}

/** Puts the user's memory in every prompt. What it must know is stored, so any server may take any step of a chat. */
export function memoryMiddleware(
  workspace: MiddlewareWorkspace,
  given: MemoryMiddlewareOptions = {},
): LanguageModelMiddleware {
  checkWorkspace(workspace);
  const options = parseOptions(workspace, given);
  const { record: _record, learn: _learn, waitUntil: _waitUntil, onError, ...settings } = options;
  const hasSession = settings.sessionId !== undefined;
  const afterAnswer = new AfterAnswer(workspace, options);
  const prepared = new WeakMap<Call, Prepared>();
  /** The AI SDK retries a call with the very same prompt. Where the provider keeps the history, that looks like a new turn. */
  const tried = new WeakMap<Prompt, MemoryTurn>();

  async function readTurn(input: TurnInput, signal: AbortSignal | undefined): Promise<MemoryTurn> {
    signal?.throwIfAborted();
    try {
      return await untilAborted(workspace.memory.turn(input), signal);
    } catch (error) {
      if (!onError || signal?.aborted) throw error;
      await onError(error);
      return { system: "", attachments: [], frozenAt: input.messages.length - 1 };
    }
  }

  async function reportFailure<Result>(answering: PromiseLike<Result>, call: Call): Promise<Result> {
    try {
      return await answering;
    } catch (error) {
      void prepared.get(call)?.finish({ texts: [], end: "cut" });
      throw error;
    }
  }

  return {
    specificationVersion: "v3",

    async transformParams({ params, model }) {
      const call = { ...params, prompt: tidyToolCalls(params.prompt) };
      const family = findFamily(model);
      const holdings = readHoldings(call, model);
      const asked = readPrompt(call.prompt);
      const { history: partial, after, mayBeKept } = holdings;
      const turn =
        tried.get(params.prompt) ??
        (await readTurn(
          { ...settings, ...asked, call: describeCall(call), partial, after, mayBeKept },
          call.abortSignal,
        ));
      if (partial) tried.set(params.prompt, turn);
      const stamps = family.reasoning === "bound" && !partial && makeStamps(turn, asked.messages.length);
      const prompt = stamps ? dropStaleReasoning(call.prompt, stamps, turn.frozenAt) : call.prompt;
      const sent = fitToFamily(
        writeMemory({ ...call, prompt }, turn, family, holdings, hasSession),
        family,
        hasSession,
      );
      prepared.set(sent, {
        stamp: (part) => (stamps ? stampReasoning(part, stamps.at(-1) ?? "") : part),
        finish: (answer) => afterAnswer.run({ call, model, partial, answer }),
      });
      return sent;
    },

    async wrapGenerate({ doGenerate, params }) {
      const result = await reportFailure(doGenerate(), params);
      const call = prepared.get(params);
      if (!call) return result;
      const answer = new AnswerReader();
      for (const part of result.content) answer.read(part as StreamPart);
      await call.finish(answer.finish(true));
      return { ...result, content: result.content.map(call.stamp) };
    },

    async wrapStream({ doStream, params }) {
      const result = await reportFailure(doStream(), params);
      const call = prepared.get(params);
      return call
        ? { ...result, stream: watchStream(result.stream, params.abortSignal, call.stamp, call.finish) }
        : result;
    },
  };
}
