import { describe, expect, it } from "vitest";
import { failsWith, type Open, paragraphs } from "./harness.ts";

export function historyTests(open: Open) {
  describe("history", () => {
    it("says who changed what, and through which proposal", async () => {
      const { docs, documents, history, proposals } = open();
      const { id } = await documents.create({ title: "T", content: "one\n" });
      await docs.workspace("ada", { actor: "importer" }).documents.update(id, { title: "U" });
      const proposal = await proposals.create(id, [{ op: "replaceText", find: "one", content: "two" }], {
        agent: true,
        sessionId: "s",
      });
      await proposals.accept(proposal.id);
      expect((await history.list(id)).items).toMatchObject([
        { version: 3, byAgent: true, sessionId: "s", proposalId: proposal.id, changed: ["content"] },
        { version: 2, actor: "importer", byAgent: false, proposalId: null, changed: ["title"] },
        { version: 1, actor: "ada", changed: [] },
      ]);
      expect(await history.list(id, { page: 2, pageSize: 2 })).toMatchObject({
        total: 3,
        items: [{ version: 1 }],
      });
    });

    it("gets, compares and reverts versions", async () => {
      const { documents, history } = open();
      const first = "\ufeff# Old\r\n\r\nMeet at 3 😀\r\n";
      const { id } = await documents.create({ title: "Old", content: first, tags: ["a"] });
      await documents.update(id, { title: "New", tags: ["b"] });
      await documents.edit(id, [{ op: "replaceText", find: "3 😀", content: "4 😁" }]);
      expect(await history.get(id, 1)).toMatchObject({ title: "Old", content: first, tags: ["a"] });
      const { changes, diff } = await history.diff(id, 2, 3);
      expect(changes).toMatchObject([{ before: "Meet at 3 😀", after: "Meet at 4 😁" }]);
      expect(diff).toMatch(/^-Meet at 3/m);
      expect(await history.revert(id, 1)).toMatchObject({ version: 4, title: "Old", tags: ["a"] });
      expect((await documents.get(id)).content).toBe(first);
      expect((await documents.list({ tag: "a" })).total).toBe(1);
      await failsWith(history.get(id, 5), "not_found");
    });

    it("has every version of a long history, before and after an export", async () => {
      const { workspace, documents, history, as } = open();
      const { id } = await documents.create({ title: "T", content: paragraphs(150) });
      const contents = [paragraphs(150)];
      for (let round = 0; round < 60; round++) {
        const nodes = await documents.nodes(id);
        const at = (step: number) => nodes[(round * 37 + step) % nodes.length].ref;
        await documents.edit(id, [
          { op: "insertAfter", ref: at(0), content: `Round ${round}\n\n${paragraphs(20)}` },
          ...Array.from({ length: 20 }, (_, step) => ({ op: "delete" as const, ref: at(40 + step) })),
        ]);
        contents.push((await documents.get(id)).content);
      }
      const copy = as("bo");
      await copy.import(await workspace.export());
      for (const [index, content] of contents.entries()) {
        expect((await history.get(id, index + 1)).content).toBe(content);
        expect((await copy.history.get(id, index + 1)).content).toBe(content);
      }
    });
  });
}
