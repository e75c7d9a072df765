// Stand-ins for five providers' servers, behind their real packages. Each answers with a scripted reply, and `check`
// asserts the rules that the provider documents for a request. Nothing leaves the process.
import { createHash } from "node:crypto";
import * as bedrock7 from "@ai-sdk/amazon-bedrock";
import * as anthropic7 from "@ai-sdk/anthropic";
import * as google7 from "@ai-sdk/google";
import * as openai7 from "@ai-sdk/openai";
import * as compatible7 from "@ai-sdk/openai-compatible";
import * as anthropic6 from "anthropic-6";
import * as bedrock6 from "bedrock-6";
import * as google6 from "google-6";
import * as openai6 from "openai-6";
import * as compatible6 from "openai-compatible-6";
import { expect } from "vitest";

/** A body without its cache marks, which move along and are no part of what is cached. */
function unmarked(value) {
  return JSON.parse(JSON.stringify(value ?? null), (key, item) =>
    key === "cache_control" ? undefined : Array.isArray(item) ? item.filter((one) => !one?.cachePoint) : item,
  );
}

export const countMarks = (body) => JSON.stringify(body).match(/"cache_control"|"cachePoint"/g)?.length ?? 0;

/** Claude binds thinking to the system prompt, the tools and the messages before it. */
export function sign({ system, tools, toolConfig }, messages) {
  return createHash("sha1")
    .update(JSON.stringify(unmarked([system, tools, toolConfig, messages])))
    .digest("hex");
}

/** `read` gives a block's signature, call id and result id. */
function checkClaude(body, read) {
  expect(countMarks(body)).toBeLessThanOrEqual(4);
  const calls = body.messages.flatMap(({ content }) => content.flatMap((block) => read(block).call ?? []));
  expect(new Set(calls).size).toBe(calls.length);
  for (const [index, { role, content }] of body.messages.entries()) {
    expect(role).toBe(index % 2 ? "assistant" : "user");
    expect(content).not.toEqual([]);
    for (const block of content) {
      expect(block.text).not.toBe("");
      if (read(block).signature)
        expect(read(block).signature).toBe(sign(body, body.messages.slice(0, index)));
    }
    const asked = body.messages[index - 1]?.content.flatMap((block) => read(block).call ?? []) ?? [];
    expect(
      content
        .slice(0, asked.length)
        .map((block) => read(block).result)
        .sort(),
    ).toEqual(asked.sort());
  }
}

const settings = (fetch) => ({ apiKey: "none", fetch });

