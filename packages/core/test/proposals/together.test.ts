import { expect, it } from "vitest";
import { append, failsWith, swap, verdicts, withDocuments } from "./support.ts";

const contents = { from: "# A\n\nkeep\n\n# B\n\nmoved text\n", to: "here\n" };
const moveSection = {
  together: [
    { id: "to", what: [append("# B\n\nmoved text")] },
    { id: "from", what: [{ op: "delete", ref: 3, section: true }], baseVersion: 1 },
  ],
};

it("shows a section's move as one proposal, and lands it in one commit", async () => {
  const { proposals, workspace, textOf } = await withDocuments(contents);
  const proposal = await proposals.create(null, moveSection);
  expect(proposal).toMatchObject({ action: "together", whole: true, documentIds: ["to", "from"] });
  expect(proposal.changes).toMatchObject([
    { id: "1.c1", documentId: "to" },
    { id: "2.c1", documentId: "from" },
  ]);
  expect(proposal.diff).toMatch(/Index: "to"[\s\S]*\+moved text[\s\S]*Index: "from"[\s\S]*-moved text/);
  expect((await proposals.list({ documentId: "from", status: "pending" })).items).toEqual([proposal]);
  await failsWith(proposals.accept(proposal.id, { only: ["2.c1"] }), "invalid_input", /together/);
  await failsWith(proposals.reject(proposal.id, { only: ["1.c1"] }), "invalid_input", /together/);

  const events = [];
  await new Promise((onReady) => workspace.subscribe((event) => events.push(event), { onReady }));
  await proposals.accept(proposal.id);
  expect([await textOf("from"), await textOf("to")]).toEqual([
    "# A\n\nkeep\n",
    "here\n\n# B\n\nmoved text\n",
  ]);
  await expect.poll(() => events.length).toBe(4);
  expect(new Set(events.map(({ seq }) => seq)).size).toBe(1);
  expect((await proposals.list({ documentId: "from", status: "pending" })).total).toBe(0);
  expect((await proposals.list({ documentId: "from" })).total).toBe(1);
});

it.each([
  ["the copy has nowhere to go", (documents) => documents.delete("to")],
  [
    "the original has changed",
    (documents) => documents.edit("from", [swap("moved text", "moved text, and more")]),
  ],
  [
    "the section has grown",
    (documents) => documents.edit("from", [{ op: "insertAfter", ref: 3, content: "typed" }]),
  ],
])("lands nothing when %s", async (_, change) => {
  const { proposals, documents, textOf } = await withDocuments(contents);
  const { id } = await proposals.create(null, moveSection);
  await change(documents);
  const before = await textOf("from");
  expect((await proposals.get(id)).changes.map(({ stale }) => stale)).toEqual([true, true]);
  expect(verdicts(await proposals.accept(id))).toEqual(["conflict", "conflict"]);
  expect(await textOf("from")).toBe(before);
});

it("refuses a copy that was made from an older version", async () => {
  const { proposals, documents } = await withDocuments(contents);
  await documents.edit("from", [swap("moved", "new")]);
  await failsWith(proposals.create(null, moveSection), "conflict", /Part 2 of 2/);
});

it("splits a document into children, a call at a time", async () => {
  const { proposals, documents, textOf, pending } = await withDocuments(contents);
  let last = await proposals.create(
    null,
    { create: { title: "A", content: "keep", parentId: "from" } },
    { summary: "Split" },
  );
  const first = last;
  last = await proposals.create(
    null,
    { create: { title: "B", content: "moved text", parentId: "from" } },
    { with: last.id },
  );
  last = await proposals.create("from", [{ op: "delete", ref: 1, section: true }], { with: last.id });
  last = await proposals.create("from", [swap("moved text", "See the children.")], { with: last.id });
  expect(await pending()).toMatchObject([{ id: last.id, summary: "Split", action: "together" }]);
  await failsWith(proposals.accept(first.id), "already_decided", /replaced/);
  await proposals.accept(last.id);
  expect((await documents.tree())[0].children).toMatchObject([{ title: "A" }, { title: "B" }]);
  expect(await textOf("from")).toBe("# B\n\nSee the children.\n");
});

