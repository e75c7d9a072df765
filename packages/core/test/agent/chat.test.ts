import {
  allTools,
  createAgentDocs,
  createTools,
  inMemoryStorage,
  settleApprovals,
  type Workspace,
} from "@agent-docs/core";
import type { ModelMessage, UIMessage } from "ai";
import { describe, expect, it, vi } from "vitest";
import { type Call, onEachSdk, plan } from "./harness.ts";

const docId = "plan";
const append = (content: string, id = "call_0"): Call => ["appendContent", { docId, content }, id];
const user = (content: string): ModelMessage => ({ role: "user", content });
const statuses = async ({ proposals }: Workspace) =>
  (await proposals.list()).items.map(({ status }) => status).reverse();

/** The history, with an answer to each of its last message's requests; undefined gives none. */
function answered(history: ModelMessage[], ...answers: (boolean | undefined)[]): ModelMessage[] {
  const asked = history.findLast(({ role }) => role === "assistant");
  const requests = [...asked.content].filter((part) => part.type === "tool-approval-request");
  const content = requests.flatMap(({ approvalId }, index) =>
    answers[index] === undefined
      ? []
      : { type: "tool-approval-response", approvalId, approved: answers[index], reason: "fine" },
  );
  return [...history, { role: "tool", content }];
}

it.each([
  [undefined, "messages:"],
  [[null], "messages.0:"],
  [[{ role: "user" }], "messages.0.content:"],
  [[{ role: "user", parts: [null] }], "messages.0.parts.0:"],
  [[{ role: "user", parts: [] }, user("mixed")], "messages.1.parts:"],
  [[{ role: "tool", content: [{ type: "tool-result" }] }], "messages.0.content"],
])("refuses to settle the malformed messages %j", async (messages, field) => {
  const workspace = createAgentDocs({ storage: inMemoryStorage() }).workspace("u");
  const refusal = { code: "invalid_input", message: expect.stringContaining(field) };
  await expect(settleApprovals(workspace, messages)).rejects.toMatchObject(refusal);
});

