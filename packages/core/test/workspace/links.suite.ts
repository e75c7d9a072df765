import { describe, expect, it } from "vitest";
import type { Open } from "./harness.ts";

export function linkTests(open: Open) {
  /** A tree from paths. Each document's id is its path. */
  async function vault(files: Record<string, string>) {
    const opened = open();
    await opened.documents.createAll(
      Object.entries(files).map(([id, content]) => ({
        id,
        content,
        title: id.split("/").at(-1),
        parentId: id.split("/").slice(0, -1).join("/") || null,
      })),
    );
    const { documents } = opened;
    const leadsTo = async (id: string) => (await documents.links(id)).outgoing.map((link) => link.documentId);
    const mend = async (id: string, change) => {
      const planned = await documents.linkEdits(id, change);
      for (const { documentId, edits } of planned) await documents.edit(documentId, edits);
      return planned;
    };
    return { ...opened, leadsTo, mend, text: async (id: string) => (await documents.get(id)).content };
  }

  describe("links", () => {
    it("finds wikilinks, embeds and relative links, and none in code", async () => {
      const { documents, leadsTo } = await vault({
        Budget: "",
        Café: "",
        Work: "",
        "Work/Q1 plan": "",
        "Work/Note": [
          "[[budget#Rent|the rent]] ![[Cafe\u0301]] [a](Q1%20plan.md) [b](../Budget.md#x) [[Gone]]",
          "- one\n- [[Work/Q1 plan]] `[[Budget]]` [web](https://example.com/Budget.md)",
          "```\n[[Budget]]\n```",
        ].join("\n\n"),
      });
      expect(await leadsTo("Work/Note")).toEqual([
        "Budget",
        "Café",
        "Work/Q1 plan",
        "Budget",
        null,
        "Work/Q1 plan",
      ]);
      const [paragraph, list] = await documents.nodes("Work/Note");
      expect((await documents.links("Budget")).incoming).toMatchObject([
        { documentId: "Work/Note", ref: paragraph.ref, kind: "wikilink", anchor: "Rent", alias: "the rent" },
        { documentId: "Work/Note", kind: "link", anchor: "x" },
      ]);
      expect((await documents.links("Work/Q1 plan")).incoming[1].ref).toBe(list.children[1].ref);
    });

    it("prefers the nearest of two with one name, and knows file names and aliases", async () => {
      const { documents, leadsTo } = await vault({
        A: "",
        "A/Plan": "",
        B: "",
        "B/Plan": "",
        "B/Note": "[[Plan]] [[A/Plan]] [[Roadmap]] [x](../A/plan-01.mdx)",
      });
      expect(await leadsTo("B/Note")).toEqual(["B/Plan", "A/Plan", null, null]);
      await documents.update("A/Plan", { metadata: { aliases: ["Roadmap"], fileName: "plan-01.mdx" } });
      expect(await leadsTo("B/Note")).toEqual(["B/Plan", "A/Plan", "A/Plan", "A/Plan"]);
    });

    it("follows edits, deletions and restoring", async () => {
      const { documents } = await vault({ Budget: "", Note: "[[Budget]]", Other: "text" });
      const sources = async () => (await documents.links("Budget")).incoming.map((link) => link.documentId);
      expect(await sources()).toEqual(["Note"]);
      await documents.update("Other", { content: "[[Budget]]" });
      await documents.delete("Note");
      expect(await sources()).toEqual(["Other"]);
      await documents.restore("Note");
      await documents.update("Other", { content: "none" });
      expect(await sources()).toEqual(["Note"]);
    });

    it("gives the edits that keep links working through a rename", async () => {
      const { mend, text, documents, leadsTo } = await vault({
        Budget: "",
        "Budget/Rent": "",
        Note: "[[Budget#Rent|it]], [b](./Budget.md), [r](Budget/Rent.md), [[Rent]] and `[[Budget]]`\r\n",
      });
      const before = await leadsTo("Note");
      await mend("Budget", { title: "Money (2027)" });
      await documents.update("Budget", { title: "Money (2027)" });
      expect(await text("Note")).toBe(
        "[[Money (2027)#Rent|it]], [b](./Money%20%282027%29.md), [r](Money%20%282027%29/Rent.md), [[Rent]] and `[[Budget]]`\r\n",
      );
      expect(await leadsTo("Note")).toEqual(before);
    });

    it("finds a document whose title ends in an extension", async () => {
      const { leadsTo } = await vault({ "README.md": "", Home: "[[README.md]] [r](README.md)" });
      expect(await leadsTo("Home")).toEqual(["README.md", "README.md"]);
    });

    it("mends a link that a move would take above the root", async () => {
      const { mend, text } = await vault({ d: "", "d/a": "[b](../b.md)", b: "" });
      await mend("d/a", { parentId: null });
      expect(await text("d/a")).toBe("[b](./b.md)");
    });

    it("mends links into and out of a document after it has moved", async () => {
      const { mend, text, documents } = await vault({
        Old: "",
        Home: "[n](Note.md) [m](./Note.md) [[Note]]",
        Note: "[h](./Home.md)",
      });
      await documents.move("Note", { parentId: "Old" });
      await mend("Note", { parentId: null, done: true });
      expect(await text("Home")).toBe("[n](Old/Note.md) [m](./Old/Note.md) [[Note]]");
      expect(await text("Note")).toBe("[h](../Home.md)");
      expect(await mend("Old", { title: "Old" })).toEqual([]);
    });
  });
}
