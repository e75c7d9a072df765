import { allTools, createTools } from "@agent-docs/core";
import { expect, it, vi } from "vitest";
import { onEachSdk, plan } from "./harness.ts";

const editor = {
  getDocument: () => ({
    docId: "plan",
    title: "Plan",
    content: "# Plan\n\n## Unsaved\n",
    metadata: { a: 1 },
  }),
};
const everything = { include: allTools, editor };
const docId = "plan";

/** For each tool that writes a body: an input, and what it makes of the plan. */
const bodyWrites = (refs: string[]) =>
  [
    ["updateNodes", { docId, nodeRef: refs[1], content: "Meet at 3" }, plan.replace("at 2", "at 3")],
    [
      "replaceNodes",
      { docId, nodeRef: `#${refs[1]}`, content: "## When" },
      plan.replace("Meet at 2", "## When"),
    ],
    ["insertNodesBefore", { docId, nodeRef: refs[2], content: "New" }, plan.replace("Room", "New\n\nRoom")],
    ["insertNodesAfter", { docId, nodeRef: 2, content: "New" }, plan.replace("Room", "New\n\nRoom")],
    ["deleteNodes", { docId, nodeRefs: [refs[1], refs[2]] }, plan.replace("Meet at 2\n\nRoom 4\n\n", "")],
    ["appendContent", { docId, content: "New" }, `${plan}\nNew\n`],
    ["appendToDocument", { docId, content: "New" }, `${plan}\nNew\n`],
    ["prependContent", { docId, content: "New" }, plan.replace("Meet", "New\n\nMeet")],
    ["searchAndReplaceInDoc", { docId, search: "4", replace: "$$5" }, plan.replace("4", () => "$$5")],
    ["setDocumentFromMarkdown", { docId, markdown: "# Plan\n\nNew\n", version: 1 }, "# Plan\n\nNew\n"],
    ["document", { action: "update", id: docId, type: "memory", content: "New\n", version: 1 }, "New\n"],
    [
      "editDocument",
      {
        docId,
        edits: [
          { op: "replaceText", find: " at 2", content: "", ref: null, all: null },
          { op: "move", ref: refs[2], before: "", after: refs[4], content: null },
        ],
      },
      "# Plan\n\nMeet\n\n- salt\n- flour\n\nThe end\n\nRoom 4\n",
    ],
  ] as const;

/** For each other tool that takes an id. */
const otherCalls = [
  ["document", { action: "read", id: docId }],
  ["document", { action: "read", id: docId, fullContent: true }],
  ["document", { action: "update", id: docId, title: "Other" }],
  ["document", { action: "delete", id: docId }],
  ["getDocumentTree", { parentId: docId }],
  ["getDocumentInfo", { docId }],
  ["createDocument", { title: "Child", parentId: docId }],
  ["renameDocument", { docId, newTitle: "Other" }],
  ["updateDocumentMetadata", { docId, metadata: { a: 1 } }],
  ["moveDocument", { docId }],
  ["moveDocument", { docId: "own", newParentId: docId }],
  ["reorderDocument", { activeId: "own", overId: docId }],
  ["deleteDocument", { docId, confirm: true }],
  ["checkNodes", { docId, nodeRefs: ["2"] }],
  ["getDocStructure", { docId }],
  ["getDocText", { docId }],
  ["getDocText", { docId, outline: true }],
  ["searchDocuments", { docId, query: "salt" }],
  ["document", { action: "merge", docId: "own", toDocId: docId }],
  ["document", { action: "list", parentId: docId }],
  ["history", { action: "changes", docId }],
  ["history", { action: "undo", docId }],
  ["history", { action: "restore", docId }],
] as const;

