import { createAgentDocs, createTools, inMemoryStorage, memoryMiddleware } from "@agent-docs/core";
import { stepCountIs, streamText, wrapLanguageModel } from "ai";
import { expect, it } from "vitest";
import { scriptedModel } from "../src/scripted/model.ts";

async function open(options = {}) {
  const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("ada");
  const { id } = await workspace.documents.create({
    title: "Plan",
    content: "Meet on Monday.\n\nShip on Monday.\n",
  });
  const model = wrapLanguageModel({
    model: scriptedModel(),
    middleware: memoryMiddleware(workspace, { sessionId: "s" }),
  });
  const tools = createTools(workspace, { sessionId: "s", ...options });
  const messages = [];
  let streamedInput = "";
  async function say(content: string) {
    messages.push({ role: "user", content });
    const result = streamText({ model, tools, messages, stopWhen: stepCountIs(9) });
    for await (const part of result.stream) if (part.type === "tool-input-delta") streamedInput += part.delta;
    messages.push(...(await result.responseMessages));
    return result.text;
  }
  return { ...workspace, id, say, streamedInput: () => streamedInput };
}

it.each([
  ["Remember that I like tea", "What do you know about me?", "(Scripted reply)", "- I like tea"],
  ["记住：我喜欢喝茶", "你了解我什么？", "（脚本回复）", "- 我喜欢喝茶"],
  ["Remember what I like: tea", "who am I?", "(Scripted reply)", "- what I like: tea"],
])("remembers %s, and says that it is scripted", async (first, second, label, known) => {
  const { say } = await open();
  expect(await say(first)).toContain(label);
  expect(await say(second)).toContain(known);
});

it.each([
  ['Replace "Monday" with "Friday"', "Meet on Friday.\n\nShip on Friday.\n"],
  ['Replace "Monday" with "周五"', "Meet on 周五.\n\nShip on 周五.\n"],
  ["把“Monday”改成“周五”", "Meet on 周五.\n\nShip on 周五.\n"],
  ["Improve this document", "**Meet on Monday**.\n\n**Ship on Monday**.\n"],
  ["润色这篇文档", "**Meet on Monday**.\n\n**Ship on Monday**.\n"],
  ['Add "What do you know?"', "Meet on Monday.\n\nShip on Monday.\n\nWhat do you know?\n"],
])("proposes for %s, and hears the decision", async (request, result) => {
  const { say, proposals, documents, id, streamedInput } = await open();
  expect(await say(request)).toMatch(/nothing has changed|还没有任何改动/);
  expect(streamedInput()).toContain('"edits":');
  await proposals.accept((await proposals.list()).items[0].id);
  expect((await documents.get(id)).content).toBe(result);
  expect(await say("Hello")).toMatch(/^My change is applied\.\n\nI understand only/);
});

it.each(["Create a document called Trip", "创建一篇名为Trip的文档"])("acts on %s", async (request) => {
  const { say } = await open();
  await say(request);
  expect(await say("Search for trip")).toContain("- Trip:");
});

it("reports a refusal, and a tool that is switched off", async () => {
  expect(await (await open()).say('Replace "Sunday" with "Friday"')).toContain("That did not work");
  expect(await (await open({ readOnly: true })).say("Remember that I like tea")).toContain("remember tool");
});