it("renames a document and mends the links to it, its own too", async () => {
  const { proposals, documents, textOf } = await withDocuments({
    Budget: "# Budget\n\nSee [[Budget]].\n",
    plan: "In [[Budget]].\n",
  });
  const mends = await documents.linkEdits("Budget", { title: "Costs" });
  const together = [
    { id: "Budget", what: { update: { title: "Costs" } } },
    ...mends.map(({ documentId, edits }) => ({ id: documentId, what: edits })),
  ];
  await proposals.accept((await proposals.create(null, { together })).id);
  expect(await documents.get("Budget")).toMatchObject({
    title: "Costs",
    content: "# Costs\n\nSee [[Costs]].\n",
    version: 2,
  });
  expect(await textOf("plan")).toBe("In [[Costs]].\n");
});

it("moves a document and edits it in one commit", async () => {
  const { proposals, documents } = await withDocuments(contents);
  const together = [
    { id: "to", what: { move: { parentId: "from" } } },
    { id: "to", what: [swap("here", "there")] },
  ];
  const proposal = await proposals.create(null, { together });
  expect(proposal.documentIds).toEqual(["to"]);
  expect((await proposals.list({ documentId: "to" })).total).toBe(1);
  await proposals.accept(proposal.id);
  await documents.edit("to", [append("more")]);
  expect(await documents.get("to")).toMatchObject({ parentId: "from", content: "there\n\nmore\n" });
});

it("lets an agent erase at once only what it names", async () => {
  const { proposals, documents, textOf } = await withDocuments(contents);
  const [, , heading, paragraph] = await documents.nodes("from");
  const apply = (edit) =>
    proposals.apply(null, { together: [{ id: "from", what: [edit] }] }, { agent: true });
  await failsWith(apply({ op: "update", ref: "@end", content: "x" }), "invalid_input");
  await failsWith(apply({ op: "delete", ref: heading.ref, section: true }), "conflict");
  await apply({ op: "delete", ref: paragraph.ref });
  expect(await textOf("from")).toBe("# A\n\nkeep\n\n# B\n");
});

it("restores no document under one that it deletes", async () => {
  const { proposals, documents } = await withDocuments({ parent: "" });
  await documents.create({ id: "child", title: "child", parentId: "parent" });
  await documents.delete("child");
  const together = [
    { id: "child", what: { restore: true } },
    { id: "parent", what: { delete: true } },
  ];
  await failsWith(proposals.create(null, { together }), "invalid_input", /deletes "parent"/);
});

it("merges two documents at once, with no record", async () => {
  const { proposals, documents, history } = await withDocuments(contents);
  const together = [
    { id: "to", what: [append("keep")] },
    { id: "from", what: { delete: true } },
  ];
  expect(await proposals.apply(null, { together }, { agent: true })).toMatchObject({
    documentIds: ["to", "from"],
    version: 2,
  });
  expect((await documents.list()).total).toBe(1);
  expect((await history.list("to")).items[0]).toMatchObject({
    byAgent: true,
    proposalId: null,
    acceptedBy: null,
  });
  expect((await proposals.list()).total).toBe(0);
});

it.each([
  [
    "a deletion and a child of the deleted",
    [
      { id: "to", what: { delete: true } },
      { id: null, what: { create: { title: "T", parentId: "to" } } },
    ],
  ],
  [
    "two moves, which could make a cycle",
    [
      { id: "to", what: { move: { parentId: "from" } } },
      { id: "from", what: { move: { parentId: "to" } } },
    ],
  ],
  [
    "two batches for one body",
    [
      { id: "to", what: [swap("here", "a")] },
      { id: "to", what: [swap("here", "b")] },
    ],
  ],
  [
    "a memory",
    [
      { id: "to", what: [append("x")] },
      { id: null, what: { remember: { content: "x" } } },
    ],
  ],
  ["a group in a group", [{ id: null, what: moveSection }]],
  ["nothing", []],
])("refuses %s", async (_, together) => {
  const { proposals } = await withDocuments(contents);
  await failsWith(proposals.create(null, { together }), "invalid_input");
});

it("goes with a purge of any of its documents", async () => {
  const { proposals, documents, workspace } = await withDocuments(contents);
  await proposals.create(null, moveSection);
  await documents.purge("from");
  expect(JSON.stringify(await workspace.export())).not.toContain("moved text");
});
