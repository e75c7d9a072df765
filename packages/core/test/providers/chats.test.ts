import { createTools, memoryMiddleware, settleApprovals } from "@agent-docs/core";
import * as ai7 from "ai";
import * as ai6 from "ai-6";
import { describe, expect, it } from "vitest";
import { open } from "../memory/support.ts";
import { apis, countMarks, serve } from "./apis.ts";

const sessionId = "chat";

/** A host that keeps model messages, and calls generateText. */
const modelMessages = {
  ask: (text) => ({ role: "user", content: text }),
  async send(ai, settings, messages, settled) {
    const result = await ai.generateText({ ...settings, messages: settled });
    messages.push(...(result.responseMessages ?? result.response.messages));
  },
  decide(messages, approved) {
    const asking = messages.findLast(({ role }) => role === "assistant");
    const requests = asking.content.filter(({ type }) => type === "tool-approval-request");
    const content = requests.map(({ approvalId }, index) => ({
      type: "tool-approval-response",
      approvalId,
      approved: approved[index],
    }));
    messages.push({ role: "tool", content });
    return requests.length;
  },
};

/** A host on useChat: UI messages, streamed, and sent back as JSON. */
const uiMessages = {
  ask: (text) => ({ id: text, role: "user", parts: [{ type: "text", text }] }),
  async send(ai, settings, messages, settled) {
    const result = ai.streamText({
      ...settings,
      messages: await ai.convertToModelMessages(settled, { tools: settings.tools }),
    });
    let message = messages.at(-1).role === "assistant" ? messages.pop() : undefined;
    const stream = result.toUIMessageStream();
    for await (const next of ai.readUIMessageStream({ stream, message, terminateOnError: true }))
      message = next;
    messages.push(JSON.parse(JSON.stringify(message)));
  },
  decide(messages, approved) {
    const requests = messages.at(-1).parts.filter(({ state }) => state === "approval-requested");
    for (const [index, part] of requests.entries())
      Object.assign(part, {
        state: "approval-responded",
        approval: { ...part.approval, approved: approved[index] },
      });
    return requests.length;
  },
};

describe.each(Object.keys(apis))("twenty turns on %s", (name) => {
  it.each([
    [7, "generateText", ai7, modelMessages],
    [7, "useChat", ai7, uiMessages],
    [6, "generateText", ai6, modelMessages],
    [6, "useChat", ai6, uiMessages],
  ])("with ai %i and %s obey its rules, and only grow between freezes", async (version, _, ai, host) => {
    const api = apis[name];
    const { workspace, memory, documents } = open();
    const { id: docId } = await documents.create({
      title: "Plan",
      content: "one\n\ntwo\n\nthree\n\nfour\n\nfive\n",
    });
    const secret = await memory.remember({ content: "Keeps a diary in the attic" });
    const { model, bodies, steps, breaks } = serve(api, version);
    const messages = [];

    async function send() {
      const middleware = [
        memoryMiddleware(workspace, { sessionId, record: true }),
        ai.simulateStreamingMiddleware(),
      ];
      const include = ["getDocText", "searchAndReplaceInDoc", "remember"];
      const settings = {
        model: ai.wrapLanguageModel({ model, middleware }),
        tools: {
          ...createTools(workspace, { sessionId, include, approve: "chat" }),
          ...api.hostedTools?.(version),
        },
        system: "Be brief.",
        providerOptions: api.providerOptions,
        stopWhen: ai.stepCountIs(9),
      };
      await host.send(ai, settings, messages, await settleApprovals(workspace, messages, { sessionId }));
    }
    async function decide(...approved) {
      expect(host.decide(messages, approved)).toBe(approved.length);
      await send();
    }
    const read = ["getDocText", { docId }];
    const edit = (search) => ["searchAndReplaceInDoc", { docId, search, replace: search.toUpperCase() }];
    const script = {
      2: { steps: [[read]] },
      3: { steps: [[edit("one")]], decisions: [true] },
      5: { steps: [[edit("two")]], decisions: [false] },
      7: { steps: [[edit("three"), read]], decisions: [true] },
      9: { steps: [[["remember", { content: "Likes tea" }]], [read]] },
      16: { steps: [[edit("four"), edit("five")]], decisions: [false, true] },
    };

    const expected = [];
    for (let turn = 1; turn <= 20; turn++) {
      if (turn % 4 === 0) await memory.remember({ content: `Visited town ${turn}` });
      if (turn === 11) {
        await documents.purge(secret.id);
        expected.push(bodies.length);
      }
      steps.push(...(script[turn]?.steps ?? []));
      const asked = messages.push(host.ask(`Turn ${turn}`));
      await send();
      if (script[turn]?.decisions) await decide(...script[turn].decisions);
      if (turn === 14) {
        messages.length = asked;
        await send();
      }
      expect(JSON.stringify(bodies.at(-1)).includes("attic")).toBe(turn < 11);
    }

    for (const body of bodies) api.check(body);
    expect(breaks()).toEqual(expected);
    expect(JSON.stringify(bodies.at(-1))).toMatch(/Hm\.|rs_/);
    expect(countMarks(bodies.at(-1))).toBe(["Anthropic", "Bedrock"].includes(name) ? 2 : 0);
    expect((await documents.get(docId)).content).toBe("ONE\n\ntwo\n\nTHREE\n\nfour\n\nFIVE\n");
    const recorded = (await workspace.conversations.get(sessionId)).messages;
    expect(recorded.map(({ role }) => role).join()).toBe(Array(20).fill("user,assistant").join());
  });
});
