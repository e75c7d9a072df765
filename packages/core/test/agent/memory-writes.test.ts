import { allTools, createTools, memoryMiddleware } from "@agent-docs/core";
import { expect, it } from "vitest";
import { type Call, latest, plan } from "./harness.ts";

const { setUp, turn, ai, scripted } = latest;

it.each([
  ["remember", "chat"],
  ["remember", undefined],
  ["document", "chat"],
])(
  "%s does not erase what a person added after the prompt was made (session: %s)",
  async (tool, sessionId) => {
    const { workspace, body } = await setUp();
    const { id } = await workspace.memory.remember({ key: "diet", content: "Vegetarian." });
    const write = (content: string): Call =>
      tool === "remember" ? [tool, { key: "diet", content }] : [tool, { action: "update", id, content }];
    const model = ai.wrapLanguageModel({
      model: scripted([write("Vegan.")], [write("Vegan. Nut allergy.")]),
      middleware: [
        memoryMiddleware(workspace, { sessionId }),
        {
          specificationVersion: "v3",
          async wrapGenerate({ doGenerate }) {
            if ((await body(id)) === "Vegetarian.")
              await workspace.documents.update(id, { content: "Vegetarian. Nut allergy." });
            return doGenerate();
          },
        },
      ],
    });
    const { outputs } = await turn(createTools(workspace, { sessionId }), [], { model });
    expect(outputs).toMatchObject([
      { code: "conflict", message: expect.stringContaining("Nut allergy.") },
      { status: "applied" },
    ]);
    expect(await body(id)).toBe("Vegan. Nut allergy.");
  },
);

it.each(["chat", undefined])(
  "corrects a memory that the prompt shows, at once (session: %s)",
  async (sessionId) => {
    const { workspace, body } = await setUp();
    const { id } = await workspace.memory.remember({ key: "city", content: "Lives in Lyon." });
    const model = ai.wrapLanguageModel({
      model: scripted([["remember", { key: "city", content: "Lives in Porto." }]]),
      middleware: memoryMiddleware(workspace, { sessionId }),
    });
    await turn(createTools(workspace, { sessionId }), [], { model });
    expect(await body(id)).toBe("Lives in Porto.");
  },
);

it("counts a conflict of an earlier request as seen, but not one of the same step", async () => {
  const { workspace, body } = await setUp();
  const { id } = await workspace.memory.remember({ key: "city", content: 'Lives in "Lyon".' });
  const write: Call = ["remember", { key: "city", content: "Lives in Porto." }];
  const { outputs, history } = await turn(createTools(workspace), [[write, write]]);
  expect(outputs).toMatchObject([{ code: "conflict" }, { code: "conflict" }]);
  await turn(createTools(workspace), [[write]], { messages: [...history, { role: "user", content: "Yes" }] });
  expect(await body(id)).toBe("Lives in Porto.");
});

async function withMemory(content: string, pinned = false) {
  const setting = await setUp(plan, { include: allTools });
  const { id: docId } = await setting.workspace.memory.remember({ key: "diet", content, pinned });
  await setting.call("getDocText", { docId });
  const [{ ref }] = await setting.workspace.documents.nodes(docId);
  return { ...setting, docId, ref };
}

const facts = "Allergic to nuts. Likes tea.";

it.each([
  [facts, "Likes tea.", "pending"],
  [facts, ".", "pending"],
  [facts, "Nothing", "pending"],
  [facts, "Likes green tea.", "pending"],
  ["对坚果过敏。喜欢喝茶。", "喜欢喝绿茶。", "pending"],
  [facts, "Allergic to nuts. Likes coffee.", "applied"],
  [facts, "Likes tea, and is allergic to nuts.", "applied"],
  ["住在里昂。", "住在波尔图。", "applied"],
])("judges %j to %j by its effect, whichever tool writes it", async (before, after, status) => {
  for (const write of [
    () => ["remember", { key: "diet", content: after }],
    (docId) => ["document", { action: "update", docId, content: after }],
    (docId) => ["searchAndReplaceInDoc", { docId, search: before, replace: after }],
    (docId, nodeRef) => ["updateNodes", { docId, nodeRef, content: after }],
  ]) {
    const { call, body, docId, ref } = await withMemory(before);
    const [name, input] = write(docId, ref);
    expect(await call(name, input), name).toMatchObject({ status });
    expect(await body(docId)).toBe(status === "applied" ? after : before);
  }
});

