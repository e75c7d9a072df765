import { describe, expect, it, vi } from "vitest";
import { failsWith, type Open, paragraphs, refsOf } from "./harness.ts";

export function documentTests(open: Open) {
  describe("documents", () => {
    it.each(["", "\n\n", "\ufeff", "\ufeff# Title\r\n\r\ntext", "a\n\n\n\tb  \n\n", paragraphs(200)])(
      "gives back the bytes it was given (%#)",
      async (content) => {
        const { documents } = open();
        const { id } = await documents.create({ title: "T", content });
        expect((await documents.get(id)).content).toBe(content);
        for (const next of ["x\n", "\ufeff\n\n", "", `\n${paragraphs(150)}`, "\nlast\n"]) {
          await documents.update(id, { content: next });
          expect((await documents.get(id)).content).toBe(next);
        }
      },
    );

    it("returns plain JSON with every field", async () => {
      const { documents } = open();
      const input = {
        id: "a/b",
        title: "Plan",
        tags: ["q3"],
        metadata: { z: 1, a: [true] },
        sessionId: "s1",
      };
      const info = await documents.create({
        ...input,
        content: "---\nx: 1\n---\n\n# Plan\n\nShip **soon**.\n",
      });
      expect(info).toMatchObject({
        ...input,
        type: "document",
        version: 1,
        parentId: null,
        summary: "Ship soon.",
      });
      expect(JSON.parse(JSON.stringify(info))).toStrictEqual(info);
      expect(await documents.info("a/b")).toEqual(info);
      await failsWith(documents.create({ id: "a/b", title: "Again" }), "conflict");
    });

    it("merges metadata, and makes no version for a patch that changes nothing", async () => {
      const { documents } = open();
      const { id } = await documents.create({ title: "T", content: "x\n", metadata: { keep: 1, drop: 2 } });
      const updated = await documents.update(id, { metadata: { drop: null, add: 3 } });
      expect(updated).toMatchObject({ version: 2, metadata: { keep: 1, add: 3 } });
      expect(updated.metadata).not.toHaveProperty("drop");
      expect((await documents.update(id, { title: "T", content: "x\n", tags: [] })).version).toBe(2);
    });

    it("takes a changed copy of the document as a patch, unless it is stale", async () => {
      const { documents, memory } = open();
      const { id } = await documents.create({ title: "Old", content: "# Old\n\none\n" });
      const first = await documents.get(id);
      await documents.update(id, { ...first, title: "New" });
      const second = await documents.get(id);
      expect(second.content).toBe("# New\n\none\n");
      await failsWith(documents.update(id, { ...first, tags: ["late"] }), "conflict");
      await failsWith(documents.update(id, { ...second, parentId: "x" } as never), "invalid_input", /move/);
      expect((await documents.update(id, { ...second, content: "two\n" })).summary).toBe("two");
      const fact = await documents.info((await memory.remember({ content: "Tea", key: "drink" })).id);
      expect(await documents.update(fact.id, { ...fact, pinned: true })).toMatchObject({ pinned: true });
    });

    it("keeps the title and the markup of badges out of the excerpt", async () => {
      const { documents } = open();
      const badges = `[![CI](https://example.com/${"b".repeat(300)}.svg)](https://example.com) `.repeat(3);
      const content = `<!-- generated -->\n\n# Tool\n\n${badges}\n\nIt works.\n`;
      expect((await documents.create({ title: "Tool", content })).summary).toBe("CI CI CI It works.");
    });

    it("refuses a stale baseVersion", async () => {
      const { documents } = open();
      const { id } = await documents.create({ title: "T", content: "one\n" });
      await documents.update(id, { content: "two\n" }, { baseVersion: 1 });
      await failsWith(documents.update(id, { content: "three\n" }, { baseVersion: 1 }), "conflict");
      expect((await documents.get(id)).content).toBe("two\n");
    });

    it("rewrites the title node on a rename only if it was the old title", async () => {
      const { documents } = open();
      const same = await documents.create({ title: "Old", content: "# Old\n\ntext\n" });
      const other = await documents.create({ title: "Old", content: "# Other\n\ntext\n" });
      for (const { id } of [same, other]) await documents.update(id, { title: "New" });
      expect((await documents.get(same.id)).content).toBe("# New\n\ntext\n");
      expect((await documents.get(other.id)).content).toBe("# Other\n\ntext\n");
    });

    it("keeps the refs of unchanged blocks when the body is replaced", async () => {
      const { documents } = open();
      const { id } = await documents.create({ title: "T", content: "a\n\nb\n\nc\n" });
      const [a, , c] = await refsOf({ documents }, id);
      await documents.update(id, { content: "new\n\na\n\nc\n" });
      expect((await refsOf({ documents }, id)).slice(1)).toEqual([a, c]);
    });

    it("loses none of many edits made at once", async () => {
      const { documents } = open();
      const { id } = await documents.create({ title: "T", content: paragraphs(120) });
      const refs = await refsOf({ documents }, id);
      await Promise.all(
        refs.map((ref, index) => documents.edit(id, [{ op: "update", ref, content: `P${index}` }])),
      );
      expect(await documents.get(id)).toMatchObject({
        version: 121,
        content: `${refs.map((_, index) => `P${index}`).join("\n\n")}\n`,
      });
    });

    it("reads a long document by pages and by sections", async () => {
      const { documents } = open();
      const { id } = await documents.create({
        title: "T",
        content: `## A\n\n${paragraphs(200)}\n### Sub\n\n## B\n\nend\n`,
      });
      const all = await documents.nodes(id);
      const paged = [];
      for (let from: number | null | undefined; from !== null; ) {
        const page = await documents.read(id, { from, maxLength: 5000 });
        paged.push(...page.nodes);
        from = page.next;
      }
      expect(paged).toEqual(all);
      expect((await documents.read(id, { section: all[0].ref })).nodes).toEqual(all.slice(0, -2));
      expect((await documents.outline(id)).map(({ level, text }) => [level, text])).toEqual([
        [2, "A"],
        [3, "Sub"],
        [2, "B"],
      ]);
      expect(await documents.findNodes(id, [all[150].ref, 9999])).toEqual([all[150], null]);
    });

    it("reads a section by any ref in it or by its heading, and around a block", async () => {
      const { documents } = open();
      const content = "intro\n\n# Setup\n\none\n\n## Linux\n\n- two\n\n# Use\n\n## Linux\n\nthree\n";
      const { id } = await documents.create({ title: "T", content });
      const read = async (input) => (await documents.read(id, input)).nodes.map((node) => node.markdown);
      const nodes = await documents.nodes(id);
      expect(await read({ section: nodes[4].children[0].ref })).toEqual(["## Linux", "- two"]);
      expect(await read({ section: nodes[0].ref })).toEqual(["intro"]);
      expect(await read({ heading: "# setup" })).toEqual(["# Setup", "one", "## Linux", "- two"]);
      expect(await read({ heading: "use > linux" })).toEqual(["## Linux", "three"]);
      await failsWith(
        documents.read(id, { heading: "Linux" }),
        "ambiguous_match",
        /Setup > Linux.*Use > Linux/,
      );
      await failsWith(documents.read(id, { heading: "Mac" }), "not_found", /Setup/);
      await failsWith(documents.read(id, { heading: "how to use it" }), "not_found", /are: \d+ \(Use\)/);
      expect(await read({ around: nodes[3].ref, maxLength: 19 })).toEqual(["one", "## Linux", "- two"]);
      expect((await documents.outline(id)).map(({ length }) => length)).toEqual([31, 17, 23, 16]);
    });

    it("lists last changed first, by type, tag and keyword", async () => {
      const { documents } = open();
      await documents.create({ id: "a", title: "École", content: "100% done", tags: ["x"] });
      await documents.create({
        id: "b",
        title: "B",
        type: "memory",
        content: "下周三提交预算报告",
        tags: ["x"],
      });
      await documents.create({ id: "c", title: "C", content: `${paragraphs(100)}\nThe Budget\n` });
      await documents.update("a", { tags: ["y"] });
      const ids = async (input) => (await documents.list(input)).items.map((item) => item.id).join("");
      expect(await ids({})).toBe("acb");
      expect(await documents.list({ page: 2, pageSize: 2 })).toMatchObject({
        items: [{ id: "b" }],
        total: 3,
        page: 2,
        pageSize: 2,
      });
      expect(await ids({ type: "document", page: 2, pageSize: 1 })).toBe("c");
      expect([
        await ids({ tag: "x" }),
        await ids({ tag: "y" }),
        await ids({ tag: "y", keyword: "预算" }),
      ]).toEqual(["b", "a", ""]);
      const keywords = ["éCOLE", "budg", "预算", "%", "_"];
      expect(await Promise.all(keywords.map((keyword) => ids({ keyword })))).toEqual([
        "a",
        "c",
        "b",
        "a",
        "",
      ]);
      await documents.delete("c");
      expect([await ids({ keyword: "budg" }), await ids({ deleted: true })]).toEqual(["", "c"]);
    });

    it("asks `summarize` once for each body, and prefers the host's summary", async () => {
      const summarize = vi.fn(async ({ content }) => `${content.length} characters`);
      const { documents } = open({ summarize });
      const { id } = await documents.create({ title: "T", content: "abc" });
      expect([await documents.summary(id), await documents.summary(id)]).toEqual([
        "3 characters",
        "3 characters",
      ]);
      expect(summarize).toHaveBeenCalledTimes(1);
      expect((await documents.update(id, { content: "abcd" })).summary).toBe("abcd");
      expect(await documents.summary(id)).toBe("4 characters");
      await documents.update(id, { summary: "Mine" });
      expect(await documents.summary(id)).toBe("Mine");
    });

    it("names the cause of bad input, and writes nothing", async () => {
      const { documents } = open();
      await failsWith(documents.create({ title: " " }), "invalid_input", /title/);
      await failsWith(documents.create({ title: "T", content: "a\0b" }), "invalid_input", /content.*NUL/);
      await failsWith(
        documents.create({ title: "T", metadata: { a: ["\ud800"] } }),
        "invalid_input",
        /metadata/,
      );
      await failsWith(documents.create({ title: "T", body: "typo" } as never), "invalid_input", /body/);
      await failsWith(documents.list({ page: 0 }), "invalid_input", /page/);
      expect((await documents.list()).total).toBe(0);
    });

    it("refuses what is past a limit, and writes nothing", async () => {
      const { documents } = open({
        limits: { documentBytes: 30, memoryBytes: 5, titleLength: 3, editsPerBatch: 1 },
      });
      const { id } = await documents.create({ title: "😀😀😀", content: "字".repeat(9) });
      const append = { op: "insertAfter", ref: "@end", content: "more" } as const;
      await failsWith(documents.create({ title: "T", content: "字".repeat(11) }), "limit_exceeded");
      await failsWith(documents.create({ title: "T", type: "memory", content: "123456" }), "limit_exceeded");
      await failsWith(documents.update(id, { title: "Four" }), "limit_exceeded");
      await failsWith(documents.edit(id, [append]), "limit_exceeded", /documentBytes/);
      await failsWith(documents.edit(id, [append, append]), "limit_exceeded", /editsPerBatch/);
      await failsWith(documents.list({ pageSize: 201 }), "limit_exceeded");
      expect(await documents.list()).toMatchObject({ total: 1, items: [{ version: 1 }] });
    });
  });
}
