import type { TreeNode } from "@agent-docs/core";
import { describe, expect, it } from "vitest";
import { failsWith, type Open } from "./harness.ts";

const draw = (nodes: TreeNode[]): string =>
  nodes.map(({ id, children }) => (children.length ? `${id}(${draw(children)})` : id)).join(" ");

export function treeTests(open: Open) {
  async function planted(options?: Parameters<Open>[0]) {
    const opened = open(options);
    for (const [id, parentId] of [["a"], ["b", "a"], ["c", "b"], ["d", "a"], ["e"]]) {
      await opened.documents.create({ id, parentId, title: `Doc ${id}` });
    }
    return { ...opened, tree: async () => draw(await opened.documents.tree()) };
  }

  describe("the tree", () => {
    it("gives a part of the tree, and says where it goes on", async () => {
      const { documents } = open();
      const under = (parentId, id) => ({ id, parentId, title: id });
      await documents.createAll([under(null, "a"), under("a", "b"), under("b", "c"), under(null, "d")]);
      expect(await documents.tree({ depth: 1 })).toEqual([
        { id: "a", title: "a", children: [], more: true },
        { id: "d", title: "d", children: [] },
      ]);
      expect(await documents.tree({ parentId: "a" })).toEqual((await documents.tree())[0].children);
      await documents.createAll([under("d", "e"), under("d", "f")]);
      await documents.delete("b");
      await documents.delete("e");
      expect((await documents.tree({ depth: 1 })).map(({ more }) => more)).toEqual([undefined, true]);
    });

    it("creates many in one commit, in order and under each other, all or none", async () => {
      const { documents } = open({ limits: { depth: 3 } });
      await documents.create({ id: "top", title: "Top" });
      const under = (parentId, id) => ({ id, parentId, title: id });
      await documents.createAll([under("top", "a"), under("a", "b"), under("top", "c"), under(null, "d")]);
      const shape = (nodes) => nodes.map(({ id, children }) => [id, ...shape(children)]);
      const before = shape(await documents.tree());
      expect(before).toEqual([["top", ["a", ["b"]], ["c"]], ["d"]]);
      await failsWith(documents.createAll([under("c", "e"), under("e", "f")]), "limit_exceeded");
      await failsWith(documents.createAll([under(null, "e"), under(null, "a")]), "conflict");
      await failsWith(documents.createAll([under("f", "e"), under(null, "f")]), "not_found");
      expect(shape(await documents.tree())).toEqual(before);
    });

    it("keeps order, and leaves memories out", async () => {
      const { documents, tree } = await planted();
      await documents.create({ id: "m", title: "M", type: "memory" });
      expect(await tree()).toBe("a(b(c) d) e");
      await failsWith(documents.create({ title: "T", parentId: "m" }), "invalid_input");
      await failsWith(documents.move("m", { parentId: "a" }), "invalid_input");
    });

    it("moves under a parent, beside a sibling and to the root", async () => {
      const { documents, tree } = await planted();
      await documents.move("e", { before: "d" });
      expect(await tree()).toBe("a(b(c) e d)");
      await documents.move("b", { after: "e" });
      expect(await tree()).toBe("a(e b(c) d)");
      expect(await documents.move("d", { parentId: "c" })).toMatchObject({ parentId: "c", version: 1 });
      await documents.move("b", {});
      expect(await tree()).toBe("a(e) b(c(d))");
    });

    it("keeps order through hundreds of drops into one gap", async () => {
      const { documents, tree } = await planted();
      for (let round = 0; round < 350; round++)
        for (const id of ["b", "d"]) await documents.move(id, { after: "a" });
      expect(await tree()).toBe("a d b(c) e");
    });

    it("never makes a cycle", async () => {
      const { documents, tree } = await planted();
      await failsWith(documents.move("a", { parentId: "c" }), "invalid_input", /cycle/);
      const race = await Promise.allSettled([
        documents.move("a", { parentId: "e" }),
        documents.move("e", { parentId: "a" }),
      ]);
      expect(race.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
      expect(["e(a(b(c) d))", "a(b(c) d e)"]).toContain(await tree());
    });

    it("refuses to grow past the depth limit", async () => {
      const { documents } = await planted({ limits: { depth: 3 } });
      await failsWith(documents.create({ title: "T", parentId: "c" }), "limit_exceeded");
      await failsWith(documents.move("a", { parentId: "e" }), "limit_exceeded");
    });

    it("deletes a subtree, and restores just what went with it", async () => {
      const { documents, tree } = await planted();
      await documents.delete("d");
      expect(await documents.delete("a")).toEqual({ ids: ["a", "b", "c"] });
      expect(await tree()).toBe("e");
      await failsWith(documents.get("c"), "not_found", /deleted/);
      await documents.restore("a");
      expect(await tree()).toBe("a(b(c)) e");
    });

    it("restores to the root when the parent is still deleted", async () => {
      const { documents, tree } = await planted();
      await documents.delete("a");
      expect(await documents.restore("b")).toMatchObject({ parentId: null, deletedAt: null });
      expect(await tree()).toBe("e b(c)");
    });

    it("purges a subtree for good", async () => {
      const { documents, tree } = await planted();
      await documents.delete("c");
      expect(await documents.purge("b")).toEqual({ ids: ["b", "c"] });
      await failsWith(documents.restore("c"), "not_found");
      expect(await tree()).toBe("a(d) e");
    });

    it("finds titles in any letter case, with their paths", async () => {
      const { documents } = await planted();
      expect((await documents.findByTitle("OC C")).items).toEqual([
        { id: "c", title: "Doc c", path: ["Doc a", "Doc b", "Doc c"] },
      ]);
      expect((await documents.findByTitle("doc")).total).toBe(5);
      expect((await documents.findByTitle("doc", { exact: true })).total).toBe(0);
      expect((await documents.findByTitle("doc E", { exact: true })).total).toBe(1);
    });
  });
}
