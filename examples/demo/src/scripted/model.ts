import { generateId, simulateReadableStream } from "ai";
import { type Call, type Model, readConversation } from "./conversation.ts";
import { answerLearner } from "./learner.ts";
import { respond } from "./respond.ts";

type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
type Part = Extract<Generated["content"][number], { type: "text" | "tool-call" }>;
type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Item> ? Item : never;

function partFor(call: Call): Part {
  const next = answerLearner(call) ?? respond(readConversation(call));
  if (typeof next === "string") return { type: "text", text: next };
  return {
    type: "tool-call",
    toolCallId: generateId(),
    toolName: next.toolName,
    input: JSON.stringify(next.input),
  };
}

function ending({ type }: Part): Pick<Generated, "finishReason" | "usage"> {
  return {
    finishReason: { unified: type === "text" ? "stop" : "tool-calls", raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
  };
}

function streamed(part: Part): StreamPart[] {
  const pieces = (text: string): string[] => text.match(/.{1,12}/gsu) ?? [];
  if (part.type === "text") {
    const id = generateId();
    const deltas = pieces(part.text).map((delta): StreamPart => ({ type: "text-delta", id, delta }));
    return [{ type: "text-start", id }, ...deltas, { type: "text-end", id }];
  }
  const { toolCallId: id, toolName, input } = part;
  const deltas = pieces(input).map((delta): StreamPart => ({ type: "tool-input-delta", id, delta }));
  return [{ type: "tool-input-start", id, toolName }, ...deltas, { type: "tool-input-end", id }, part];
}

/**
 * A stand-in for a language model, so that the examples run with no key. It matches a few English and Chinese
 * requests, calls the real tools and acts on their results. `delay` is the milliseconds between streamed pieces.
 */
export function scriptedModel({ delay = 0 }: { delay?: number } = {}): Model {
  return {
    specificationVersion: "v3",
    provider: "scripted",
    modelId: "scripted",
    supportedUrls: {},
    async doGenerate(call) {
      const part = partFor(call);
      return { content: [part], ...ending(part), warnings: [] };
    },
    async doStream(call) {
      const part = partFor(call);
      const chunks: StreamPart[] = [
        { type: "stream-start", warnings: [] },
        ...streamed(part),
        { type: "finish", ...ending(part) },
      ];
      return {
        stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: delay || null }),
      };
    },
  };
}
