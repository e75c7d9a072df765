import { describe, expect, it } from "vitest";
import { facetTerm } from "../../src/search/index/terms.ts";
import { failsWith } from "../workspace/harness.ts";
import { open } from "./support.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const weak = (index) => `A kettle among many other things in cupboard number ${index}`;

describe.each([false, true])("filters (caught up: %s)", (isIndexed) => {
  it("apply before the best are taken", async () => {
    const { memory, documents, conversations, search, index } = open();
    await memory.rememberAll(many(60, (each) => ({ content: `Kettle ${each}`, at: "2024-01-01" })));
    await documents.create({ title: "Kettles", content: "Kettle\n\n".repeat(60) });
    await conversations.append(
      "loud",
      many(60, () => ({ role: "user", text: "Kettle", at: "2024-01-01" })),
    );
    const own = await memory.remember({
      content: weak(1),
      at: "2024-06-01T23:30:00Z",
      sessionId: "s",
      tags: ["home"],
    });
    const parent = await documents.create({ title: "Home" });
    const child = await documents.create({
      title: "Child",
      parentId: parent.id,
      tags: ["home"],
      content: weak(2),
    });
    await conversations.append("s", [{ role: "user", text: weak(3), at: "2024-06-01" }]);
    if (isIndexed) await index();

    for (const exact of [false, true]) {
      const find = async (input) =>
        (await search("kettle", { exact, ...input })).map((hit) => hit.documentId || hit.sessionId).sort();
      expect(await find({ tag: "home" })).toEqual([own.id, child.id].sort());
      expect(await find({ sessionId: "s" })).toEqual([own.id]);
      expect(await find({ documentId: own.id })).toEqual([own.id]);
      expect(await find({ documentId: child.id })).toEqual([child.id]);
      expect(await find({ under: parent.id })).toEqual([child.id]);
      expect(await find({ since: "2024-06-01", until: "2024-06-01" })).toEqual([own.id]);
      expect(await find({ since: "2024-06-02", until: "2024-06-02", timeZone: "Asia/Tokyo" })).toEqual([
        own.id,
      ]);
      expect(await find({ since: "2024-06-01T23:30:01Z", type: "memory" })).toEqual([]);
      expect(await find({ type: "conversation", sessionId: "s" })).toEqual(["s"]);
      expect(await find({ type: "conversation", since: "2024-02-01" })).toEqual(["s"]);
    }
  });
});

it("tells apart ids that share a term of the index", async () => {
  const { documents, search, watch, index } = open();
  const term = facetTerm("documentId", "id");
  const ids = many(9000, (each) => `id${each}`).filter((id) => facetTerm("documentId", id) === term);
  await documents.create({ id: ids[0], title: "Weak", content: weak(0) });
  await documents.create({ id: ids[1], title: "Strong", content: "Kettle\n\n".repeat(60) });
  await documents.create({ id: ids[2], type: "memory", title: "Weak", content: weak(2) });
  await documents.create({ id: ids[3], type: "memory", title: "Strong", content: "Kettle" });
  await index();
  for (const documentId of [ids[0], ids[2]]) {
    const { read } = await watch(async () =>
      expect(await search("kettle", { documentId, limit: 1 })).toMatchObject([{ documentId }]),
    );
    expect(read("searchPassages").length).toBeLessThan(10);
  }
});

