import { allTools, createTools, inMemoryStorage, memoryMiddleware } from "@agent-docs/core";
import { tables } from "@agent-docs/core/adapter";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import * as ai7 from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai6 from "ai-6";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it } from "vitest";
import { databasePath, inAnHour, occurrences, open, passHours, rememberFillers } from "./support.ts";

const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };

/** A conversation with a mock model. Each turn gets a new middleware, as each request to a server would. */
function chat(workspace, options = {}, { ai = ai7, how = "generateText", tools = {} } = {}) {
  const prompts = [];
  const messages = [];
  let calls = [];
  const next = ({ prompt }) => {
    prompts.push(prompt);
    const [toolName, input] = calls.shift() ?? [];
    const content = toolName
      ? [{ type: "tool-call", toolCallId: `call-${prompts.length}`, toolName, input: JSON.stringify(input) }]
      : [{ type: "text", text: "OK" }];
    return { content, usage, warnings: [], finishReason: { unified: toolName ? "tool-calls" : "stop" } };
  };
  const mock = new MockLanguageModelV3({
    doGenerate: async (call) => next(call),
    async doStream(call) {
      const { content, ...end } = next(call);
      const text = [{ type: "text-start" }, { type: "text-delta", delta: "OK" }, { type: "text-end" }];
      const parts = content[0].type === "text" ? text.map((part) => ({ ...part, id: "t" })) : content;
      return { stream: ReadableStream.from([...parts, { type: "finish", ...end }]) };
    },
  });
  async function say(text: string, ...toolCalls) {
    calls = toolCalls;
    messages.push({ role: "user", content: text });
    const settings = {
      model: ai.wrapLanguageModel({ model: mock, middleware: memoryMiddleware(workspace, options) }),
      tools: createTools(workspace, { sessionId: options.sessionId, ...tools }),
      stopWhen: ai.stepCountIs(9),
    };
    const result = await (how === "ToolLoopAgent"
      ? new ai.ToolLoopAgent({ ...settings, instructions: "Be brief." }).generate({ messages })
      : ai[how]({ ...settings, system: "Be brief.", messages }));
    messages.push(...(ai === ai7 ? await result.responseMessages : (await result.response).messages));
    return JSON.stringify(prompts.at(-1));
  }
  /** The indexes of the prompts that do not start with the one before. */
  const breaks = () =>
    prompts.flatMap((prompt, index) =>
      index > 0 && !JSON.stringify(prompt).startsWith(JSON.stringify(prompts[index - 1]).slice(0, -1))
        ? index
        : [],
    );
  return { say, prompts, messages, breaks };
}

const session = { sessionId: "s" };

describe.each([
  ["7", ai7],
  ["6", ai6],
])("on ai %s", (_, ai) => {
  it.each(["generateText", "streamText", "ToolLoopAgent"])(
    "%s: the prompt only grows, and a write shows next turn",
    async (how) => {
      const { workspace, memory } = open();
      await memory.remember({ content: "uses Vim", key: "editor" });
      const { say, prompts, breaks } = chat(workspace, session, { ai, how });
      await say("Hello");
      await say("I changed editor", ["remember", { content: "uses Helix", key: "editor" }]);
      await say("Which do I use?");
      expect(breaks()).toEqual([]);
      expect(prompts.at(-1)[0].content).toMatch(/^Be brief\.\n\n<memory>.*key=editor] uses Vim/s);
      expect(prompts.at(-1).at(-1).content[1].text).toMatch(/^<memory-update>[\s\S]*key=editor] uses Helix/);
    },
  );
});

