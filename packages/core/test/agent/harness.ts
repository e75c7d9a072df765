import {
  type AgentDocsOptions,
  allTools,
  createAgentDocs,
  createTools,
  inMemoryStorage,
} from "@agent-docs/core";
import * as ai7 from "ai";
import * as test7 from "ai/test";
import * as ai6 from "ai-6";
import * as test6 from "ai-6/test";
import { describe, expect, onTestFinished } from "vitest";

/** A tool's name, its input, and a call id if it matters. */
export type Call = [name: string, input: unknown, id?: string];

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

let callCount = 0;

function harness(ai: typeof ai7, { MockLanguageModelV3 }: typeof test7, version: number) {
  /** Makes each step's calls in turn, then says "Done". It streams arguments in small pieces. */
  function scripted(...steps: Call[][]) {
    const next = () => {
      const calls = (steps.shift() ?? []).map(([toolName, input, id]) => ({
        type: "tool-call" as const,
        toolCallId: id ?? `call-${++callCount}`,
        toolName,
        input: JSON.stringify(input),
      }));
      const unified = calls.length > 0 ? ("tool-calls" as const) : ("stop" as const);
      return { calls, finishReason: { unified, raw: undefined } };
    };
    return new MockLanguageModelV3({
      async doGenerate() {
        const { calls, finishReason } = next();
        const content = calls.length > 0 ? calls : [{ type: "text" as const, text: "Done" }];
        return { content, finishReason, usage, warnings: [] };
      },
      async doStream() {
        const { calls, finishReason } = next();
        const text = [
          { type: "text-start" as const, id: "t" },
          { type: "text-delta" as const, id: "t", delta: "Done" },
          { type: "text-end" as const, id: "t" },
        ];
        const parts = calls.flatMap((call) => [
          { type: "tool-input-start" as const, id: call.toolCallId, toolName: call.toolName },
          ...(call.input.match(/[\s\S]{1,5}/g) ?? []).map((delta) => ({
            type: "tool-input-delta" as const,
            id: call.toolCallId,
            delta,
          })),
          { type: "tool-input-end" as const, id: call.toolCallId },
          call,
        ]);
        const chunks = [
          ...(calls.length > 0 ? parts : text),
          { type: "finish" as const, finishReason, usage },
        ];
        return {
          stream: ai.simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }),
        };
      },
    });
  }

  /** The tool results in a model's last prompt, as it reads them. */
  function heard(model: ReturnType<typeof scripted>) {
    const prompt = [...model.doGenerateCalls, ...model.doStreamCalls].at(-1)?.prompt ?? [];
    return prompt
      .flatMap((message) => (message.role === "tool" ? message.content : []))
      .filter((part) => part.type === "tool-result")
      .map(({ output }) => {
        if (output.type === "execution-denied") return output.reason ?? "";
        return typeof output.value === "string" ? output.value : JSON.stringify(output.value);
      });
  }

  /** One turn through `generateText`, or `streamText`. */
  async function turn(tools, steps: Call[][], { stream = false, ...settings } = {}) {
    const model = scripted(...steps);
    const { messages = [{ role: "user", content: "Go" }] } = settings as { messages?: ai7.ModelMessage[] };
    const options = { model, tools, stopWhen: ai.stepCountIs(20), ...settings, messages };
    const result = stream ? ai.streamText(options) : await ai.generateText(options);
    const done = await result.steps;
    const added = await (version === 7 ? result.responseMessages : (await result.response).messages);
    const outputs = done.flatMap(({ toolCalls, toolResults }) =>
      toolCalls.flatMap(
        ({ toolCallId }) => toolResults.find((one) => one.toolCallId === toolCallId)?.output ?? [],
      ),
    );
    for (const output of outputs) expect(output).toStrictEqual(JSON.parse(JSON.stringify(output)));
    return { outputs, heard: heard(model), history: [...messages, ...added] as ai7.ModelMessage[] };
  }

  /** A workspace that holds the document "plan", and a set of all the tools over it. */
  async function setUp(content = plan, options = {}, settings: Partial<AgentDocsOptions> = {}) {
    const docs = createAgentDocs({ storage: inMemoryStorage(), ...settings });
    onTestFinished(() => docs.close());
    const workspace = docs.workspace("ada");
    await workspace.documents.create({ id: "plan", title: "Plan", content });
    const tools = createTools(workspace, { include: allTools, ...options });
    return {
      docs,
      workspace,
      tools,
      refs: (await workspace.documents.nodes("plan")).map((node) => node.ref),
      body: async (id = "plan") => (await workspace.documents.get(id)).content,
      call: async (name: string, input: unknown) => (await turn(tools, [[[name, input]]])).outputs[0],
      read: async (name: string, input: unknown) => (await turn(tools, [[[name, input]]])).heard[0],
    };
  }

  return { ai, version, scripted, heard, turn, setUp };
}

export const plan = "# Plan\n\nMeet at 2\n\nRoom 4\n\n- salt\n- flour\n\nThe end\n";

export const latest = harness(ai7, test7, 7);

/** Runs the tests on both major versions of the AI SDK. */
export function onEachSdk(tests: (sdk: typeof latest) => void) {
  describe("ai 7", () => tests(latest));
  describe("ai 6", () => tests(harness(ai6 as never, test6 as never, 6)));
}
