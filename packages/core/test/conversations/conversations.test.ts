import { inMemoryStorage, memoryMiddleware } from "@agent-docs/core";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { generateText, streamText, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { assistant, scripted, user } from "../learn/support.ts";
import { databasePath, open } from "../memory/support.ts";

const texts = async (conversations, input = {}) =>
  (await conversations.get("s", input)).messages.map(({ text }) => text);
const byTurns = (list) => list.map((text, index) => ({ role: index % 2 ? "assistant" : "user", text }));

/** A storage on which something else happens just before the first commit. */
function beforeCommit(storage, interrupt) {
  let first: unknown;
  return {
    ...storage,
    async commit(...input) {
      first ??= interrupt();
      await first;
      return storage.commit(...input);
    },
  };
}

describe("conversations", () => {
  it("append once by id, also from two processes at once, and are read around a message", async () => {
    const path = databasePath();
    const [one, two] = [0, 1].map(() => open({ storage: sqliteStorage(path) }).conversations);
    const messages = byTurns([..."abcdefg"]).map((message) => ({ ...message, id: message.text }));
    await Promise.all([one.append("s", messages.slice(0, 5)), two.append("s", [...messages, messages[0]])]);
    expect((await texts(one)).join("")).toBe("abcdefg");
    expect(await texts(one, { limit: 2 })).toEqual(["f", "g"]);
    expect(await texts(one, { around: "d", limit: 3 })).toEqual(["c", "d", "e"]);
    expect(await texts(one, { around: "a", limit: 3 })).toEqual(["a", "b", "c"]);
    await expect(one.get("s", { around: "z" })).rejects.toMatchObject({ code: "not_found" });
  });

  it("are listed by their latest message, within dates", async () => {
    const { conversations } = open();
    for (const [id, ...days] of [
      ["b", "02", "09"],
      ["a", "01"],
      ["c", "05"],
    ])
      await conversations.append(
        id,
        days.map((day) => ({ role: "user", text: `On ${day}`, name: "Ada", at: `2024-03-${day}T10:00:00Z` })),
      );
    const listed = async (input) =>
      (await conversations.list(input)).items.map(({ sessionId }) => sessionId).join("");
    expect([
      await listed(),
      await listed({ since: "2024-03-05" }),
      await listed({ until: "2024-03-02" }),
    ]).toEqual(["bca", "bc", "ba"]);
    expect(await conversations.list({ pageSize: 1 })).toMatchObject({
      total: 3,
      items: [{ opening: "On 02", messageCount: 2 }],
    });
  });

  it("refuse a bad or an oversized message, and store none of the batch", async () => {
    const { conversations } = open({ limits: { messageBytes: 10 } });
    await expect(conversations.append("s", byTurns(["a", "预算预算"]))).rejects.toMatchObject({
      code: "limit_exceeded",
    });
    await expect(conversations.append("s", [{ role: "system", text: "a" }])).rejects.toMatchObject({
      code: "invalid_input",
    });
    expect((await conversations.list()).total).toBe(0);
  });

  it("are deleted for good, quotes too, even if the chat goes on", async () => {
    const { workspace, conversations, memory } = open();
    await conversations.record("s", { messages: byTurns(["zanzibar is home", "Nice"]) });
    await memory.remember({
      content: "Lives on an island",
      sessionId: "s",
      source: { quote: "zanzibar is home" },
    });
    await conversations.delete("s");
    await conversations.record("s", { messages: byTurns(["zanzibar is home", "Nice", "More", "Sure"]) });
    expect(await texts(conversations)).toEqual(["More", "Sure"]);
    expect(JSON.stringify(await workspace.export())).not.toContain("zanzibar");
  });

  it.each(["before", "during the commit of"])(
    "keep no quote if deleted %s a write that has one",
    async (when) => {
      const remember = {
        content: "Lives on an island",
        sessionId: "s",
        source: { quote: "zanzibar is home" },
      };
      for (const write of [
        ({ memory }) => memory.remember(remember),
        ({ proposals }) => proposals.create(null, { remember }),
        ({ proposals }) =>
          proposals.create(null, { remember: { ...remember, sessionId: undefined } }, { sessionId: "s" }),
      ]) {
        const storage = inMemoryStorage();
        const { workspace, conversations } = open({ storage });
        await conversations.append("s", byTurns(["zanzibar is home"]));
        if (when === "before") await conversations.delete("s");
        await write(
          open({ storage: beforeCommit(storage, () => when === "before" || conversations.delete("s")) }),
        );
        const stored = JSON.stringify(await workspace.export());
        expect([stored.includes("on an island"), stored.includes("zanzibar")]).toEqual([true, false]);
      }
    },
  );

  it("lose a quote that is stored while they are being deleted", async () => {
    const storage = inMemoryStorage();
    const { memory, conversations } = open({ storage });
    await conversations.append("s", byTurns(["zanzibar is home"]));
    const write = () =>
      memory.remember({ content: "Islander", sessionId: "s", source: { quote: "zanzibar" } });
    await open({ storage: beforeCommit(storage, write) }).conversations.delete("s");
    expect((await memory.list()).items).toMatchObject([{ source: { sessionId: "s", quote: null } }]);
  });

  it("are listed once each when many have the same time", async () => {
    const { conversations } = open().docs.workspace("ada", { scope: "mine" });
    for (const sessionId of "dcba")
      await conversations.append(sessionId, [{ role: "user", text: "Hello", at: "2024-04-02T00:00:00Z" }]);
    const pages = await Promise.all([1, 2].map((page) => conversations.list({ page, pageSize: 2 })));
    expect(pages.flatMap(({ items }) => items.map(({ sessionId }) => sessionId)).join("")).toBe("dcba");
  });

  it("come through an export, and stay in their scope", async () => {
    const first = open();
    const as = ({ docs }, scope) => docs.workspace("ada", { scope }).conversations;
    await as(first, "ann").append("s", byTurns(["a", "b"]));
    await as(first, "bob").append("s", byTurns(["c"]));
    const second = open();
    await second.workspace.import(await first.workspace.export());
    expect(await as(second, "ann").get("s")).toEqual(await as(first, "ann").get("s"));
    await second.docs.eraseUser("ada", { scope: "ann" });
    expect([(await as(second, "ann").list()).total, (await second.conversations.list()).total]).toEqual([
      0, 0,
    ]);
    expect(await texts(as(second, "bob"))).toEqual(["c"]);
  });
});

describe("recording", () => {
  function chat(options = { record: true }, opened = open()) {
    let reply = "";
    const mock = scripted(() => reply);
    const model = () =>
      wrapLanguageModel({
        model: mock,
        middleware: memoryMiddleware(opened.workspace, { sessionId: "s", ...options }),
      });
    const say = (said, answer, settings = {}) => {
      reply = answer;
      const messages = said.map((text, index) => (index % 2 ? assistant(text) : user(text)));
      return generateText({ model: model(), system: "Be brief.", messages, ...settings });
    };
    return { ...opened, say };
  }

  it("stores nothing unless asked", async () => {
    const { say, conversations } = chat({});
    await say(["Hi"], "Hello");
    expect((await conversations.list()).total).toBe(0);
  });

  it("ends as the chat does, through regeneration, edits, lost turns and a trimmed history", async () => {
    const steps = fc.array(
      fc.tuple(fc.constantFrom("ask", "ask", "again", "edit", "lost"), fc.nat(), fc.boolean()),
      { maxLength: 25 },
    );
    const property = fc.asyncProperty(steps, fc.boolean(), async (plan, trims) => {
      const { say, conversations } = chat();
      let said = ["Hi", "Hello", "Well", "Yes"];
      await say(said.slice(0, 3), "Yes");
      for (const [index, [step, pick, isShort]] of [...plan, ["ask", 0, true]].entries()) {
        if (step === "edit") said = said.slice(0, 2 + 2 * (pick % (said.length / 2 - 1)));
        if (step === "again") said.pop();
        else said.push(isShort ? "Go on" : `Question ${index}`);
        const wasLost = step === "lost" && plan[index - 1]?.[0] === "ask" && plan[index + 1]?.[0] === "ask";
        if (!wasLost) await say(trims ? said.slice(-7) : said, `Answer ${index}`);
        said.push(`Answer ${index}`);
      }
      expect(await texts(conversations)).toEqual(said);
    });
    await fc.assert(property, { seed: 15, numRuns: 30 });
  });

  it("keeps every one of many turns that are alike", async () => {
    const { say, conversations } = chat();
    const said = [];
    for (let turn = 0; turn < 30; turn++) {
      await say([...said, "Go on"], "OK");
      said.push("Go on", "OK");
    }
    expect(await texts(conversations)).toEqual(said);
  });

  it("leaves out a call for a title, and never replaces what the host appended", async () => {
    const { say, conversations } = chat();
    await say(["Hi"], "Hello");
    await say(["Hi"], "A greeting", { system: "Give a title." });
    await conversations.append("s", [{ role: "assistant", text: "A note" }]);
    await say(["Hi", "Hello", "More"], "Sure");
    expect(await texts(conversations)).toEqual(["Hi", "Hello", "A note", "More", "Sure"]);
  });

  it("keeps what was said before an abort, and reads or writes nothing more before the first token", async () => {
    const callsBeforeModel = async (options) => {
      const storage = inMemoryStorage();
      const spies = [vi.spyOn(storage, "read"), vi.spyOn(storage, "commit")];
      const { workspace, conversations } = open({ storage });
      const parts = [
        { type: "text-start", id: "t" },
        { type: "text-delta", id: "t", delta: "Hel" },
      ];
      const stream = new ReadableStream({
        start: (controller) => parts.map((part) => controller.enqueue(part)),
      });
      const mock = new MockLanguageModelV3({ doStream: async () => ({ stream }) });
      const controller = new AbortController();
      const model = wrapLanguageModel({
        model: mock,
        middleware: memoryMiddleware(workspace, { sessionId: "s", ...options }),
      });
      await streamText({ model, prompt: "Hi", abortSignal: controller.signal }).textStream.getReader().read();
      const calls = spies.map((spy) => spy.mock.calls.length);
      controller.abort();
      if (options.record)
        await vi.waitFor(async () => expect(await texts(conversations)).toEqual(["Hi", "Hel"]));
      return calls;
    };
    expect(await callsBeforeModel({ record: true, learn: true })).toEqual(await callsBeforeModel({}));
  });
});