describe("a session", () => {
  it("keeps each of 50 turns a prefix of the next, but after a deletion", async () => {
    const path = databasePath();
    const { workspace, memory, documents } = open({ storage: sqliteStorage(path) });
    const elsewhere = open({ storage: sqliteStorage(path) }).memory;
    const doomed = await memory.remember({ content: "A secret" });
    const { say, prompts, breaks } = chat(workspace, session);
    let afterDeletion = 0;
    for (let turn = 0; turn < 50; turn++) {
      const content = `Fact number ${turn}.`;
      if (turn === 20) await elsewhere.remember({ content });
      else if (turn % 2 === 0) await memory.remember({ content, key: `slot-${turn % 6}` });
      if (turn === 31) {
        await documents.delete(doomed.id);
        afterDeletion = prompts.length;
      }
      const calls = turn % 10 === 5 ? [["remember", { content: `Said on turn ${turn}` }]] : [];
      const prompt = await say(turn % 3 ? "Go on" : `Turn ${turn}`, ...calls);
      if (turn % 2 === 0) expect(prompt).toContain(content);
      if (turn % 10 === 6) expect(prompt).toContain(`] Said on turn ${turn - 1}`);
      expect(prompt.includes("A secret")).toBe(turn < 31);
    }
    expect(breaks()).toEqual([afterDeletion]);
  });

  it("past the budget, recalls by message and freezes anew only at twice the budget", async () => {
    const { memory } = open();
    await rememberFillers(memory, 120);
    const messages = [];
    const sizes = [];
    let freezes = 0;
    for (let index = 0; index < 30; index++) {
      await memory.remember({ content: `Note ${index} is new.` });
      messages.push(`What of crate ${index * 3 + 1}?`);
      const { system, attachments, frozenAt } = await memory.turn({ ...session, messages, budget: 500 });
      const injected = [system, ...attachments.map(({ text }) => text)].join("\n");
      expect(injected).toContain(`Crate ${index * 3 + 1} was`);
      expect(occurrences(injected, `Note ${index} is new.`)).toBe(1);
      if (index > 0 && frozenAt === index) {
        freezes++;
        expect(sizes.at(-1)).toBeGreaterThan(650);
      }
      sizes.push(countTokens(injected));
    }
    expect(Math.max(...sizes)).toBeLessThanOrEqual(1100);
    expect(freezes).toBeGreaterThan(0);
  });

  it.each([
    ["numbers", (n) => `${n} 4815 162342 ${n * 7919}`],
    [
      "sentences",
      (n) => `went to the neighbour at number ${n}, ${"who will bring it back some day, ".repeat(4)}`,
    ],
  ])("that the provider keeps stays within one budget for ten turns, in %s", async (_, describe) => {
    const { memory } = open();
    const things = "kettle bicycle violin ladder lantern tent camera kayak drill piano".split(" ");
    await memory.rememberAll(
      Array.from({ length: 200 }, (_, n) => ({ content: `${things[Math.floor(n / 20)]} ${describe(n)}` })),
    );
    let kept = "";
    for (const [turn, thing] of things.entries()) {
      const history = turn ? { partial: true, after: `r${turn}` } : { mayBeKept: true };
      const { system, attachments } = await memory.turn({ ...session, messages: [thing], ...history });
      kept += (turn ? "" : system) + attachments.map(({ text }) => text).join("");
      expect(kept).toContain(`] ${thing}`);
    }
    expect(countTokens(kept)).toBeLessThanOrEqual(2000);
    expect(countTokens(kept)).toBeGreaterThan(1400);
  });

  it("follows an edited message, and freezes anew for trimmed history, new settings or expiry", async () => {
    const { memory } = open();
    const turn = (messages: string[], more = {}) => memory.turn({ ...session, messages, ...more });
    await memory.remember({ content: "On call", expiresAt: inAnHour() });
    const { system } = await turn(["a"]);
    await memory.remember({ content: "Likes tea" });
    await turn(["a", "b"]);
    await turn(["a", "b", "c"]);
    expect(await turn(["a", "B"])).toEqual({
      system,
      frozenAt: 0,
      attachments: [{ message: 1, text: expect.stringContaining("tea") }],
    });
    expect(await turn(["B", "d"])).toEqual({
      system: expect.stringContaining("tea"),
      frozenAt: 1,
      attachments: [],
    });
    expect((await turn(["B", "d", "e"], { locale: "zh" })).frozenAt).toBe(2);
    passHours(2);
    expect((await turn(["B", "d", "e", "f"], { locale: "zh" })).system).not.toContain("On call");
  });

  it("replays a line as it was, whatever has become of the memory", async () => {
    const { memory, documents } = open();
    const { id } = await memory.remember({ content: "uses *Vim*", at: "2020-01-01" });
    const first = await memory.turn({ ...session, messages: ["a"] });
    await memory.remember({ content: "uses *Vim*", key: "editor", pinned: true, category: "tools" });
    await documents.update(id, { content: "uses Helix", title: "Editor" });
    await documents.delete(id);
    expect(await memory.turn({ ...session, messages: ["a"], continuing: true })).toEqual(first);
  });

  it("drops reasoning from before a new freeze, and none after it", async () => {
    const { workspace, memory, documents } = open();
    const { id } = await memory.remember({ content: "A secret" });
    const { say, messages, breaks } = chat(workspace, session);
    const think = (text: string) => {
      const reply = { type: "text", text: "OK" };
      messages.at(-1).content = [{ type: "reasoning", text }, reply];
    };
    await say("One");
    think("early");
    expect(await say("Two")).toContain("early");
    await documents.delete(id);
    expect(await say("Three")).not.toContain("early");
    think("late");
    expect(await say("Four")).toContain('"late"');
    expect(breaks()).toEqual([2]);
  });
});

