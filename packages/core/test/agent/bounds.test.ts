import { allTools, type BoundTool, bindTools, type Workspace } from "@agent-docs/core";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { latest, plan } from "./harness.ts";

const { setUp } = latest;
const docId = "plan";
const chinese = (length: number, seed = 0) =>
  Array.from({ length }, (_, index) =>
    index % 12 === 11 ? "。" : String.fromCodePoint(0x4e00 + (((index + seed) * 7919) % 20_000)),
  ).join("");
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index));

/** Calls a tool, and checks the size of what the model would read. */
function caller(workspace: Workspace, options = {}) {
  const tools = bindTools(workspace, { include: allTools, needsApproval: false, ...options });
  return async (name: string, input: object) => {
    const tool = tools.find((one) => one.name === name) as BoundTool;
    const result = await tool.run(input);
    const text = tool.toText(result);
    expect(countTokens(text), name).toBeLessThan(8400);
    expect(text.isWellFormed()).toBe(true);
    return result;
  };
}

async function allPages(call: ReturnType<typeof caller>, name: string, input: object) {
  const pages = [await call(name, input)];
  while (pages.at(-1).next) pages.push(await call(name, { ...input, from: pages.at(-1).next }));
  expect(pages.length, name).toBeGreaterThan(1);
  expect(pages.every(({ success }) => success)).toBe(true);
  return pages;
}

const flatten = (entries) => entries.flatMap((entry) => [entry, ...flatten(entry.children ?? [])]);