describe("pages", () => {
  it("cover the ranking once, and say when there are more", async () => {
    const { memory, search, searchPage } = open();
    await memory.rememberAll(many(25, (index) => ({ content: weak(index) })));
    const pages = await Promise.all([0, 10, 20].map((offset) => searchPage("kettle", { offset })));
    expect(pages.flatMap((page) => page.hits)).toEqual(await search("kettle", { limit: 100 }));
    expect(pages.map(({ more, total }) => [more, total])).toEqual([
      [true, null],
      [true, null],
      [false, null],
    ]);
  });

  it("of an exact search are in reading order, with a total", async () => {
    const { documents, searchPage } = open();
    const long = `${"filler ".repeat(400)}a.b(C) ${"filler ".repeat(400)}`;
    await documents.create({
      title: "Code",
      content: `Call A.B(c) first\n\naxb(c)\n\n- list\n  - a.b(c)\n\n${long}\n`,
    });
    await documents.delete((await documents.create({ title: "Gone", content: "a.b(c)" })).id);
    const { hits, ...rest } = await searchPage("a.b(c)", { exact: true, limit: 2 });
    expect([hits.map((hit) => hit.snippet), rest]).toEqual([
      ["Call A.B(c) first", "- a.b(c)"],
      { more: true, total: 3 },
    ]);
    const last = await searchPage("a.b(c)", { exact: true, offset: 2 });
    expect(last.hits).toMatchObject([{ whole: false, snippet: expect.stringContaining("a.b(C)") }]);
    expect((await searchPage("", { exact: true })).total).toBe(0);
  });

  it.each(["\n", "\r\n"])("of several lines are found wherever a body with %j is cut", async (ending) => {
    const { documents, searchPage } = open();
    const items = many(600, (each) => `- item ${each} of a list, long enough to be cut. End`);
    const paragraphs = many(600, (each) => `Paragraph ${each} of a text, long enough to be cut. Stop`);
    const content = `\ufeff\n${items.join("\n")}\n\n---\n\n${paragraphs.join("\n\n")}\n`.replaceAll(
      "\n",
      ending,
    );
    await documents.delete((await documents.create({ title: "Gone", content })).id);
    await documents.create({ title: "Long", content });
    const find = (text, offset = 0) => searchPage(text, { exact: true, offset, limit: 1 });
    expect(await find("end\n- item", 400)).toMatchObject({ total: 599, hits: [{ snippet: items[400] }] });
    expect(await find("\n\nParagraph", 400)).toMatchObject({
      total: 600,
      hits: [{ snippet: paragraphs[400] }],
    });
    expect(await find("---\r\n\r\nPara")).toMatchObject({ total: 1, hits: [{ snippet: paragraphs[0] }] });
    expect((await find("End\n\n- item")).total).toBe(0);
    const list = async (keyword) => (await documents.list({ keyword })).total;
    for (let at = 150; at < 200; at++) expect(await list(`${items[at]}\n${items[at + 1]}`)).toBe(1);
    expect(await list(`${items[1]}\n${items[0]}`)).toBe(0);
  });

  it("of several lines may start with a rule in a chunk of its own, or be the blank end of a body", async () => {
    const { documents, searchPage } = open();
    const long = "word ".repeat(4000);
    await documents.create({ title: "Ruled", content: `${long}end\n\n---\n\nNext ${long}end  \n` });
    for (const text of ["---\n\nNext", "  \n"])
      expect((await searchPage(text, { exact: true })).total).toBe(1);
  });
});

describe("a limited handle", () => {
  it("gets the best ten inside its folder or scope, past 10,000 better ones, with scores that tell nothing of them", async () => {
    const { docs, documents, index } = open();
    const folder = await documents.create({ title: "Help", content: many(12, weak).join("\n\n") });
    const limited = docs.workspace("ada", { under: folder.id, scope: "bot" });
    await limited.memory.rememberAll(many(12, (each) => ({ content: weak(each) })));
    const ask = () =>
      Promise.all(
        ["document", "memory"].flatMap((type) =>
          [false, true].map((exact) => limited.searchPage("kettle", { type, exact })),
        ),
      );
    const alone = await ask();
    expect(alone.map(({ hits, total }) => [hits.length, total])).toEqual([
      [10, null],
      [10, 12],
      [10, null],
      [10, 12],
    ]);

    const outside = await documents.create({
      title: "Kettle",
      content: many(10_000, (each) => `The best kettle, number ${each}`).join("\n\n"),
    });
    const other = docs.workspace("ada", { scope: "other" });
    await other.memory.rememberAll(many(300, (each) => ({ content: `Kettle ${each}` })));
    await index(other);
    expect(await ask()).toEqual(alone);
    for (const input of [{ under: outside.id }, { documentId: outside.id }])
      await failsWith(limited.search("kettle", input), "not_found");
  });

  it("reads as much in one of 100 scopes as alone", async () => {
    const { docs, watch, index } = open();
    const fill = async (scope) => {
      const workspace = docs.workspace("ada", { scope });
      await workspace.memory.rememberAll(many(3, (each) => ({ content: weak(each) })));
      return workspace;
    };
    const own = await fill("own");
    await index(own);
    const cost = async () => {
      const { read } = await watch(() => own.search("kettle"));
      return ["searchPostings", "searchPassages", "documents"].map((table) => read(table).length);
    };
    const alone = await cost();
    const scopes = many(99, (each) => `own${each}`);
    for (const scope of scopes) await fill(scope);
    while (scopes.length > 0) await index(docs.workspace("ada", { scope: scopes.splice(0, 11) }));
    expect(await cost()).toEqual(alone);
  });
});
