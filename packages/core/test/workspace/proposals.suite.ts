import { describe, expect, it } from "vitest";
import { failsWith, type Open, refsOf } from "./harness.ts";

export function proposalTests(open: Open) {
  async function proposed() {
    const opened = open();
    const { documents, proposals } = opened;
    await documents.create({ id: "d", title: "T", content: "a\n\nb\n\nc\n\nrest\n" });
    const refs = await refsOf(opened, "d");
    const edits = ["A", "B", "C"].map((content, index) => ({
      op: "update" as const,
      ref: refs[index],
      content,
    }));
    const proposal = await proposals.create("d", edits, { toolCallId: "call" });
    return { ...opened, refs, edits, proposal, content: async () => (await documents.get("d")).content };
  }

  describe("proposals", () => {
    it("stores a diff and changes nothing until accepted, then applies once", async () => {
      const { proposals, documents, proposal, edits, content } = await proposed();
      expect(proposal).toMatchObject({
        status: "pending",
        documentId: "d",
        diff: expect.stringMatching(/^-a\n\+A$/m),
      });
      expect((await proposals.create("d", edits)).id).toBe(proposal.id);
      expect(await content()).toBe("a\n\nb\n\nc\n\nrest\n");
      const [first, second] = await Promise.all([
        proposals.accept(proposal.id),
        proposals.accept(proposal.id),
      ]);
      expect(first).toMatchObject({ status: "applied", version: 2 });
      expect(second).toEqual(first);
      expect(first.changes.flatMap((change) => change.refs)).toEqual(
        (await refsOf({ documents }, "d")).slice(0, 3),
      );
      expect(await documents.get("d")).toMatchObject({ version: 2, content: "A\n\nB\n\nC\n\nrest\n" });
      await failsWith(proposals.reject(proposal.id), "already_decided");
    });

    it("accepts some changes and amends one", async () => {
      const { proposals, proposal, content } = await proposed();
      const [one, , three] = proposal.changes.map((change) => change.id);
      await failsWith(proposals.accept(proposal.id, { only: ["c9"] }), "invalid_input");
      const decided = await proposals.accept(proposal.id, { only: [three, one], amend: { [three]: "See" } });
      expect(decided).toMatchObject({
        status: "partial",
        changes: [{ applied: true }, { applied: false }, { amended: "See" }],
      });
      expect(await content()).toBe("A\n\nb\n\nSee\n\nrest\n");
      await failsWith(proposals.accept(proposal.id), "already_decided");
    });

    it("keeps a rejection", async () => {
      const { proposals, proposal, content } = await proposed();
      expect(await proposals.reject(proposal.id, { reason: "No" })).toMatchObject({
        status: "rejected",
        reason: "No",
      });
      expect((await proposals.reject(proposal.id)).reason).toBe("No");
      await failsWith(proposals.accept(proposal.id), "already_decided");
      expect(await content()).toBe("a\n\nb\n\nc\n\nrest\n");
    });

    it("ignores edits elsewhere", async () => {
      const { proposals, documents, proposal, refs, content } = await proposed();
      await documents.edit("d", [{ op: "update", ref: refs[3], content: "mine" }]);
      await proposals.accept(proposal.id);
      expect(await content()).toBe("A\n\nB\n\nC\n\nmine\n");
    });

    it("marks a change stale once its text has changed, and applies the others", async () => {
      const { proposals, documents, proposal, refs, content } = await proposed();
      await documents.edit("d", [{ op: "update", ref: refs[1], content: "mine" }]);
      const { changes } = await proposals.get(proposal.id);
      expect(changes.map((change) => change.stale)).toEqual([undefined, true, undefined]);
      const decided = await proposals.accept(proposal.id);
      expect(decided.status).toBe("partial");
      expect(decided.changes.map((change) => change.status)).toEqual(["applied", "conflict", "applied"]);
      expect(await proposals.accept(proposal.id)).toEqual(decided);
      expect(await content()).toBe("A\n\nmine\n\nC\n\nrest\n");
    });

    it("proposes a whole body and a title as changes", async () => {
      const { proposals, documents } = await proposed();
      const what = { content: "a\n\nb\n\nnew\n\nrest\n", title: "U" };
      await failsWith(proposals.create("d", { ...what, baseVersion: 2 }), "conflict");
      const { id, changes } = await proposals.create("d", { ...what, baseVersion: 1 });
      expect(changes).toMatchObject([
        { before: "c", after: "new" },
        { field: "title", before: "T", after: "U" },
      ]);
      await proposals.accept(id);
      expect(await documents.get("d")).toMatchObject({ ...what, version: 2 });
    });

    it("deletes only the subtree that it listed", async () => {
      const { proposals, documents } = await proposed();
      await documents.create({ id: "child", title: "Child", parentId: "d" });
      await documents.create({ id: "late", title: "Late" });
      const first = await proposals.create("d", { delete: true });
      expect(first.diff).toContain("Child");
      await documents.move("late", { parentId: "d" });
      expect((await proposals.accept(first.id)).status).toBe("conflict");
      expect((await documents.list()).total).toBe(3);
      await proposals.accept((await proposals.create("d", { delete: true })).id);
      expect((await documents.list()).total).toBe(0);
    });

    it("can hold back creating, renaming, moving and remembering too", async () => {
      const { proposals, documents } = await proposed();
      const create = await proposals.create(null, { create: { title: "New", content: "text" } });
      const remember = await proposals.create(null, { remember: { content: "Likes tea" } });
      const rename = await proposals.create("d", { update: { title: "U" } });
      expect((await documents.list()).items).toMatchObject([{ title: "T" }]);
      for (const { id } of [create, rename]) await proposals.accept(id);
      await proposals.accept((await proposals.create("d", { move: { parentId: create.documentId } })).id);
      expect(await documents.tree()).toMatchObject([{ title: "New", children: [{ title: "U" }] }]);
      const { documentId } = await proposals.accept(remember.id, { amend: { c1: "Likes coffee" } });
      expect(await documents.get(documentId)).toMatchObject({ type: "memory", content: "Likes coffee" });
    });

    it("reads and revises pending text, withdraws, applies at once and prunes", async () => {
      const { proposals, proposal, content } = await proposed();
      const options = { agent: true, sessionId: "chat", revise: true, summary: "50% & 更多" };
      await proposals.create("d", [{ op: "insertAfter", ref: "@end", content: "long" }], options);
      const revised = await proposals.create(
        "d",
        [{ op: "replaceText", find: "long", content: "short" }],
        options,
      );
      expect(revised.summary).toBe(options.summary);
      expect(await proposals.read("d", { sessionId: "chat", from: 4, maxLength: 99 })).toMatchObject({
        nodes: [{ markdown: "rest" }, { markdown: "short" }],
        pending: [{ proposalId: revised.id }],
      });
      expect((await proposals.withdraw(revised.id)).status).toBe("withdrawn");
      await proposals.apply(null, { together: [{ id: "d", what: [{ op: "delete", ref: 4 }] }] });
      expect(await content()).toBe("a\n\nb\n\nc\n");
      expect(await proposals.prune({ before: "2999-01-01" })).toEqual({ pruned: 2 });
      expect((await proposals.list()).items).toMatchObject([{ id: proposal.id }]);
    });

    it("lists newest first, by any filters", async () => {
      const { proposals, proposal } = await proposed();
      const second = await proposals.create("d", { delete: true });
      await proposals.reject(second.id);
      const ids = async (input) => (await proposals.list(input)).items.map((item) => item.id);
      expect(await ids({})).toEqual([second.id, proposal.id]);
      expect(await ids({ status: "pending", documentId: "d" })).toEqual([proposal.id]);
      expect(await ids({ status: "rejected" })).toEqual([second.id]);
      expect(await ids({ toolCallId: "call", status: "rejected" })).toEqual([]);
    });
  });
}
