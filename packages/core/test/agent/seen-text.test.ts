import { allTools, createTools } from "@agent-docs/core";
import { expect, it } from "vitest";
import { type Call, latest, plan } from "./harness.ts";

const { setUp, turn } = latest;
const docId = "plan";
const free = { needsApproval: false };

it("refuses to overwrite what a person changed after the read", async () => {
  const { workspace, call, refs, body } = await setUp(plan, free);
  await workspace.documents.edit(docId, [{ op: "update", ref: refs[2], content: "Room 9" }]);
  const result = await call("updateNodes", { docId, nodeRef: refs[2], content: "Room 4, 10:00" });
  expect(result).toMatchObject({ code: "conflict", message: expect.stringContaining("Room 9") });
  expect(await body()).toBe(plan.replace("Room 4", "Room 9"));
});

it("shows a full ref only beside the node's whole text", async () => {
  const huge = `needle ${"lorem ipsum dolor ".repeat(9000)}pin`;
  const { workspace, read, refs } = await setUp(`${huge}\n\nshort needle\n`, free);
  const outputs = [
    await read("getDocStructure", { docId }),
    await read("searchDocuments", { query: "needle pin" }),
    await read("checkNodes", { docId, nodeRefs: ["1"] }),
    await read("getDocText", { docId }),
    await read("searchAndReplaceInDoc", { docId, search: "needle", replace: "x" }),
    await read("updateNodes", { docId, nodeRef: "1aaa", content: "x" }),
    await read("searchAndReplaceInDoc", { docId, search: "pin", replace: "nail" }),
  ];
  const [changed] = await workspace.documents.nodes(docId);
  for (const output of outputs) expect(output).not.toMatch(new RegExp(`${refs[0]}|${changed.ref}`));
  expect(JSON.parse(outputs[6])).toMatchObject({ success: true, refs: ["1"] });
});

it("gives refs that are ready for the next edit, with the text that the model did not write", async () => {
  const { call, body } = await setUp(plan, free);
  const added = await call("appendContent", { docId, content: "One\n\nTwo" });
  expect(added).not.toHaveProperty("nodes");
  await call("updateNodes", { docId, nodeRef: added.refs[1], content: "Three" });
  expect(await body()).toBe(`${plan}\nOne\n\nThree\n`);
  const replaced = await call("searchAndReplaceInDoc", { docId, search: "4", replace: "5" });
  expect(replaced.nodes).toEqual([{ ref: replaced.refs[0], markdown: "Room 5" }]);
});

it.each([free, { approve: () => true }])(
  "replaces a whole body only at a version seen whole, with %o",
  async (options) => {
    const { workspace, call, read, refs, body } = await setUp(plan, options);
    const rewrite = async (markdown: string, version?: number) => {
      const result = await call("setDocumentFromMarkdown", { docId, markdown, version });
      return result.code ?? result.status;
    };
    const partial = [
      await read("getDocText", { docId, from: refs[1] }),
      await read("getDocumentInfo", { docId }),
      await read("document", { action: "read", id: docId }),
      await read("document", { action: "list" }),
      await read("appendContent", { docId, content: "More" }),
    ];
    expect(partial.join()).not.toContain("version");
    expect(await rewrite("A\n")).toBe("invalid_input");

    await call("getDocText", { docId });
    await call("appendContent", { docId, content: "Own" });
    await call("renameDocument", { docId, newTitle: "Q3" });
    expect([await rewrite("A\n"), await rewrite("B\n")]).toEqual(["applied", "applied"]);

    await workspace.documents.edit(docId, [{ op: "insertAfter", ref: "@end", content: "A person's" }]);
    await call("moveDocument", { docId });
    await call("renameDocument", { docId, newTitle: "Q3" });
    await call("searchAndReplaceInDoc", { docId, search: "B", replace: "B" });
    expect(await rewrite("C\n")).toBe("conflict");
    await call("appendContent", { docId, content: "Own" });
    expect([await rewrite("C\n"), await rewrite("C\n", 1)]).toEqual(["conflict", "conflict"]);
    expect(await body()).toContain("A person's");
  },
);

it("removes echoed refs, whichever tool set showed them", async () => {
  const content = "# Plan\nText\n\n\n- salt\n  - fine\n\n| a |\n| - |\n| b |\n\n```\ncode\n```\n";
  const { workspace, call, body } = await setUp(content, free);
  const { markdown } = await call("getDocText", { docId });
  const copy = await call("document", { action: "create", title: "Copy", content: markdown });
  expect(await body(copy.id)).toBe(content);
  const echo = { docId, markdown: markdown.replace("Text", "Text\n\nAdded"), version: 1 };
  await turn(createTools(workspace, { include: allTools, ...free }), [[["setDocumentFromMarkdown", echo]]]);
  expect(await body()).toBe(content.replace("Text", "Text\n\nAdded"));
});

it("keeps real text that looks like a ref", async () => {
  const content =
    "#30day\nA tag opens this.\n\n- grey #123abc\n- see #2nyc\n\n2kgs of salt\n\n#123abc\nA colour.\n\n#2024nyc\n\n```\n#12kqd\nx\n```";
  const { call, body } = await setUp(content, free);
  const { markdown } = await call("getDocText", { docId });
  await call("setDocumentFromMarkdown", { docId, markdown: `${markdown}\n\nMore` });
  expect(await body()).toBe(`${content}\n\nMore`);
});

it.each([free, { approve: () => true }])(
  "keeps a file's CRLF and BOM through a rewrite, with %o",
  async (options) => {
    const saved = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const { call, body } = await setUp(saved(plan), options);
    await call("setDocumentFromMarkdown", { docId, markdown: plan.replace("4", "5"), version: 1 });
    expect(await body()).toBe(saved(plan.replace("4", "5")));
  },
);