export const apis = {
  Anthropic: {
    model: (version, fetch, id = "claude-sonnet-4-5") =>
      (version === 6 ? anthropic6 : anthropic7).createAnthropic(settings(fetch))(id),
    providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens: 2000 } } },
    items: (body) => [body.tools, body.system, ...body.messages],
    reply: (body, { text, calls }) => ({
      type: "message",
      content: [
        { type: "thinking", thinking: "Hm.", signature: sign(body, body.messages) },
        { type: "text", text },
        ...calls.map(({ id, name, input }) => ({ type: "tool_use", id, name, input })),
      ],
      stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
    check: (body) =>
      checkClaude(body, (block) => ({
        signature: block.signature,
        call: block.id,
        result: block.tool_use_id,
      })),
  },

  Bedrock: {
    model: (version, fetch, id = "us.anthropic.claude-sonnet-4-5-20250929-v1:0") =>
      (version === 6 ? bedrock6 : bedrock7).createAmazonBedrock({ ...settings(fetch), region: "us-east-1" })(
        id,
      ),
    providerOptions: { bedrock: { reasoningConfig: { type: "enabled", budgetTokens: 2000 } } },
    items: (body) => [body.toolConfig, body.system, ...body.messages],
    reply: (body, { text, calls }) => ({
      output: {
        message: {
          role: "assistant",
          content: [
            { reasoningContent: { reasoningText: { text: "Hm.", signature: sign(body, body.messages) } } },
            { text },
            ...calls.map(({ id, name, input }) => ({ toolUse: { toolUseId: id, name, input } })),
          ],
        },
      },
      stopReason: calls.length > 0 ? "tool_use" : "end_turn",
      usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
    }),
    check: (body) =>
      checkClaude(body, ({ reasoningContent, toolUse, toolResult }) => ({
        signature: reasoningContent?.reasoningText.signature,
        call: toolUse?.toolUseId,
        result: toolResult?.toolUseId,
      })),
  },

  OpenAI: {
    model: (version, fetch) => (version === 6 ? openai6 : openai7).createOpenAI(settings(fetch))("gpt-5"),
    hostedTools: (version) => ({ web_search: (version === 6 ? openai6 : openai7).openai.tools.webSearch() }),
    items: (body) => [body.tools, ...body.input],
    reply: (_body, { text, calls, serial }) => ({
      id: `resp_${serial}`,
      created_at: 1,
      model: "gpt-5",
      output: [
        { type: "reasoning", id: `rs_${serial}`, summary: [{ type: "summary_text", text: "Hm." }] },
        ...(serial % 5 === 1
          ? [
              {
                type: "web_search_call",
                id: `ws_${serial}`,
                status: "completed",
                action: { type: "search", query: "q" },
              },
            ]
          : []),
        {
          type: "message",
          role: "assistant",
          id: `msg_${serial}`,
          content: [{ type: "output_text", text, annotations: [] }],
        },
        ...calls.map(({ id, name, input }) => ({
          type: "function_call",
          id: `fc_${id}`,
          call_id: id,
          name,
          arguments: JSON.stringify(input),
          status: "completed",
        })),
      ],
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
    check({ input, tools = [] }) {
      const ids = input.flatMap(({ id }) => id ?? []);
      expect(new Set(ids).size).toBe(ids.length);
      // A stored item is refused without the reasoning item that led to it.
      for (const id of ids.filter((one) => /^(ws|msg)_/.test(one)))
        expect(ids).toContain(id.replace(/^\w+_/, "rs_"));
      for (const { type, strict } of tools) if (type === "function") expect(strict).toBe(false);
      const results = input.filter(({ type }) => type === "function_call_output").map((item) => item.call_id);
      expect(new Set(results).size).toBe(results.length);
      for (const { type, call_id } of input) if (type === "function_call") expect(results).toContain(call_id);
    },
  },

  Google: {
    model: (version, fetch) =>
      (version === 6 ? google6.createGoogleGenerativeAI : google7.createGoogle)(settings(fetch))(
        "gemini-3-pro-preview",
      ),
    items: (body) => [body.tools, body.systemInstruction, ...body.contents],
    reply: (_body, { text, calls, serial }) => ({
      candidates: [
        {
          content: {
            role: "model",
            parts: [
              { text: "Hm.", thought: true },
              { text },
              ...calls.map(({ name, input }, index) => ({
                functionCall: { name, args: input },
                ...(index === 0 && { thoughtSignature: `signed-${serial}` }),
              })),
            ],
          },
          finishReason: "STOP",
        },
      ],
    }),
    check({ contents }) {
      for (const [index, { parts }] of contents.entries()) {
        expect(parts).not.toEqual([]);
        const calls = parts.filter((part) => part.functionCall);
        if (calls.length === 0) continue;
        // A step's first call carries its signature, and the results follow at once, in the calls' order.
        expect(calls[0].thoughtSignature).toMatch(/^signed-/);
        const results = contents[index + 1].parts.flatMap((part) => part.functionResponse?.name ?? []);
        expect(results).toEqual(calls.map((part) => part.functionCall.name));
      }
    },
  },

  "OpenAI-compatible": {
    model: (version, fetch) =>
      (version === 6 ? compatible6 : compatible7).createOpenAICompatible({
        ...settings(fetch),
        name: "local",
        baseURL: "http://model.invalid/v1",
      })("qwen3"),
    items: (body) => [body.tools, ...body.messages],
    reply: (_body, { text, calls }) => ({
      choices: [
        {
          message: {
            role: "assistant",
            content: text,
            reasoning_content: "Hm.",
            tool_calls: calls.map(({ id, name, input }) => ({
              id,
              type: "function",
              function: { name, arguments: JSON.stringify(input) },
            })),
          },
          finish_reason: calls.length > 0 ? "tool_calls" : "stop",
        },
      ],
    }),
    check({ messages }) {
      expect(messages.findLastIndex(({ role }) => role === "system")).toBeLessThanOrEqual(0);
      for (const [index, { role, content, tool_calls = [], reasoning_content }] of messages.entries()) {
        if (role === "user") expect(content).toBeTypeOf("string");
        if (tool_calls.length > 0) expect(reasoning_content).toBe("Hm.");
        const following = messages.slice(index + 1, index + 1 + tool_calls.length);
        expect(following.map((message) => message.tool_call_id)).toEqual(tool_calls.map(({ id }) => id));
      }
    },
  },
};

/** A model of the provider's real package. `steps` holds the tool calls of its next replies, as [name, input] lists. */
export function serve(api, version = 7, modelId = undefined) {
  const bodies = [];
  const steps = [];
  const fetch = async (_url, request) => {
    const body = JSON.parse(request.body);
    const serial = bodies.push(body);
    const calls = (steps.shift() ?? []).map(([name, input], index) => ({
      id: `call_${serial}_${index}`,
      name,
      input,
    }));
    return Response.json(api.reply(body, { text: `Reply ${serial}.`, calls, serial }));
  };
  /** The indexes of the requests that do not start with the one before. */
  const breaks = () => {
    const texts = bodies.map((body) => JSON.stringify(unmarked(api.items(body))));
    return texts.flatMap((text, index) =>
      index > 0 && !text.startsWith(texts[index - 1].slice(0, -1)) ? index : [],
    );
  };
  return { model: api.model(version, fetch, modelId), bodies, steps, breaks };
}