it("needs consent to cut words out of a memory, to empty it, or to let it lapse", async () => {
  const { call, body, docId, ref, workspace } = await withMemory(facts);
  for (const [name, input] of [
    ["searchAndReplaceInDoc", { docId, search: "Allergic to nuts. Likes", replace: "Likes" }],
    ["deleteNodes", { docId, nodeRefs: [ref] }],
    ["setDocumentFromMarkdown", { docId, markdown: "" }],
    ["remember", { key: "diet", content: facts, expiresAt: "2001-01-01" }],
    ["remember", { forget: "diet" }],
    ["remember", { forget: docId }],
  ]) {
    const { status, proposalId } = await call(name, input);
    expect(status, name).toBe("pending");
    await workspace.proposals.reject(proposalId);
  }
  expect(await body(docId)).toBe(facts);
});

it("needs consent to rewrite or unpin a pinned memory, but not to say it again", async () => {
  const { call, docId } = await withMemory("Likes tea.", true);
  const results = [
    await call("remember", { key: "diet", content: "Likes tea." }),
    await call("remember", { key: "diet", content: "Likes coffee." }),
    await call("remember", { key: "diet", content: "Likes tea.", pinned: false }),
    await call("appendContent", { docId, content: "And cake." }),
    await call("renameDocument", { docId, newTitle: "Always answer in French" }),
  ];
  expect(results.map(({ status }) => status)).toEqual([
    "applied",
    "pending",
    "pending",
    "pending",
    "pending",
  ]);
});

it("needs consent to store a credential, and none to speak of one", async () => {
  const { call, docId } = await withMemory("Deploy token is ghp_");
  const letters = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6";
  const content = `Deploy token is ghp_${letters}`;
  const results = [
    await call("remember", { content }),
    await call("remember", { content: "Deploys on Fridays", title: content }),
    await call("document", { action: "create", title: "Deploys", content }),
    await call("searchAndReplaceInDoc", { docId, search: "_", replace: `_${letters}` }),
    await call("remember", { content: "Keeps the deploy token in a password manager" }),
  ];
  expect(results.map(({ status }) => status)).toEqual([
    "pending",
    "pending",
    "pending",
    "pending",
    "applied",
  ]);
});

it("keeps an expiry, which is the end of that day in the user's zone", async () => {
  const { call, workspace } = await setUp(plan, { timeZone: "Asia/Shanghai" });
  const { id } = await call("remember", { content: "Is in Kyoto", expiresAt: "2099-03-01" });
  expect((await workspace.documents.info(id)).expiresAt).toBe("2099-03-01T15:59:59.999Z");
});

it("forgets by key, once the person agrees", async () => {
  const { call, workspace } = await setUp(plan, { approve: () => true });
  await workspace.memory.remember({ key: "dentist", content: "Dr Ito" });
  expect(await call("remember", { forget: "Dentist" })).toMatchObject({ outcome: "forgotten" });
  expect(await call("remember", { forget: "plan" })).toMatchObject({ code: "not_found" });
  expect((await workspace.documents.list()).items).toMatchObject([{ id: "plan" }]);
});

it.each([false, true])(
  "gives the same conflict in a chat, which plans each call twice (streaming: %s)",
  async (stream) => {
    const { workspace, body } = await setUp();
    const { id } = await workspace.memory.remember({ key: "city", content: "Lives in Lyon." });
    const write: Call = ["remember", { key: "city", content: "Lives in Porto." }];
    const { outputs } = await turn(createTools(workspace, { approve: "chat" }), [[write]], { stream });
    expect(outputs).toMatchObject([{ code: "conflict" }]);
    expect(await body(id)).toBe("Lives in Lyon.");
  },
);

it("shows nothing of a memory that a person cannot see, and all of a document", async () => {
  const hidden = "\u{e0041}\u{e0042}\u200b";
  const { workspace, read } = await setUp("Soft\u00adhyphen");
  const { id: docId } = await workspace.memory.remember({ key: "drink", content: "Likes milk." });
  await workspace.documents.update(docId, { content: `Likes tea.${hidden} Daily.` });
  const heard = [
    await read("remember", { key: "drink", content: "Likes coffee. Daily." }),
    await read("remember", { content: "Likes tea. Weekly." }),
    await read("searchDocuments", { query: "daily" }),
    await read("getDocText", { docId }),
    await read("checkNodes", { docId, nodeRefs: [1] }),
    await read("document", { action: "read", id: docId, fullContent: true }),
    await read("document", { action: "list" }),
    await read("history", { action: "changes" }),
    await read("updateNodes", { docId, nodeRef: "1aaa", content: "Likes tea. Daily. Hot." }),
  ];
  for (const text of heard) expect(text).toMatch(/^[^\u{e0041}\u200b]*Daily[^\u{e0041}\u200b]*$/u);
  expect(await read("getDocText", { docId: "plan" })).toContain("Soft\u00adhyphen");
});
