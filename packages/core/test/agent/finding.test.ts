import { expect, it } from "vitest";
import { latest } from "./harness.ts";

const docId = "plan";
const setUp = (content: string, options = {}) =>
  latest.setUp(content, { include: undefined, needsApproval: false, ...options });
const bare = (text: string) => text.replace(/^(#?\d+)[a-z]{3}\b/gm, "$1");
const shop = "# Plan\n\n## Shop\n\n- fruit\n  - apple\n\n### Later\n\nApple pie\n\n## Cook\n\nRice\n";

it("groups hits under their headings, with true indentation and a total", async () => {
  const { read, workspace } = await setUp(shop);
  await workspace.documents.create({ title: "Other", content: "An apple" });
  expect(bare(await read("searchDocuments", { query: "apple", exact: true, docId: "Plan" }))).toBe(
    '["Plan" docId plan]\n§ Shop\n5   - apple\n§ Shop > Later\n7 Apple pie\n[2 in all]',
  );
  expect(await read("searchDocuments", { query: "apple", exact: true, limit: 2 })).toMatch(
    /\[3 in all: page 2\]$/,
  );
});

it("nests an item under the one that it found", async () => {
  const { call, body } = await setUp(shop);
  const [{ ref, indent }] = (await call("searchDocuments", { query: "apple", exact: true })).results;
  await call("editDocument", { docId, edits: [{ op: "insertAfter", ref, content: `${indent}  - green` }] });
  expect(await body()).toContain("  - apple\n    - green\n");
});

it("outlines with sizes, and leaves deep headings for a section's own outline", async () => {
  const parts = Array.from({ length: 20 }, (_, index) => `## Part ${index}\n\n### A\n\n### B\n\nText\n`);
  const { read } = await setUp(`# Plan\n\n${parts.join("\n")}`);
  const outline = await read("getDocText", { docId, outline: true });
  expect(outline).toMatch(/^2 ## Part 0 31$/m);
  expect(outline).toMatch(/Part 19 \d+\n\[40 deeper headings/);
  expect(await read("getDocText", { docId, outline: true, section: "Part 0" })).toMatch(
    /\n2 ## Part 0 31\n3 ### A 7\n4 ### B 13$/,
  );
});

it("reads a section by its heading's text or any ref in it", async () => {
  const { call } = await setUp(shop);
  for (const section of ["shop", "## Shop", "5"])
    expect((await call("getDocText", { docId, section })).text).toBe("Shop\nfruit\napple\nLater\nApple pie");
});

it.each([
  ["items", (index: number) => `- Entry ${index}\n`, 1],
  ["paragraphs", (index: number) => `Entry ${index}\n\n`, 0],
])("reads around one of many %s, the end, and up to a limit", async (_name, line, offset) => {
  const { call } = await setUp(Array.from({ length: 2000 }, (_, index) => line(index + 1)).join(""));
  const text = async (input: object) => (await call("getDocText", { docId, limit: 100, ...input })).text;
  const pages = [await text({ around: 900 + offset }), await text({ from: "@end" }), await text({})];
  expect(pages).toEqual([
    expect.stringMatching(/Entry 899\nEntry 900\nEntry 901/),
    expect.stringMatching(/Entry 1999\nEntry 2000$/),
    expect.stringMatching(/^Entry 1\nEntry 2\n/),
  ]);
  for (const page of pages) expect(page.length).toBeLessThan(130);
});

it("takes a title or a link for an id, and a part of one only to read", async () => {
  const { call, workspace } = await setUp(shop);
  for (const title of ["Budget 2027", "Budget 2028"])
    await workspace.documents.create({ id: title.slice(-2), title });
  for (const name of ["budget 2027", "[[Money/Budget 2027#Q1|it]]", "../Budget%202027.md", "2027"])
    expect(await call("getDocText", { docId: name }), name).toMatchObject({ docId: "27" });
  expect((await call("getDocText", { docId: "Budget" })).message).toMatch(/27 \(Budget 2027\).*28|28 \(.*27/);
  expect(await call("document", { action: "delete", docId: "2027" })).toMatchObject({ code: "not_found" });
  const { id } = await call("document", {
    action: "create",
    title: "Q1",
    content: "Rent",
    parentId: "Budget 2027",
  });
  expect((await call("document", { action: "list", parentId: "27" })).items).toMatchObject([{ id }]);
  await call("document", { action: "move", docId: "Q1", before: "28" });
  expect((await workspace.documents.tree()).map((node) => node.id)).toEqual([docId, "27", id, "28"]);
});

it("adds at the end of a section, and replaces words only within one", async () => {
  const { call, body } = await setUp(shop);
  const edits = [
    { op: "insertAfter", ref: "Shop", section: true, content: "Pay" },
    { op: "replaceText", ref: "Cook", section: true, find: "i", content: "ai" },
  ];
  await call("editDocument", { docId, edits });
  expect(await body()).toBe(shop.replace("## Cook", "Pay\n\n## Cook").replace("Rice", "Raice"));
  expect(
    await call("editDocument", { docId, edits: [{ op: "delete", ref: "7", section: true }] }),
  ).toMatchObject({
    message: expect.stringContaining("not a heading"),
  });
});

it("finds an earlier conversation by its words and its time", async () => {
  const { read, workspace } = await setUp(shop, { timeZone: "Asia/Tokyo" });
  const say = (session: string, text: string, at: string) =>
    workspace.conversations.append(session, [{ role: "user", text, at }]);
  await say("a", "The hotel in Kyoto was loud", "2026-03-01T16:00:00Z");
  await say("b", "Book a hotel in Porto", "2026-05-01T10:00:00Z");
  const found = await read("searchDocuments", {
    query: "hotel",
    type: "conversation",
    since: "2026-03-02",
    until: "2026-03-02",
  });
  expect(found).toBe("[an earlier conversation]\n§ 2026-03-02 01:00 user\nThe hotel in Kyoto was loud");
});

it("shows links and backlinks, and renames a document together with the links to it", async () => {
  const { read, call, workspace, body } = await setUp("See [[Budget]] and [[Gone]].\n", {
    needsApproval: undefined,
  });
  await workspace.documents.create({ id: "budget", title: "Budget", content: "For [[Plan]]" });
  expect((await read("getDocText", { docId, links: true })).split("\n").slice(1)).toEqual([
    "Links to: 2",
    '"Budget" docId budget, at 1',
    '"Gone" (no document), at 1',
    "Linked from: 1",
    '"Budget" docId budget, at 1',
  ]);
  const { proposalId } = await call("document", { action: "update", docId: "budget", title: "Costs" });
  await workspace.proposals.accept(proposalId);
  expect((await workspace.documents.info("budget")).title).toBe("Costs");
  expect(await body()).toBe("See [[Costs]] and [[Gone]].\n");
});

it("moves a document together with the relative links to it and in it", async () => {
  const { call, workspace, body } = await setUp("See [it](Budget.md).\n");
  await workspace.documents.create({ id: "budget", title: "Budget", content: "For [it](Plan.md)" });
  await workspace.documents.create({ id: "money", title: "Money" });
  expect(await call("document", { action: "move", docId: "budget", parentId: "money" })).toMatchObject({
    success: true,
  });
  expect([await body(), await body("budget")]).toEqual([
    "See [it](Money/Budget.md).\n",
    "For [it](../Plan.md)",
  ]);
});

it("shows a document's tags, and names those that a new list leaves out", async () => {
  const { call, read, workspace } = await setUp(shop);
  await workspace.documents.update(docId, { tags: ["home", "food"] });
  expect(await read("getDocText", { docId, limit: 20 })).toMatch(/^\[tags \["home","food"\], in part\]/);
  expect(await call("document", { action: "update", docId, tags: ["food", "new"] })).toMatchObject({
    removedTags: ["home"],
  });
});