onEachSdk(({ setUp, turn }) => {
  const names = bodyWrites([]).map(([name], index) => [name, index] as const);

  it.each(names)("%s changes a body only once a person accepts", async (name, index) => {
    const { workspace, refs, call, body } = await setUp(plan, { ...everything, sessionId: "chat" });
    const [, input, expected] = bodyWrites(refs)[index];
    const result = await call(name, input);
    expect(result).toMatchObject({ success: false, status: "pending", code: "pending" });
    expect(await body()).toBe(plan);
    await workspace.proposals.accept(result.proposalId);
    expect(await body()).toBe(expected);
    expect((await workspace.history.list(docId)).items[0]).toMatchObject({
      byAgent: true,
      sessionId: "chat",
    });
  });

  it.each(names)("%s succeeds through a hook, and with consent off", async (name, index) => {
    for (const options of [{ approve: () => true }, { needsApproval: false }]) {
      const { workspace, refs, call, body } = await setUp(plan, { ...everything, ...options });
      const [, input, expected] = bodyWrites(refs)[index];
      expect(await call(name, input)).toMatchObject({ success: true, status: "applied" });
      expect(await body()).toBe(expected);
      expect((await workspace.proposals.list()).total).toBe("approve" in options ? 1 : 0);
    }
  });

  it.each([{}, { approve: () => true }, { needsApproval: false }, { approve: "chat" as const }])(
    "finds nothing of another user's, and changes nothing, with %o",
    async (options) => {
      const { docs, workspace, refs } = await setUp();
      await workspace.memory.remember({ content: "Likes salt" });
      const other = docs.workspace("ada2");
      await other.documents.create({ id: "own", title: "Own" });
      const before = [await workspace.export(), await other.export()];
      const tools = createTools(other, { ...everything, ...options });
      const calls = [...bodyWrites(refs), ...otherCalls].map(([name, input]) => [name, input]);
      const { outputs } = await turn(tools, [calls]);
      expect(outputs.map(({ code }, index) => [calls[index][0], code])).toEqual(
        calls.map(([name]) => [name, "not_found"]),
      );
      const finds = await turn(tools, [
        [
          ["searchDocuments", { query: "salt" }],
          ["findDocumentByTitle", { query: "Plan" }],
          ["document", { action: "list", keyword: "salt" }],
          ["getDocumentTree", {}],
        ],
      ]);
      expect(finds.outputs).toMatchObject([
        { count: 0 },
        { count: 0 },
        { total: 0 },
        { tree: [{ id: "own" }] },
      ]);
      expect([await workspace.export(), await other.export()]).toEqual(before);
    },
  );

  it("refuses faulty input with a result that names the field", async () => {
    const { tools } = await setUp(plan, everything);
    const names = Object.keys(tools);
    const { outputs } = await turn(tools, [names.map((name) => [name, { from: [], docId: 7 }])]);
    expect(outputs).toHaveLength(names.length);
    for (const output of outputs) {
      expect(output).toEqual({
        success: false,
        code: "invalid_input",
        message: expect.stringMatching(/input\.\w+/),
      });
    }
  });

  it("refuses calls that cannot be carried out, and says how to mend them", async () => {
    const { workspace, call, refs, body } = await setUp(plan, { approve: () => true });
    await workspace.documents.create({ id: "child", title: "Child", parentId: docId });
    const refusals = [
      ["document", { action: "create" }, "invalid_input", /title/],
      ["document", { action: "update", id: docId }, "invalid_input", /title.*content.*tags/],
      ["document", { action: "update", id: docId, content: "New" }, "invalid_input", /Read the whole/],
      ["remember", { content: " " }, "invalid_input", /content/],
      ["deleteDocument", { docId, confirm: false }, "invalid_input", /confirm/],
      ["moveDocument", { docId, newParentId: "child" }, "invalid_input", /./],
      ["updateDocumentMetadata", { docId, metadata: "{" }, "invalid_input", /JSON object/],
      ["updateDocumentMetadata", { docId, metadata: [1] }, "invalid_input", /metadata/],
      ["updateNodes", { docId, nodeRef: "2", content: "New" }, "invalid_input", /full ref/],
      ["deleteNodes", { docId, nodeRefs: ["99abc"] }, "not_found", /Read it again/],
      ["searchAndReplaceInDoc", { docId, search: "nowhere", replace: "" }, "no_match", /./],
      ["searchAndReplaceInDoc", { docId, search: "e", replace: "" }, "ambiguous_match", /all/],
      ["editDocument", { docId, edits: [{ op: "update", ref: refs[1] }] }, "invalid_input", /content/],
      ["editDocument", { docId, edits: [] }, "invalid_input", /nothing changed/],
      ["appendContent", { docId, content: " " }, "invalid_input", /nothing changed/],
      ["getDocText", { docId, section: "Budget" }, "not_found", /heading/],
      ["getDocText", { docId, from: "soon" }, "invalid_input", /from/],
    ] as const;
    for (const [name, input, code, message] of refusals) {
      expect(await call(name, input), name).toMatchObject({
        success: false,
        code,
        message: expect.stringMatching(message),
      });
    }
    expect(await body()).toBe(plan);
  });

  it("tells the time in the host's locale and zone", async () => {
    const { call } = await setUp(plan, { locale: "zh-CN", timeZone: "Asia/Shanghai" });
    vi.useFakeTimers({ now: Date.UTC(2027, 0, 1, 20), toFake: ["Date"] });
    const result = await call("getCurrentTime", {}).finally(() => vi.useRealTimers());
    expect(result).toMatchObject({
      date: "2027年1月2日",
      time: "04:00:00",
      weekday: "星期六",
      timestamp: Date.UTC(2027, 0, 1, 20),
    });
  });

  it("creates, reads, lists, updates and deletes through `document`", async () => {
    const { workspace, call } = await setUp();
    const { id } = await call("document", {
      action: "create",
      title: "Q2",
      content: "Budget **draft**\n",
      tags: ["a"],
    });
    expect(await call("document", { action: "read", id })).toMatchObject({
      summary: "Budget draft",
      tags: ["a"],
    });
    expect(await call("document", { action: "read", id })).not.toHaveProperty("content");
    await call("document", { action: "update", id, title: "Q3", content: null, tags: null });
    expect(await call("document", { action: "read", id, fullContent: true })).toMatchObject({
      title: "Q3",
      content: "Budget **draft**\n",
      tags: ["a"],
      version: 2,
    });
    expect(await call("document", { action: "list", keyword: "BUDGET", type: "" })).toMatchObject({
      total: 1,
      items: [{ id }],
    });
    const { proposalId } = await call("document", { action: "delete", id });
    expect((await workspace.documents.list()).total).toBe(2);
    await workspace.proposals.accept(proposalId);
    expect((await workspace.documents.list()).total).toBe(1);
  });

  it("remembers, and rewrites its memories freely, but does not delete one", async () => {
    const { call, body } = await setUp();
    const { id } = await call("remember", {
      content: "The user edits in Vim",
      key: "editor",
      title: "",
      pinned: null,
    });
    expect(await call("remember", { content: "The user edits in Helix", key: "editor" })).toMatchObject({
      id,
      outcome: "superseded",
      superseded: "The user edits in Vim",
    });
    expect(await call("remember", { content: "The user edits in Helix now" })).toMatchObject({
      similar: [{ id }],
    });
    await call("searchAndReplaceInDoc", { docId: id, search: "Helix", replace: "Zed" });
    expect(await call("document", { action: "delete", id })).toMatchObject({ status: "pending" });
    expect(await body(id)).toBe("The user edits in Zed");
    expect((await call("remember", { content: "Too long. ".repeat(2000) })).warning).toMatch(/budget/);
  });

  it("arranges the tree", async () => {
    const { workspace, call } = await setUp();
    const { docId: a } = await call("createDocument", { title: "Alpha", parentId: "", description: "First" });
    const { docId: b } = await call("createDocument", { title: "Beta", parentId: a });
    const order = async () => (await call("getDocumentTree", {})).tree.map(({ id }) => id);
    expect((await call("getDocumentTree", {})).tree[1]).toEqual({
      id: a,
      title: "Alpha",
      children: [{ id: b, title: "Beta" }],
    });
    expect(await call("findDocumentByTitle", { query: "ETA" })).toMatchObject({
      count: 1,
      results: [{ id: b, path: ["Alpha", "Beta"] }],
    });
    await call("reorderDocument", { activeId: b, overId: docId });
    expect(await order()).toEqual([b, docId, a]);
    await call("reorderDocument", { activeId: b, overId: docId });
    expect(await order()).toEqual([docId, b, a]);
    await call("moveDocument", { docId, newParentId: null });
    expect(await order()).toEqual([b, a, docId]);
    await call("moveDocument", { docId: b, newParentId: a });
    await call("updateDocumentMetadata", { docId: a, metadata: { x: 1, y: 2 } });
    expect(
      (await call("updateDocumentMetadata", { docId: a, metadata: '{"x":null,"z":[3]}' })).metadata,
    ).toEqual({ y: 2, z: [3] });
    expect((await call("getDocumentInfo", { docId: a })).doc).toMatchObject({
      summary: "First",
      metadata: { y: 2 },
    });
    const { proposalId } = await call("deleteDocument", { docId: a, confirm: true });
    expect((await workspace.proposals.get(proposalId)).diff).toMatch(/Alpha[\s\S]*Beta/);
    expect(await order()).toEqual([a, docId]);
  });

  it("lets a rename rewrite the title node and nothing else", async () => {
    const { workspace, call, body } = await setUp();
    expect(await call("renameDocument", { docId, newTitle: "A\n\nSmuggled" })).toMatchObject({
      code: "invalid_input",
    });
    expect(await call("document", { action: "update", id: docId, title: "A\rB" })).toMatchObject({
      code: "invalid_input",
    });
    for (const newTitle of ["<!-- [x](y) ![i](u) **b**", "Q3"]) {
      expect(await call("renameDocument", { docId, newTitle })).toMatchObject({ success: true });
      expect(await workspace.documents.outline(docId)).toMatchObject([{ text: newTitle }]);
    }
    expect(await body()).toBe(plan.replace("Plan", "Q3"));
  });

  it("reads a document by text, structure, node and search", async () => {
    const { workspace, call, read, refs } = await setUp();
    const [salt, flour] = (await workspace.documents.nodes(docId))[3].children.map((node) => node.ref);
    expect(await read("getDocText", { docId, section: "", from: null })).toBe(
      `[version 1]\n${refs[0]} # Plan\n\n${refs[1]} Meet at 2\n\n${refs[2]} Room 4\n\n` +
        `#${refs[3]}\n${salt} - salt\n${flour} - flour\n\n${refs[4]} The end\n`,
    );
    expect(await call("getDocText", { docId })).toMatchObject({
      text: expect.stringMatching(/^Plan\nMeet/),
      wordCount: 10,
    });
    expect(await call("getDocStructure", { docId })).toMatchObject({
      nodeCount: 7,
      structure: [
        { level: 1 },
        { ref: refs[1], text: "Meet at 2" },
        {},
        { ref: "4", children: [{ ref: salt }, { ref: flour }] },
        {},
      ],
    });
    expect(await call("getDocStructure", { docId, maxDepth: 1 })).toMatchObject({ nodeCount: 5 });
    expect(await call("checkNodes", { docId, nodeRefs: ["3aaa", 99, "intro"] })).toMatchObject({
      foundCount: 1,
      requestedCount: 3,
      nodes: [{ ref: refs[2], markdown: "Room 4", outdated: true }, { found: false }, { found: false }],
    });
    expect((await call("searchDocuments", { query: "room" })).results).toMatchObject([
      { docId, ref: refs[2], text: "Room 4" },
    ]);
    await call("appendContent", { docId, content: "New" });
    expect(await read("getDocText", { docId })).toMatch(/\(pending\) New/);
  });

  it("reads one section, and counts Chinese words", async () => {
    const { call, refs } = await setUp("# A\n\n## 预算\n\n下周三 it's v2.1\n\n## C\n\nOut\n");
    expect(await call("getDocText", { docId, section: refs[1] })).toMatchObject({
      text: "预算\n下周三 it's v2.1",
      wordCount: 7,
      version: null,
    });
  });

  it("counts what it deleted and replaced, and adds to an empty document", async () => {
    const { call, refs, body } = await setUp(plan, { approve: () => true });
    expect(
      await call("searchAndReplaceInDoc", { docId, search: "e", replace: "E", all: true }),
    ).toMatchObject({ replaced: 4 });
    expect(await call("deleteNodes", { docId, nodeRefs: [refs[2], refs[3]] })).toMatchObject({
      deletedCount: 2,
      action: "delete",
    });
    for (const name of ["appendContent", "prependContent"]) {
      const empty = await call("createDocument", { title: name });
      await call(name, { docId: empty.docId, content: "First" });
      expect((await body(empty.docId)).trim()).toBe("First");
    }
  });

  it("reads the open editor, and gives up on one that is silent, broken or empty", async () => {
    const { workspace, call } = await setUp(plan, { editor });
    expect(await call("getDocumentText", {})).toEqual({ success: true, ...editor.getDocument() });
    expect((await call("getDocumentStructure", {})).headings).toEqual([
      { level: 1, text: "Plan" },
      { level: 2, text: "Unsaved" },
    ]);
    for (const [getDocument, code] of [
      [() => new Promise<null>(() => {}), "unavailable"],
      [() => Promise.reject(new Error("closed")), "unavailable"],
      [() => null, "not_found"],
    ] as const) {
      const tools = createTools(workspace, { editor: { getDocument, timeoutMs: 5 } });
      const { outputs } = await turn(tools, [
        [
          ["getDocumentText", {}],
          ["getDocumentStructure", {}],
        ],
      ]);
      expect(outputs).toMatchObject([{ code }, { code }]);
    }
  });
});
