import { createTools, memoryMiddleware } from "@agent-docs/core";
import { expect, it } from "vitest";
import { latest, plan } from "./harness.ts";

const { setUp, ai, scripted } = latest;

it("takes a zero as a field left out, and a value sent as its JSON text", async () => {
  const { call, workspace, body, refs } = await setUp(plan, { approve: () => true });
  await workspace.documents.create({ title: "Answer" });
  const filled = { action: "list", id: "", page: 0, pageSize: "1", version: 0, from: 0 };
  expect(await call("document", filled)).toMatchObject({ total: 2, page: 1, pageSize: 1 });
  expect(await call("checkNodes", { docId: "plan", nodeRefs: JSON.stringify(refs) })).toMatchObject({
    foundCount: 5,
  });
  expect(await call("findDocumentByTitle", { query: " plan ", exact: "true" })).toMatchObject({ count: 1 });
  const edits = JSON.stringify([{ op: "replaceText", find: "2", content: "3", all: "false" }]);
  await call("editDocument", { docId: "plan", edits });
  expect(await body()).toBe(plan.replace("2", "3"));
  expect(await call("editDocument", { docId: "plan", edits: "[{" })).toMatchObject({ code: "invalid_input" });
});

it("does not let version 0 stand for a read", async () => {
  const { call } = await setUp();
  const result = await call("setDocumentFromMarkdown", { docId: "plan", markdown: "Gone", version: 0 });
  expect(result).toMatchObject({ code: "invalid_input", message: expect.stringMatching(/^Read the whole/) });
});

it("reads the excerpt when summarize fails, and tells the host", async () => {
  const errors: unknown[] = [];
  const summarize = () => Promise.reject(new Error("Rate limit"));
  const { call } = await setUp("Meet at 2", { onError: (error) => errors.push(error) }, { summarize });
  expect(await call("document", { action: "read", id: "plan" })).toMatchObject({ summary: "Meet at 2" });
  expect(errors).toEqual([new Error("Rate limit")]);
});

it("takes null options and a blank session id, and refuses at once what cannot work", async () => {
  const { docs, workspace } = await setUp();
  await docs.workspace("ada", null as never).memory.remember({ content: "Likes tea" });
  workspace.subscribe(() => {}, null as never)();
  expect(createTools(workspace, null as never)).toHaveProperty("remember");
  for (const options of [null, { sessionId: "" }, { sessionId: null }]) {
    const model = scripted();
    const middleware = memoryMiddleware(workspace, options as never);
    await ai.generateText({ model: ai.wrapLanguageModel({ model, middleware }), prompt: "Hi" });
    expect(JSON.stringify(model.doGenerateCalls[0].prompt)).toContain("Likes tea");
  }
  for (const make of [createTools, memoryMiddleware]) {
    expect(() => make(docs as never)).toThrow(/docs\.workspace\(userId\)/);
    expect(() => make(workspace, { sessionId: 7 as never })).toThrow(/sessionId/);
  }
  expect(() => workspace.subscribe(undefined as never)).toThrow(/listener/);
});

it("stores nothing of a page's header and notes when a model writes the page back", async () => {
  const { call, read, workspace, body } = await setUp("Meet at 2\n\n[version 1]\n", { approve: () => true });
  await workspace.proposals.create("plan", { delete: true });
  const page = await read("getDocText", { docId: "plan" });
  expect(page).toMatch(/^\["Plan", version 1\].*again\.\]$/s);
  await call("setDocumentFromMarkdown", { docId: "plan", markdown: page.replace("at 2", "at 3") });
  expect(await body()).toBe("Meet at 3\n\n[version 1]\n");
});

it.each([
  ["moveDocument", { docId: "plan", parentId: "other" }, /parentId.*`newParentId`/],
  ["getDocText", { document_id: "plan" }, /document_id.*`docId`/],
  [
    "editDocument",
    { docId: "plan", edits: [{ op: "replaceText", nodeRef: "2", find: "e", content: "" }] },
    /nodeRef.*`ref`/,
  ],
  [
    "editDocument",
    { docId: "plan", edits: [{ op: "delete", ref: "2", find: "at 2" }] },
    /"delete" does not take `find`/,
  ],
  [
    "document",
    { action: "update", docId: "plan", title: "A", parentId: "other" },
    /does not take `parentId`/,
  ],
  ["document", { action: "list", parentId: "plan", tag: "draft" }, /does not take `tag`/],
  ["remember", { content: "Is in Kyoto", expiresAt: "3d" }, /has passed: it is now \d{4}-/],
  ["appendContent", { docId: "plan", content: "## Bags\\n\\n- tent\\n- map" }, /escaped twice/],
  ["document", { action: "create", title: "A", content: "- tent\\n- map" }, /escaped twice/],
])("refuses %s with %j, and names the cause", async (name, input, message) => {
  const { call, workspace } = await setUp(plan, { needsApproval: false });
  const before = await workspace.export();
  expect(await call(name, input)).toMatchObject({
    code: "invalid_input",
    message: expect.stringMatching(message),
  });
  expect((await workspace.export()).documents).toEqual(before.documents);
});

it("takes a title for any id, and answers as it does to the id", async () => {
  const { call, workspace } = await setUp();
  await workspace.documents.create({ title: "Menu" });
  const titles = async () => (await workspace.documents.tree()).map(({ title }) => title);
  await call("document", { action: "move", docId: "Menu", before: "Plan" });
  expect(await titles()).toEqual(["Menu", "Plan"]);
  const astray = { action: "move", docId: "Plan", parentId: "Menu", before: "Menu" };
  expect(await call("document", astray)).toMatchObject({ code: "invalid_input" });
  await call("reorderDocument", { activeId: "Menu", overId: "Plan" });
  expect(await titles()).toEqual(["Plan", "Menu"]);
  const edits = [{ op: "replaceText", find: "l", content: "L" }];
  const { nodes } = await call("editDocument", { docId: "Plan", edits });
  expect(nodes.map(({ markdown }) => markdown)).toContain("- salt");
});

it("asks before it remembers a password that only its key gives away", async () => {
  const { call } = await setUp();
  const content = "purple monkey dishwasher";
  expect(await call("remember", { key: "wifi_password", content })).toMatchObject({ status: "pending" });
  expect(await call("remember", { key: "band", content })).toMatchObject({ status: "applied" });
});

it("takes an unknown argument with no value, and a backslash that is meant", async () => {
  const { call, body } = await setUp(plan, { needsApproval: false });
  const content = "Split on `\\n\\n`, in C:\\new\\notes, where $a \\neq b$";
  await call("appendContent", { docId: "plan", content, position: null });
  expect(await body()).toBe(`${plan}\n${content}\n`);
});

it("keeps to the host's page size and count of tokens", async () => {
  const settings = { limits: { pageSize: 3 }, countTokens: (text: string) => text.length * 2 };
  const { call } = await setUp("A few words.\n\n".repeat(1000), {}, settings);
  const results = [
    await call("findDocumentByTitle", { query: "plan" }),
    await call("document", { action: "list" }),
    await call("searchDocuments", { query: "few", exact: true }),
    await call("history", { action: "changes" }),
  ];
  expect(results).toMatchObject([{ count: 1 }, { total: 1 }, { count: 3, total: 1000 }, { success: true }]);
  expect((await call("getDocText", { docId: "plan" })).markdown.length).toBeLessThan(4000);
});