it.each([
  ["many blocks", lines(900, (index) => `Paragraph ${index} says a few words.`).join("\n\n")],
  ["one Chinese paragraph", chinese(9000)],
  ["one line of emoji", "a😀𠮷 ".repeat(3000).trim()],
  ["one nested list", lines(500, (index) => `- Item ${index}\r\n  - Inner ${index}`).join("\r\n")],
  ["one table", `| a | b |\n|-|-|\n${lines(1500, (index) => `| ${index} | 行 |`).join("\n")}`],
])("pages through %s without loss, and only then gives the version", async (_name, content) => {
  const { workspace } = await setUp(content);
  const call = caller(workspace);
  const pages = await allPages(call, "getDocText", { docId });
  const text = pages.map(({ markdown }) =>
    markdown.replace(/^\[Part of block \d+\]\n|^#\d+[a-z]{3}\n|^\d+[a-z]{3} /gm, ""),
  );
  expect(text.join("")).toBe(content);
  expect(pages.map(({ version }) => version)).toEqual([...pages.slice(1).map(() => null), 1]);
  const shown = new Set(pages.flatMap(({ markdown }) => markdown.match(/(?<=^#?)\d+[a-z]{3}/gm) ?? []));
  const nodes = await workspace.documents.nodes(docId);
  const editable = nodes.length > 1 ? nodes : flatten(nodes[0].children ?? []);
  expect(shown).toEqual(new Set(editable.map(({ ref }) => ref)));
  const plain = await allPages(call, "document", { action: "read", id: docId, fullContent: true });
  expect(plain.map((page) => page.content).join("")).toBe(content);
});

it("gives no version when the document changed between pages", async () => {
  const { workspace } = await setUp(`Start\n\n${chinese(5000)}`);
  const call = caller(workspace);
  let page = await call("getDocText", { docId });
  await workspace.documents.edit(docId, [{ op: "update", ref: 1, content: "Changed" }]);
  while (page.next) page = await call("getDocText", { docId, from: page.next });
  expect(page.version).toBeNull();
  expect(await call("setDocumentFromMarkdown", { docId, markdown: "" })).toMatchObject({ success: false });
});

it("bounds every view of a 10 MB document", async () => {
  const { workspace } = await setUp(
    lines(10_000, (index) => `${index} ${"word ".repeat(200)}end`).join("\n\n"),
  );
  const call = caller(workspace);
  for (const name of ["getDocText", "getDocStructure"]) {
    const { next } = await call(name, { docId });
    expect(await call(name, { docId, from: next })).toMatchObject({
      success: true,
      next: expect.any(String),
    });
  }
  expect(await call("document", { action: "read", id: docId, fullContent: true })).toHaveProperty("next");
  expect(await call("searchAndReplaceInDoc", { docId, search: " end", replace: "" })).toMatchObject({
    code: "ambiguous_match",
  });
  const checked = await call("checkNodes", { docId, nodeRefs: lines(1000, (index) => `${index + 1}`) });
  expect(checked).toMatchObject({ foundCount: 1000, message: expect.stringContaining("another call") });
});

it("pages through a structure, within one list too", async () => {
  const { workspace } = await setUp(lines(400, (index) => `- Item ${index}\n  - Inner ${index}`).join("\n"));
  const pages = await allPages(caller(workspace), "getDocStructure", { docId });
  const ids = flatten(pages.flatMap(({ structure }) => structure)).map(({ ref }) => Number.parseInt(ref, 10));
  expect(ids).toEqual(Array.from({ length: 801 }, (_, index) => index + 1));
});

it("pages through a tree of 2,000 documents", async () => {
  const { workspace } = await setUp();
  for (let index = 1; index < 2000; index++) {
    await workspace.documents.create({
      id: `d${index}`,
      title: `文档 ${index}`,
      parentId: index < 20 ? null : `d${Math.floor(index / 20)}`,
    });
  }
  const call = caller(workspace);
  const pages = await allPages(call, "getDocumentTree", {});
  expect(flatten(pages.flatMap(({ tree }) => tree)).map(({ id }) => id)).toEqual(
    flatten(await workspace.documents.tree()).map(({ id }) => id),
  );
  expect(pages.some(({ tree }) => tree[0].parentId)).toBe(true);
  expect(await call("findDocumentByTitle", { query: "文档" })).toMatchObject({ count: 1999, nextPage: 2 });
});

it("bounds long titles, summaries, tags and metadata", async () => {
  const { workspace } = await setUp();
  const details = {
    summary: chinese(6000),
    tags: lines(40, (index) => chinese(60, index)),
    metadata: { note: chinese(6000) },
  };
  for (let index = 0; index < 50; index++) {
    const title = `长${chinese(990, index)}`;
    await workspace.documents.create({
      id: `d${index}`,
      title,
      parentId: index ? `d${index - 1}` : null,
      content: `needle ${title}`,
      ...details,
    });
  }
  const call = caller(workspace);
  expect((await call("document", { action: "list", pageSize: 200 })).items).toHaveLength(50);
  expect((await call("findDocumentByTitle", { query: "长" })).results).toHaveLength(20);
  expect((await call("searchDocuments", { query: "needle", limit: 200 })).results).toHaveLength(30);
  expect(await call("document", { action: "read", id: "d0" })).toMatchObject({ success: true });
  expect(await call("updateDocumentMetadata", { docId: "d1", metadata: { a: 1 } })).toMatchObject({
    success: true,
  });
  const pages = await allPages(call, "getDocumentInfo", { docId: "d0" });
  expect(JSON.parse(pages.map((page) => page.details).join(""))).toEqual(details);
});

it("bounds a write's result, a conflict and a person's words", async () => {
  const content = lines(600, (index) => `甲 ${chinese(30, index)}`).join("\n\n");
  const { workspace } = await setUp(`${chinese(7900)}\n\n${content}`);
  const approve = ({ changes }) => ({
    approved: true,
    only: changes.slice(0, 300).map(({ id }) => id),
    amend: { c2: chinese(9000) },
  });
  const call = caller(workspace, { needsApproval: true, approve });
  const conflict = await call("updateNodes", { docId, nodeRef: "1aaa", content: "x" });
  expect(conflict.code).toBe("conflict");
  expect(conflict.message).not.toContain((await workspace.documents.nodes(docId))[0].ref);
  expect(
    await call("searchAndReplaceInDoc", { docId, search: "甲 ", replace: "乙 ", all: true }),
  ).toMatchObject({ status: "partial" });
});

it("pages through the editor's text and headings", async () => {
  const { workspace } = await setUp(plan);
  const content = lines(900, (index) => `## ${chinese(8, index)}`).join("\n\n");
  const call = caller(workspace, {
    editor: { getDocument: () => ({ docId: null, title: "Open", content }) },
  });
  expect((await allPages(call, "getDocumentText", {})).map((page) => page.content).join("")).toBe(content);
  expect((await allPages(call, "getDocumentStructure", {})).flatMap((page) => page.headings)).toHaveLength(
    900,
  );
});