it("refuses several matches with their nodes, ready to edit", async () => {
  const { call, refs } = await setUp("Room 4\n\nRoom 5\n");
  expect(await call("searchAndReplaceInDoc", { docId, search: "Room", replace: "Hall" })).toMatchObject({
    code: "ambiguous_match",
    message: expect.stringContaining(refs[1]),
    nodes: [
      { ref: refs[0], markdown: "Room 4" },
      { ref: refs[1], markdown: "Room 5" },
    ],
  });
});

it("does not count a read whose result the model had not seen when it wrote", async () => {
  const { tools, body } = await setUp(plan, free);
  const rewrite: Call = ["setDocumentFromMarkdown", { docId, markdown: "New\n" }];
  const { outputs } = await turn(tools, [[["getDocText", { docId }], rewrite], [rewrite]]);
  expect(outputs.map(({ success }) => success)).toEqual([true, false, true]);
  expect(await body()).toBe("New\n");
});

it("keeps a tag that opens a text and was never a ref", async () => {
  const { call, body } = await setUp(plan, free);
  const content = "#2024tax\nReceipts";
  await call("appendContent", { docId, content });
  const { id } = await call("document", { action: "create", title: "Tax", content });
  expect([await body(), await body(id)]).toEqual([`${plan}\n${content}\n`, content]);
});

it("does not overwrite the last block unseen where nobody reviews it", async () => {
  const { workspace, call, body } = await setUp(plan, free);
  await call("getDocText", { docId });
  await workspace.documents.edit(docId, [{ op: "insertAfter", ref: "@end", content: "A person's" }]);
  expect(await call("updateNodes", { docId, nodeRef: "@end", content: "Fin" })).toMatchObject({
    success: false,
  });
  expect(await body()).toBe(`${plan}\nA person's\n`);
});

const sections = "# Plan\n\n## Food\n\nRice\n\n### Fruit\n\nFigs\n\n## Rooms\n\nTwo\n";
const deleteFood = { docId, edits: [{ op: "delete", ref: "Food", section: true }] };

it.each([free, { approve: () => true }])(
  "deletes a section only once it has seen what was added since its read, with %o",
  async (options) => {
    const { workspace, call, body } = await setUp(sections, options);
    await call("getDocText", { docId, section: "food" });
    await workspace.documents.edit(docId, [{ op: "insertAfter", ref: 5, content: "Dates" }]);
    expect(await call("editDocument", deleteFood)).toMatchObject({
      code: "conflict",
      message: expect.stringContaining("Dates"),
    });
    expect(await call("editDocument", deleteFood)).toMatchObject({ status: "applied" });
    expect(await body()).toBe("# Plan\n\n## Rooms\n\nTwo\n");
  },
);

it("proposes to delete a section that it never read, but does not do so unreviewed", async () => {
  const reviewed = await setUp(sections);
  const { proposalId } = await reviewed.call("editDocument", deleteFood);
  expect((await reviewed.workspace.proposals.get(proposalId)).diff).toMatch(/-Rice.*-Figs/s);
  const unreviewed = await setUp(sections, free);
  expect(await unreviewed.call("editDocument", deleteFood)).toMatchObject({ code: "conflict" });
  expect(await unreviewed.body()).toBe(sections);
});

it("knows from the messages what an earlier request showed", async () => {
  const { workspace, body } = await setUp(sections);
  const { history } = await turn(createTools(workspace, free), [
    [["getDocText", { docId, section: "Food" }]],
  ]);
  const messages = [...history, { role: "user", content: "Delete it" }];
  await turn(createTools(workspace, free), [[["editDocument", deleteFood]]], { messages });
  expect(await body()).not.toContain("Rice");
});

const guess: Call = ["document", { action: "update", docId, content: "New\n", version: 1 }];

it.each([
  [false, ["getDocText", { docId, outline: true }]],
  [false, ["getDocText", { docId: "other" }]],
  [true, ["getDocText", { docId: "Plan" }]],
  [true, ["document", { action: "read", docId, fullContent: true }]],
])("takes a version in a later request only after a full read (%s after %j)", async (lands, read) => {
  for (const content of [plan, "No heading\n"]) {
    const { workspace, body } = await setUp(content);
    await workspace.documents.create({ id: "other", title: "Other", content: "See # Plan\n" });
    const { history } = await turn(createTools(workspace, free), [[read as Call]]);
    const messages = [...history, { role: "user", content: "Rewrite it" }];
    await turn(createTools(workspace, free), [[guess], [guess]], { messages });
    expect(await body()).toBe(lands ? "New\n" : content);
  }
});

it("takes no version from a model that was told to read, until it has", async () => {
  const { tools } = await setUp(plan, free);
  const bare: Call = ["setDocumentFromMarkdown", { docId, markdown: "New\n" }];
  const { outputs } = await turn(tools, [[bare], [guess], [["getDocText", { docId }]], [guess]]);
  expect(outputs.map(({ success }) => success)).toEqual([false, false, true, true]);
});

it("gives a read whole to JSON, a clone and the UI's stream", async () => {
  const { tools, call } = await setUp("Two *words*\n");
  const fields = { text: "Two words", wordCount: 2 };
  expect(structuredClone(await call("getDocText", { docId }))).toMatchObject(fields);
  const model = latest.scripted([["getDocText", { docId }]]);
  const response = latest.ai.streamText({ model, tools, prompt: "Go" }).toUIMessageStreamResponse();
  expect(await response.text()).toContain(JSON.stringify(fields).slice(1, -1));
});
