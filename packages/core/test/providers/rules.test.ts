import { createAgentDocs, inMemoryStorage, memoryMiddleware } from "@agent-docs/core";
import { generateText, jsonSchema, stepCountIs, streamText, wrapLanguageModel } from "ai";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it } from "vitest";
import { occurrences, open, rememberFillers } from "../memory/support.ts";
import { apis, countMarks, serve, sign } from "./apis.ts";

function chatOn(api, { options = { sessionId: "s" }, modelId, opened = open() } = {}) {
  const served = serve(api, 7, modelId);
  const model = wrapLanguageModel({
    model: served.model,
    middleware: memoryMiddleware(opened.workspace, options),
  });
  /** Gives the messages with the turn added. */
  async function say(history, content, settings = {}) {
    const messages = [...history, { role: "user", content }];
    const result = await generateText({
      model,
      system: "Be brief.",
      messages,
      stopWhen: stepCountIs(5),
      ...settings,
    });
    return [...messages, ...result.responseMessages];
  }
  return { ...opened, ...served, model, say, last: () => JSON.stringify(served.bodies.at(-1)) };
}

const tool = (execute) => ({ inputSchema: jsonSchema({ type: "object", properties: {} }), execute });
const mark = { anthropic: { cacheControl: { type: "ephemeral", ttl: "1h" } } };

describe("caching", () => {
  it.each([
    ["Anthropic", undefined, 2],
    ["Bedrock", undefined, 2],
    ["Bedrock", "us.amazon.nova-pro-v1:0", 2],
    ["Bedrock", "anthropic.claude-3-haiku-20240307-v1:0", 0],
    ["Bedrock", "meta.llama3-70b-instruct-v1:0", 0],
  ])("on %s %s sets %i marks, and none without a session", async (name, modelId, marks) => {
    for (const options of [{ sessionId: "s" }, {}]) {
      const { say, bodies } = chatOn(apis[name], { options, modelId });
      await say([], "Hi");
      expect(countMarks(bodies[0])).toBe(options.sessionId ? marks : 0);
    }
  });

  it("is left to a host that has set its own mark, which stays on its own system message", async () => {
    const { say, bodies } = chatOn(apis.Anthropic);
    await say([], "Hi", { system: { role: "system", content: "Be brief.", providerOptions: mark } });
    expect(bodies[0].system).toEqual([
      { type: "text", text: "Be brief.", cache_control: mark.anthropic.cacheControl },
      { type: "text", text: expect.stringMatching(/^<memory>/) },
    ]);
    await say([], [{ type: "text", text: "Hi", providerOptions: mark }]);
    await say([], "Hi", { tools: { look: { ...tool(() => 1), providerOptions: mark } } });
    await say([], "Hi", { providerOptions: mark });
    expect(bodies.map(countMarks)).toEqual([1, 1, 1, 1]);
  });

  it("breaks on at most 20 of 500 turns among 2,000 memories, and each turn's best match is shown", async () => {
    const { memory } = open();
    const facts = Array.from(
      { length: 2000 },
      (_, index) => `Crate ${index} was shipped to the depot by the river`,
    );
    await memory.rememberAll(
      facts.map((content, index) => ({ content, at: new Date(index * 864e5).toISOString() })),
    );
    const messages = [];
    const freezes = new Set();
    for (let turn = 0; turn < 500; turn++) {
      const crate = (turn * 37) % 2000;
      messages.push(`Was crate ${crate} shipped?`);
      const { system, attachments, frozenAt } = await memory.turn({ sessionId: "s", messages });
      expect(system + JSON.stringify(attachments)).toContain(facts[crate]);
      freezes.add(frozenAt);
    }
    expect(freezes.size - 1).toBeLessThanOrEqual(20);
  }, 60_000);
});

