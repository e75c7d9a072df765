import { memoryMiddleware } from "@agent-docs/core";
import * as ai7 from "ai";
import * as ai6 from "ai-6";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it, vi } from "vitest";
import { contents, isLearner, scripted, user } from "../learn/support.ts";
import { open } from "../memory/support.ts";

describe.each([
  ["7", ai7],
  ["6", ai6],
])("on ai %s, where the provider keeps the history,", (_, ai) => {
  function chat(reply = () => "OK", options = {}) {
    const opened = open();
    const mock = Object.assign(scripted(reply), { provider: "openai.responses" });
    const work = [];
    async function say(message, openai, settings = {}) {
      const middleware = memoryMiddleware(opened.workspace, {
        sessionId: "s",
        waitUntil: (one) => work.push(one),
        ...options,
      });
      const model = ai.wrapLanguageModel({ model: mock, middleware });
      await ai.generateText({ model, messages: [message], providerOptions: { openai }, ...settings });
      await Promise.all(work);
      return mock.doGenerateCalls.at(-1).prompt;
    }
    return { ...opened, say };
  }

  it("a first turn says that it may be kept, unless nothing is stored", async () => {
    const { say, workspace } = chat();
    const turn = vi.spyOn(workspace.memory, "turn");
    for (const openai of [{}, { store: false }]) await say(user("Hi"), openai);
    expect(turn.mock.calls.map(([{ mayBeKept }]) => mayBeKept)).toEqual([true, false]);
  });

  it("a call that is retried still has the block", async () => {
    let calls = 0;
    const busy = { message: "Busy", url: "", statusCode: 429, responseHeaders: { "retry-after-ms": "1" } };
    const { say, memory } = chat(() => (calls++ ? "OK" : Promise.reject(new ai.APICallError(busy))));
    await memory.remember({ content: "Likes tea" });
    expect(JSON.stringify(await say(user("Hi"), { conversation: "c" }))).toContain("Likes tea");
    expect(calls).toBe(2);
  });

  it("a turn that is regenerated or edited gets what the discarded one got", async () => {
    const { say, memory } = chat();
    await say(user("Hi"), {});
    await memory.remember({ content: "Likes tea" });
    for (const text of ["Go on", "Go on", "Tell me more"])
      expect(JSON.stringify(await say(user(text), { previousResponseId: "r1" }))).toContain("Likes tea");
    expect(JSON.stringify(await say(user("Go on"), { previousResponseId: "r2" }))).not.toContain("memory");
  });

  it.each([true, false])("the answer after tool results is not lost, with record: %s", async (record) => {
    const call = { type: "tool-call", toolCallId: "1", toolName: "look", input: "{}" };
    const replies = [[{ type: "text", text: "Looking." }, call], "Try Bonfim."];
    const remember = [{ quote: "moved to Porto", content: "Lives in Porto" }];
    const { say, memory, conversations } = chat(
      (made) => (isLearner(made) ? { remember } : replies.shift()),
      { record, learn: true },
    );
    const tools = { look: { inputSchema: ai.jsonSchema({ type: "object" }) } };
    await say(user("I moved to Porto."), { previousResponseId: "r1" }, { tools });
    const result = {
      type: "tool-result",
      toolCallId: "1",
      toolName: "look",
      output: { type: "text", value: "Seen." },
    };
    await say({ role: "tool", content: [result] }, { previousResponseId: "r2" }, { tools });
    expect(await contents(memory)).toEqual(["Lives in Porto"]);
    if (!record) return;
    expect((await conversations.get("s")).messages.map(({ text }) => text)).toEqual([
      "I moved to Porto.",
      "Looking.\n\nTry Bonfim.",
    ]);
  });

  it("ten turns among 300 memories stay within the budget", async () => {
    const { say, memory } = chat();
    const things = [
      "kettle",
      "bicycle",
      "violin",
      "ladder",
      "lantern",
      "tent",
      "camera",
      "kayak",
      "drill",
      "piano",
    ];
    await memory.rememberAll(
      Array.from({ length: 300 }, (_, n) => ({
        content: `Lent a ${things[n % 10]} to the neighbour at number ${n}, 4815 162342 ${n * 7919}`,
      })),
    );
    let held = "";
    for (const [turn, thing] of things.entries()) {
      const prompt = await say(user(`Who has my ${thing}?`), turn ? { previousResponseId: `r${turn}` } : {});
      const added = prompt.flatMap(({ content }) =>
        typeof content === "string" ? content : content.slice(1).map(({ text }) => text),
      );
      held += added.join("\n");
      expect(held).toContain(thing);
    }
    expect(countTokens(held)).toBeLessThanOrEqual(2000);
  });
});