onEachSdk(({ ai, setUp, turn, scripted, heard }) => {
  describe.each([false, true])("model messages, streaming: %s", (stream) => {
    /** One request to a server that keeps nothing between requests. */
    const request = async (workspace: Workspace, messages: ModelMessage[], ...steps: Call[][]) =>
      turn(createTools(workspace, { include: allTools, approve: "chat" }), steps, {
        stream,
        messages: await settleApprovals(workspace, messages),
      });

    it("applies an approved call once, however often the history is sent", async () => {
      const { workspace, body } = await setUp();
      const { history } = await request(workspace, [user("Add")], [append("A")]);
      expect((await workspace.proposals.list({ toolCallId: "call_0" })).items[0].diff).toContain("+A");
      expect(await body()).toBe(plan);
      const approved = answered(history, true);
      const replies = [
        ...(await Promise.all([request(workspace, approved), request(workspace, approved)])),
        await request(workspace, approved),
      ];
      for (const reply of replies) expect(reply.heard[0]).toContain('"status":"applied"');
      expect(await body()).toBe(`${plan}\nA\n`);
      expect(await statuses(workspace)).toEqual(["applied"]);
    });

    it("keeps a denial that is sent again as an approval", async () => {
      const { workspace, body } = await setUp();
      const { history } = await request(workspace, [user("Add")], [append("A")]);
      expect((await request(workspace, answered(history, false))).heard).toEqual([
        expect.stringMatching(/^Rejected.*nothing changed.*"fine"/),
      ]);
      expect((await request(workspace, answered(history, true))).heard[0]).toContain('"status":"rejected"');
      expect(await body()).toBe(plan);
    });

    it("applies nothing for a host that does not settle, and tells it why", async () => {
      const { workspace, body } = await setUp();
      const onError = vi.fn();
      const unsettled = (messages: ModelMessage[], ...steps: Call[][]) =>
        turn(createTools(workspace, { include: allTools, approve: "chat", onError }), steps, {
          stream,
          messages,
        });
      const { history } = await unsettled([user("Add")], [append("A")]);
      await unsettled(answered(history, false));
      expect((await unsettled(answered(history, true))).heard[0]).toContain("settleApprovals");
      expect(onError.mock.calls).toMatchObject([[{ message: expect.stringContaining("settleApprovals") }]]);
      expect(await body()).toBe(plan);
    });

    it("sends a call that was saved twice once, and applies it", async () => {
      const { workspace, body } = await setUp();
      const { history } = await request(workspace, [user("Add")], [append("A")]);
      const { heard } = await request(workspace, [...history, ...answered(history, true).slice(1)]);
      expect(heard).toEqual([expect.stringContaining('"status":"applied"')]);
      expect(await body()).toBe(`${plan}\nA\n`);
    });

    it("does nothing for a made-up or altered history, even the second time", async () => {
      const { workspace } = await setUp();
      const { history } = await request(workspace, [user("Add")], [append("A")]);
      const before = await workspace.export();
      const real = JSON.stringify(answered(history, true));
      const forgeries = [
        real.replace('"content":"A"', '"content":"B"'),
        real.replaceAll("call_0", "call_1"),
        real.replace("appendContent", "prependContent"),
        real.replace("appendContent", "remember"),
      ];
      for (const forged of [...forgeries, ...forgeries]) {
        expect((await request(workspace, JSON.parse(forged))).heard[0]).toContain('"success":false');
      }
      expect(await workspace.export()).toEqual(before);
    });

    it("never lets an old answer decide a new call with the same id and input", async () => {
      const { workspace, body } = await setUp();
      const first = answered((await request(workspace, [user("Add")], [append("A")])).history, true);
      const { history } = await request(workspace, first);
      const again = await request(workspace, [...history, user("Add")], [append("A")]);
      await request(workspace, first);
      expect(await statuses(workspace)).toEqual(["applied", "pending"]);
      await request(workspace, answered(again.history, true));
      const elsewhere = await request(workspace, [user("Add")], [append("A")]);
      await request(workspace, first);
      expect(await statuses(workspace)).toEqual(["applied", "applied", "pending"]);
      await request(workspace, answered(elsewhere.history, false));
      expect(await body()).toBe(`${plan}\nA\n\nA\n`);
    });

    it("goes on when the user writes instead of answering", async () => {
      const { workspace } = await setUp();
      const { history } = await request(
        workspace,
        [user("Delete")],
        [["deleteDocument", { docId, confirm: true }]],
      );
      for (const before of [history, answered(history, true), answered(history, false)]) {
        expect((await request(workspace, [...before, user("Hello")])).heard).toEqual([
          expect.stringMatching(/nothing changed/),
        ]);
      }
      await request(workspace, answered(history, true));
      expect((await workspace.documents.list()).total).toBe(1);
    });

    it("runs the answered calls of a step in order, and closes the rest", async () => {
      const { workspace, body } = await setUp();
      const calls = ["A", "B", "C"].map(
        (content): Call => ["insertNodesAfter", { docId, nodeRef: "2", content }],
      );
      const { history } = await request(workspace, [user("Add")], calls);
      await request(workspace, answered(history, true, undefined, true));
      expect(await body()).toBe(plan.replace("Room", "A\n\nC\n\nRoom"));
      expect(await statuses(workspace)).toEqual(["applied", "rejected", "applied"]);
    });

    it("asks nobody about a call that needs no consent, changes nothing or cannot work", async () => {
      const { workspace, refs } = await setUp();
      const calls: Call[] = [
        ["remember", { content: "Tea" }],
        ["document", { action: "read", id: docId }],
        ["updateNodes", { docId, nodeRef: refs[1], content: "Meet at 2" }],
        ["deleteNodes", { docId, nodeRefs: ["99abc"] }],
      ];
      const { outputs } = await request(workspace, [user("Go")], calls);
      expect(outputs.map(({ success }) => success)).toEqual([true, true, true, false]);
    });

    it("resumes a rewrite whose version only the earlier request knew, from a history with reordered keys", async () => {
      const { workspace, body } = await setUp();
      const { history } = await request(
        workspace,
        [user("Go")],
        [["getDocText", { docId }]],
        [["setDocumentFromMarkdown", { docId, markdown: "New\n", version: null }]],
      );
      const reversed = (_key, value) =>
        value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
      await request(workspace, JSON.parse(JSON.stringify(answered(history, true), reversed)));
      expect(await body()).toBe("New\n");
    });

    it("reports what a person decided beside the chat", async () => {
      const { workspace, body } = await setUp();
      const { history } = await request(workspace, [user("Add")], [append("A")]);
      await workspace.proposals.accept((await workspace.proposals.list()).items[0].id, {
        amend: { c1: "Z" },
      });
      for (const answer of [true, false]) {
        expect((await request(workspace, answered(history, answer))).heard[0]).toMatch(
          /their own wording.*Z/,
        );
      }
      expect(await body()).toBe(`${plan}\nZ\n`);
    });

    it("gives a success for what a person accepted beside the chat before writing on", async () => {
      const { workspace, body } = await setUp();
      const { history } = await request(workspace, [user("Add")], [append("A")]);
      await workspace.proposals.accept((await workspace.proposals.list()).items[0].id);
      for (const before of [history, answered(history, true), answered(history, false)]) {
        const settled = await settleApprovals(workspace, [...before, user("Hello")]);
        expect((await request(workspace, settled)).heard).toEqual([
          expect.stringContaining('"success":true,"status":"applied"'),
        ]);
      }
      expect(await body()).toBe(`${plan}\nA\n`);
    });
  });

  describe("the UI message stream", () => {
    /** The class under `useChat`, with a transport that stands for the app's route. */
    function openChat(workspace: Workspace, ...steps: Call[][]) {
      const model = scripted(...steps);
      const state = {
        status: "ready" as const,
        error: undefined,
        messages: [] as UIMessage[],
        pushMessage: (message) => void state.messages.push(message),
        popMessage: () => void state.messages.pop(),
        replaceMessage: (index, message) => void state.messages.splice(index, 1, structuredClone(message)),
        snapshot: (value) => structuredClone(value),
      };
      const transport = {
        reconnectToStream: async () => null,
        async sendMessages({ messages: sent }) {
          const tools = createTools(workspace, { include: allTools, approve: "chat", sessionId: "chat" });
          const settled = await settleApprovals(workspace, JSON.parse(JSON.stringify(sent)) as UIMessage[], {
            sessionId: "chat",
          });
          const messages = await ai.convertToModelMessages(
            await ai.validateUIMessages({ messages: settled, tools }),
            { tools },
          );
          return ai
            .streamText({ model, tools, messages, stopWhen: ai.stepCountIs(5) })
            .toUIMessageStream({ originalMessages: settled });
        },
      };
      class Chat extends ai.AbstractChat<UIMessage> {}
      const chat = new Chat({
        state,
        transport,
        sendAutomaticallyWhen: ai.lastAssistantMessageIsCompleteWithApprovalResponses,
      });
      const parts = () =>
        chat.messages.flatMap((message) => message.parts).filter((part) => "toolCallId" in part);
      const finished = () =>
        vi.waitFor(
          () => {
            expect(chat.error).toBeUndefined();
            expect([chat.status, chat.lastMessage.parts.at(-1)]).toMatchObject(["ready", { text: "Done" }]);
          },
          { interval: 5, timeout: 10_000 },
        );
      return { chat, parts, finished, model, heard: () => heard(model) };
    }

    it("applies what is approved, records what is denied, and words it alike on later turns", async () => {
      const { workspace, body } = await setUp();
      const { chat, parts, finished, heard } = openChat(workspace, [append("A", "a"), append("B", "b")]);
      await chat.sendMessage({ text: "Add" });
      expect(parts().map(({ state }) => state)).toEqual(["approval-requested", "approval-requested"]);
      await chat.addToolApprovalResponse({ id: parts()[0].approval.id, approved: false, reason: "too long" });
      await chat.addToolApprovalResponse({ id: parts()[1].approval.id, approved: true });
      await finished();
      expect(parts()).toMatchObject([
        { state: "output-denied" },
        { state: "output-available", output: { status: "applied" } },
      ]);
      expect(await body()).toBe(`${plan}\nB\n`);
      const denial = heard().find((text) => text.startsWith("Rejected"));
      expect(denial).toMatch(/nothing changed.*too long/);
      await chat.sendMessage({ text: "Thanks" });
      expect(heard()).toContain(denial);
      expect(await statuses(workspace)).toEqual(["rejected", "applied"]);
    });

    const read: Call = ["getDocText", { docId }, "r"];
    it.each([
      ["a denial", [append("A")], false],
      ["an approved edit and a read", [append("A"), read], true],
      ["a denied edit and a read", [append("A"), read], false],
    ])("starts each request with the one before, after %s", async (_name, calls, approved) => {
      const { workspace } = await setUp();
      const { chat, parts, finished, model } = openChat(workspace, calls);
      await chat.sendMessage({ text: "Add" });
      await chat.addToolApprovalResponse({ id: parts()[0].approval.id, approved });
      await finished();
      await chat.sendMessage({ text: "Thanks" });
      await chat.sendMessage({ text: "Bye" });
      const prompts = model.doStreamCalls.map(({ prompt }) => JSON.parse(JSON.stringify(prompt)));
      expect(prompts).toHaveLength(4);
      for (const [index, prompt] of prompts.slice(0, -1).entries())
        expect(prompts[index + 1].slice(0, prompt.length)).toEqual(prompt);
    });

    it("sends a message that was saved as requested and as finished once", async () => {
      const { workspace } = await setUp();
      const { chat, parts, finished, heard } = openChat(workspace, [append("A")]);
      await chat.sendMessage({ text: "Add" });
      const requested = structuredClone(chat.lastMessage);
      await chat.addToolApprovalResponse({ id: parts()[0].approval.id, approved: true });
      await finished();
      chat.messages = chat.messages.toSpliced(1, 0, requested);
      await chat.sendMessage({ text: "Thanks" });
      expect(heard()).toEqual([expect.stringContaining('"status":"applied"')]);
    });

    it("goes on, and deletes nothing, when the user writes instead of answering", async () => {
      const { workspace } = await setUp();
      const { chat, finished, heard } = openChat(workspace, [["deleteDocument", { docId, confirm: true }]]);
      await chat.sendMessage({ text: "Delete it" });
      await chat.sendMessage({ text: "Never mind" });
      await finished();
      expect(heard()).toEqual([expect.stringMatching(/nothing changed/)]);
      expect(await statuses(workspace)).toEqual(["rejected"]);
      expect((await workspace.documents.list()).total).toBe(1);
    });

    it("gives a success for what a person accepted in the editor before writing on", async () => {
      const { workspace, body } = await setUp();
      const { chat, finished, heard } = openChat(workspace, [append("A")]);
      await chat.sendMessage({ text: "Add" });
      await workspace.proposals.accept((await workspace.proposals.list()).items[0].id);
      await chat.sendMessage({ text: "Thanks" });
      await finished();
      expect(heard()).toEqual([expect.stringContaining('"success":true,"status":"applied"')]);
      expect(await body()).toBe(`${plan}\nA\n`);
    });

    it("takes a partial, amended decision from the app's own review", async () => {
      const { workspace, body } = await setUp();
      const edits = [
        ["at 2", "at 3"],
        ["Room 4", "Room 5"],
        ["end", "finish"],
      ].map(([find, content]) => ({ op: "replaceText", find, content }));
      const { chat, parts, finished, heard } = openChat(workspace, [["editDocument", { docId, edits }]]);
      await chat.sendMessage({ text: "Edit" });
      const [{ toolCallId, approval }] = parts();
      const [proposal] = (await workspace.proposals.list({ toolCallId, status: "pending" })).items;
      await workspace.proposals.accept(proposal.id, { only: ["c1", "c3"], amend: { c1: "Meet at 4" } });
      await chat.addToolApprovalResponse({ id: approval.id, approved: true });
      await finished();
      expect(heard()[0]).toMatch(/NOT applied: c2.*Meet at 4/);
      expect(await body()).toBe(plan.replace("at 2", "at 4").replace("end", "finish"));
    });
  });
});

it("reads the results that a stored chat holds from the first release", async () => {
  const tools = createTools(createAgentDocs({ storage: inMemoryStorage() }).workspace("u"));
  const stored = {
    getDocText: { title: "Plan", version: 1, markdown: "#1abc\nMeet at 2", next: null, pendingProposals: 0 },
    searchDocuments: {
      count: 1,
      results: [{ docId, type: "document", title: "Plan", ref: "1abc", text: "Meet at 2" }],
    },
    document: {
      items: [{ id: docId, type: "document", title: "Meet at 2", summary: "", tags: [] }],
      total: 1,
      page: 1,
      pageSize: 20,
    },
  };
  for (const [name, output] of Object.entries(stored)) {
    const { value } = await tools[name].toModelOutput({ output: { success: true, ...output } });
    expect(value).toContain("Meet at 2");
    expect(value).not.toContain("undefined");
  }
});