describe("bound reasoning", () => {
  const checkAll = ({ bodies }) => bodies.map(apis.Anthropic.check);
  const thoughts = (chat) => occurrences(chat.last(), '"thinking":"Hm."');

  it("outlives calls for a title and from inside a tool", async () => {
    const chat = chatOn(apis.Anthropic, { options: { sessionId: "s", record: true } });
    const { say, model, memory, steps, workspace } = chat;
    const look = tool(async () => {
      await memory.remember({ content: "Likes tea" });
      for (let page = 0; page < 8; page++) await generateText({ model, prompt: `Sum up page ${page}` });
      return "Seen.";
    });
    steps.push([["look", {}]]);
    const first = await say([], "One", { tools: { look } });
    await generateText({ model, system: "Give a title.", prompt: "One" });
    await say(first, "Two", { tools: { look } });
    checkAll(chat);
    expect([thoughts(chat), chat.last().includes("Likes tea")]).toEqual([2, true]);
    const { messages } = await workspace.conversations.get("s");
    expect(messages.map(({ text }) => text)).toEqual(["One", "Reply 1.\n\nReply 10.", "Two", "Reply 12."]);
  });

  it("goes when a shown memory is purged within the turn", async () => {
    const chat = chatOn(apis.Anthropic);
    const { id } = await chat.memory.remember({ content: "A secret" });
    const tools = { purge: tool(() => chat.documents.purge(id)) };
    chat.steps.push([["purge", {}]]);
    await chat.say(await chat.say([], "One", { tools }), "Two", { tools });
    checkAll(chat);
    expect([thoughts(chat), chat.last().includes("A secret")]).toEqual([1, false]);
  });

  it("stays when the user goes back to an earlier branch, and goes for an answer that was regenerated under other memory", async () => {
    const chat = chatOn(apis.Anthropic);
    const { say, memory } = chat;
    const trunk = await say([], "One");
    await memory.remember({ content: "Likes tea" });
    const left = await say(trunk, "Left");
    await memory.remember({ content: "Likes jazz" });
    await say(trunk, "Right");
    await say(left, "On");
    expect([thoughts(chat), chat.last().includes("Likes jazz")]).toEqual([2, true]);
    await say(trunk, "Left");
    await say(left, "Further");
    expect(thoughts(chat)).toBe(1);
    checkAll(chat);
  });

  it("is stamped in a stream too", async () => {
    const { workspace } = open();
    const bodies = [];
    const fetch = async (_url, { body }) => {
      const request = JSON.parse(body);
      bodies.push(request);
      const events = [
        { type: "message_start", message: { usage: { input_tokens: 1 } } },
        { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
        { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Hm." } },
        {
          type: "content_block_delta",
          index: 0,
          delta: { type: "signature_delta", signature: sign(request, request.messages) },
        },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
        { type: "message_stop" },
      ];
      return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
    };
    // With no session each turn has a new block, so only a stamp can say that the reasoning still holds.
    const model = wrapLanguageModel({
      model: apis.Anthropic.model(7, fetch),
      middleware: memoryMiddleware(workspace),
    });
    const messages = [{ role: "user", content: "One" }];
    messages.push(...(await streamText({ model, messages }).responseMessages), {
      role: "user",
      content: "Two",
    });
    await streamText({ model, messages }).consumeStream();
    expect(JSON.stringify(bodies[1])).toContain("Hm.");
    bodies.map(apis.Anthropic.check);
  });
});

describe("a history that the provider keeps", () => {
  async function tenTurns(options) {
    const chat = chatOn(apis.OpenAI, { options });
    await rememberFillers(chat.memory, 200);
    for (let turn = 0; turn < 10; turn++) {
      if (turn === 5) await chat.memory.remember({ content: "Likes tea" });
      const openai = turn > 0 ? { previousResponseId: `resp_${turn}`, instructions: "Be brief." } : {};
      await chat.say([], turn % 2 || turn === 8 ? "Go on" : `What of crate ${turn}?`, {
        providerOptions: { openai },
      });
    }
    return { ...chat, held: JSON.stringify(chat.bodies.map(({ input }) => input)) };
  }

  it("gets the block once, and then only what is new", async () => {
    const { held, workspace } = await tenTurns({ sessionId: "s", record: true });
    expect([occurrences(held, "<memory>"), occurrences(held, "Likes tea")]).toEqual([1, 1]);
    for (const crate of [2, 4, 6]) expect(occurrences(held, `Crate ${crate} was`)).toBe(1);
    expect(countTokens(held)).toBeLessThan(2700);
    expect((await workspace.conversations.get("s")).messageCount).toBe(20);
  });

  it("with no session, gets later blocks as instructions, which it does not keep", async () => {
    const { held, bodies } = await tenTurns({});
    expect(occurrences(held, "<memory>")).toBe(1);
    expect(bodies[9].instructions).toMatch(/^Be brief\.\n\n<memory>.*Likes tea/s);
  });

  it("with Google's cached content, gets no system instruction", async () => {
    const { say, bodies } = chatOn(apis.Google);
    await say([], "Hi", {
      system: undefined,
      providerOptions: { google: { cachedContent: "cachedContents/1" } },
    });
    expect(bodies[0].systemInstruction).toBeUndefined();
    expect(bodies[0].contents[0].parts[1].text).toMatch(/^<memory>/);
  });
});

it("sends a call once that was saved both as requested and as finished, but keeps a call id that is used again", async () => {
  const { say, bodies, last } = chatOn(apis["OpenAI-compatible"]);
  const call = { type: "tool-call", toolCallId: "call_0", toolName: "look", input: {} };
  const asking = {
    role: "assistant",
    content: [{ type: "reasoning", text: "Hm." }, { type: "text", text: "Looking." }, call],
  };
  const result = {
    role: "tool",
    content: [{ ...call, type: "tool-result", output: { type: "text", value: "Seen." } }],
  };
  await say([{ role: "user", content: "One" }, asking, asking, result], "Two");
  expect([occurrences(last(), "Looking."), occurrences(last(), "call_0")]).toEqual([1, 2]);
  await say([{ role: "user", content: "One" }, asking, result, asking, result], "Two");
  expect(occurrences(last(), "Seen.")).toBe(2);
  bodies.map(apis["OpenAI-compatible"].check);
});

describe("when the storage", () => {
  const failing = (read) => open({ storage: { ...inMemoryStorage(), read } });

  it("is down, the chat fails, or goes on without memory if onError is given", async () => {
    const opened = failing(() => Promise.reject(new Error("down")));
    await expect(chatOn(apis.Anthropic, { opened }).say([], "Hi")).rejects.toMatchObject({
      code: "storage_failed",
    });
    const errors = [];
    const options = { sessionId: "s", record: true, onError: (error) => errors.push(error.code) };
    const { say, last } = chatOn(apis.Anthropic, { opened, options });
    await say([], "Hi");
    expect([errors, last().includes("<memory>")]).toEqual([["storage_failed", "storage_failed"], false]);
  });

  it("hangs, an abort ends the call", async () => {
    const controller = new AbortController();
    const opened = failing(() => new Promise(() => controller.abort(new Error("Stopped"))));
    const { say, bodies } = chatOn(apis.Anthropic, { opened, options: { onError() {} } });
    await expect(say([], "Hi", { abortSignal: controller.signal })).rejects.toThrow("Stopped");
    expect(bodies).toEqual([]);
  });
});

it.each([
  [{ sessionID: "s" }, /no option "sessionID". Write sessionId/],
  [{ learn: { modle: "x" } }, /no option "modle"/],
  [{ budget: "2000" }, /options.budget/],
  [{ timeZone: "Mars" }, /options.timeZone/],
  [{ record: true }, /needs a sessionId/],
])("refuses the options %j at once", (options, message) => {
  expect(() => memoryMiddleware(open().workspace, options)).toThrow(message);
});

it.each([{ record: true }, { learn: true }])("refuses %j at once for a reader with no scope", (option) => {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const wrap = (scope) =>
    memoryMiddleware(docs.workspace("team", { role: "reader", scope }), { sessionId: "s", ...option });
  expect(() => wrap(undefined)).toThrow(/only in a scope/);
  expect(() => wrap("customer")).not.toThrow();
});