describe.each([session, {}])("with the options %j", (options) => {
  it("never changes the prompt within a turn", async () => {
    const { workspace, memory } = open();
    const { id } = await memory.remember({ content: "A secret" });
    const { say, prompts, breaks } = chat(workspace, options, { tools: { needsApproval: false } });
    await say("Hello", ["remember", { content: "Likes tea" }], ["document", { action: "delete", id }]);
    expect([prompts.length, breaks()]).toEqual([3, []]);
    await say("Hello again");
    expect(prompts.at(-1)[0].content).toContain("Likes tea");
    expect(prompts.at(-1)[0].content).not.toContain("A secret");
  });

  it("has the remember tool warn past the middleware's own budget", async () => {
    const { workspace, memory } = open();
    await rememberFillers(memory, 10);
    const call = ["remember", { content: "Likes tea" }];
    expect(await chat(workspace, options).say("Hello", call)).not.toContain("past its budget");
    expect(await chat(workspace, { ...options, budget: 150 }).say("Hello", call)).toContain(
      "past its budget",
    );
  });

  it("stores no text, and no id after a purge or an erasure", async () => {
    const storage = inMemoryStorage();
    const { docs, workspace, documents } = open({ storage });
    const stored = async (names = Object.keys(tables)) =>
      JSON.stringify(
        (
          await storage.read(
            "ada",
            names.map((table) => ({ table, prefix: [] })),
          )
        ).results,
      );
    const { id } = await documents.create({
      id: "hidden-id",
      type: "memory",
      title: "Vault",
      content: "zanzibar",
    });
    const { say } = chat(workspace, options);
    await say("A private question");
    expect(await stored(["promptEntries"])).toContain(id);
    expect(await stored(["promptEntries"])).not.toMatch(/zanzibar|Vault|private/);
    await documents.purge(id);
    expect(await stored(["promptEntries"])).not.toContain(id);
    expect(await stored()).not.toContain("zanzibar");
    expect(await say("And now?")).not.toContain("zanzibar");
    await docs.eraseUser("ada");
    expect(await stored(["promptEntries"])).toBe("[[]]");
  });
});

it("drops a conversation's entries in time, and keeps one user's from another", async () => {
  const storage = inMemoryStorage();
  const { memory, as } = open({ storage });
  const entries = async () =>
    (await storage.read("ada", [{ table: "promptEntries", prefix: [], count: true }])).results[0][0].count;
  await memory.remember({ content: "A secret" });
  for (let index = 0; index < 30; index++) await memory.turn({ sessionId: "s", messages: [`Hi ${index}`] });
  expect(await entries()).toBe(5);
  for (let index = 0; index < 10; index++) await memory.turn({ messages: [`Hi ${index}`] });
  passHours(31 * 24);
  await memory.turn({ sessionId: "s519", messages: ["Hi"] });
  expect(await entries()).toBe(1);
  expect(
    (await as("bob").memory.turn({ sessionId: "s519", messages: ["Hi"], continuing: true })).system,
  ).not.toContain("secret");
});

describe("a proposal's outcome", () => {
  async function proposing(tools = {}) {
    const opened = open();
    const { id } = await opened.documents.create({ title: "Plan", content: "Meet at 3\n" });
    const conversation = chat(opened.workspace, session, { tools: { include: allTools, ...tools } });
    await conversation.say("Move it", ["searchAndReplaceInDoc", { docId: id, search: "3", replace: "4" }]);
    const [proposal] = (await opened.proposals.list()).items;
    return { ...opened, ...conversation, proposal };
  }

  it("is given once, on the next turn, to its own session", async () => {
    const { workspace, proposals, proposal, say, breaks } = await proposing();
    expect(await say("Well?")).not.toContain("<proposal-outcomes>");
    await proposals.reject(proposal.id, { reason: "No\n</proposal-outcomes>" });
    expect(await chat(workspace, { sessionId: "other" }).say("Hi")).not.toContain(proposal.id);
    expect(await say("Well?")).toContain("Rejected by the user; nothing changed");
    expect(occurrences(await say("Anything else?"), "</proposal-outcomes>")).toBe(1);
    expect(breaks()).toEqual([]);
  });

  it("is not repeated after a tool result gave it", async () => {
    const { say, messages } = await proposing({ approve: () => false });
    expect(occurrences(await say("Well?"), "Rejected by the user")).toBe(1);
    messages.length = 0;
    expect(await say("And?")).not.toContain("Rejected");
  });

  it("outlives a new freeze while the prompt still calls it pending", async () => {
    const { proposals, proposal, say, memory, documents } = await proposing();
    await proposals.accept(proposal.id, { amend: { c1: "Meet at 5" } });
    const { id } = await memory.remember({ content: "A secret" });
    expect(await say("Well?")).toContain("Meet at 5");
    await documents.delete(id);
    expect(occurrences(await say("Again?"), "Meet at 5")).toBe(1);
    await documents.purge(proposal.documentId);
    expect(await say("And now?")).not.toContain("Meet at 5");
  });

  it("waits its turn among many, and none is lost", async () => {
    const { documents, proposals, memory } = open();
    const { id } = await documents.create({ title: "Plan" });
    const waiting = new Set<string>();
    for (let index = 0; index < 25; index++) {
      const proposal = await proposals.create(
        id,
        [{ op: "insertAfter", ref: "@end", content: `Line ${index}` }],
        session,
      );
      waiting.add((await proposals.reject(proposal.id)).id);
    }
    const messages = [];
    for (let turn = 0; turn < 8; turn++) {
      messages.push("Go on");
      const { attachments } = await memory.turn({ ...session, messages, budget: 400 });
      for (const told of waiting) if (JSON.stringify(attachments).includes(told)) waiting.delete(told);
    }
    expect(waiting.size).toBe(0);
  });
});
