import {
  allTools,
  bindTools,
  compactTools,
  createTools,
  defaultTools,
  settleApprovals,
  toolCatalog,
} from "@agent-docs/core";
import { expect, it } from "vitest";
import { latest, onEachSdk, plan } from "./harness.ts";

const editor = { getDocument: () => null };

it("selects tools by group and name", async () => {
  const { workspace } = await latest.setUp();
  const names = (options = {}) => Object.keys(createTools(workspace, options));
  const editorTools = ["getDocumentText", "getDocumentStructure"];
  expect(names()).toEqual([...compactTools, "history", "withdrawProposal"]);
  expect(names({ editor })).toEqual([...defaultTools, ...editorTools]);
  expect(names({ include: allTools, editor })).toEqual(toolCatalog.map(({ name }) => name));
  expect(allTools.filter((name) => !names({ include: allTools }).includes(name))).toEqual(editorTools);
  expect(names({ include: compactTools })).toEqual([...compactTools]);
  expect(names({ include: ["appendToDocument", "time"], prefix: "kb_" })).toEqual([
    "kb_getCurrentTime",
    "kb_appendToDocument",
  ]);
  expect(names({ include: [] })).toEqual([]);
});

it.each([
  [{ include: ["node"] }, /"node".*nodes/],
  [{ include: ["editor"] }, /`editor` option/],
  [{ prefix: "知识库." }, /prefix/],
  [{ approve: true }, /approve/],
  [{ readonly: true }, /"readonly".*readOnly/],
  [{ readOnly: "true" }, /readOnly/],
  [{ disabledEffects: ["erase"] }, /disabledEffects/],
  [{ timeZone: "Mars/Olympus" }, /Mars/],
])("refuses %o at once", async (options, message) => {
  const { workspace } = await latest.setUp();
  for (const make of [createTools, bindTools]) {
    expect(() => make(workspace, options)).toThrow(
      expect.objectContaining({ code: "invalid_input", message: expect.stringMatching(message) }),
    );
  }
});

it("refuses an unknown option of settleApprovals", async () => {
  const { workspace } = await latest.setUp();
  await expect(settleApprovals(workspace, [], { sessionID: "s" } as never)).rejects.toThrow(/sessionId/);
});

it("tells each tool's effects, and switches one off in every tool", async () => {
  const having = (effect) =>
    toolCatalog.filter(({ effects }) => effects.includes(effect)).map(({ name }) => name);
  expect(having("delete")).toEqual(expect.arrayContaining(["document", "deleteDocument", "remember"]));
  expect(having("remember")).toEqual(expect.arrayContaining(["document", "remember", "editDocument"]));
  const { workspace, tools, call } = await latest.setUp(plan, {
    disabledEffects: ["delete", "remember"],
    needsApproval: false,
  });
  const { id } = await workspace.memory.remember({ content: "Likes tea" });
  expect(Object.keys(tools).filter((name) => ["remember", "deleteDocument"].includes(name))).toEqual([]);
  expect(tools.document.description).not.toMatch(/delete/);
  const results = [
    await call("document", { action: "delete", docId: "plan" }),
    await call("document", { action: "create", type: "memory", title: "A", content: "A" }),
    await call("appendContent", { docId: id, content: "And coffee" }),
    await call("appendContent", { docId: "plan", content: "More" }),
  ];
  expect(results.map(({ code }) => code)).toEqual(["invalid_input", "forbidden", "forbidden", undefined]);
});

onEachSdk(({ setUp, turn }) => {
  it("holds a read-only knowledge base beside the user's own workspace", async () => {
    const { docs, tools, body } = await setUp(plan, { needsApproval: false });
    const shared = docs.workspace("shared");
    await shared.documents.create({ id: "plan", title: "Handbook", content: "Rules\n" });
    const library = createTools(shared, {
      include: allTools,
      readOnly: true,
      prefix: "kb_",
      needsApproval: false,
    });
    const readers = toolCatalog.filter(
      ({ name, group, readOnly }) =>
        (readOnly && group !== "editor") || name === "document" || name === "history",
    );
    expect(Object.keys(library)).toEqual(readers.map(({ name }) => `kb_${name}`));
    expect(library.kb_getDocStructure.description).toContain("kb_getDocText");
    const { outputs } = await turn({ ...tools, ...library }, [
      [
        ["kb_document", { action: "read", id: "plan" }],
        ["kb_document", { action: "delete", id: "plan" }],
        ["kb_document", { action: "create", title: "New" }],
        ["appendContent", { docId: "plan", content: "Mine" }],
      ],
    ]);
    expect(outputs).toMatchObject([
      { title: "Handbook" },
      { code: "invalid_input" },
      { code: "invalid_input" },
      { success: true },
    ]);
    expect((await shared.documents.list()).items).toMatchObject([{ version: 1 }]);
    expect(await body()).toContain("Mine");
  });
});

it("words a result alike when it is passed by itself, as Mastra does", async () => {
  const { tools, call, read } = await latest.setUp();
  const output = await call("getDocText", { docId: "plan" });
  expect(tools.getDocText.toModelOutput(output)).toEqual({
    type: "text",
    value: await read("getDocText", { docId: "plan" }),
  });
});
