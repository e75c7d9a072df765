import type { Workspace } from "@agent-docs/core";
import { describe, expect, it } from "vitest";
import { failsWith, type Open } from "./harness.ts";

async function fill({ documents, memory, proposals, shares }: Workspace) {
  await documents.create({ id: "a", title: "A", content: "- one\n- two\n\ntext\n", tags: ["t"] });
  await documents.create({ id: "b", title: "B", parentId: "a" });
  await documents.create({ id: "c", title: "C", parentId: "a" });
  await documents.create({ id: "gone", title: "Gone" });
  await documents.move("c", { before: "b" });
  await documents.edit("a", [{ op: "insertBefore", ref: "@start", content: "first" }]);
  await documents.delete("gone");
  for (const content of ["uses Vim", "uses Helix"])
    await memory.remember({ key: "editor", content, pinned: true });
  await proposals.reject((await proposals.create("b", { delete: true })).id);
  const proposal = await proposals.create("a", [{ op: "replaceText", find: "two", content: "2" }]);
  return { proposal, share: await shares.create("a") };
}

export function transferTests(open: Open) {
  describe("export and import", () => {
    it("carries everything to another storage", async () => {
      const { workspace: from } = open();
      const { workspace: to, docs } = open();
      const { proposal, share } = await fill(from);
      const data = JSON.parse(JSON.stringify(await from.export()));
      expect(await to.import(data)).toEqual({ documents: 5 });
      expect(await to.export()).toEqual(data);
      const views = (workspace: Workspace) =>
        Promise.all([
          workspace.documents.list(),
          workspace.documents.tree(),
          workspace.documents.nodes("a"),
          workspace.history.get("a", 1),
          workspace.proposals.list(),
          workspace.search("helix"),
        ]);
      expect(await views(to)).toEqual(await views(from));
      await to.proposals.accept(proposal.id);
      expect((await docs.openShare(share.token)).content).toBe("first\n\n- one\n- 2\n\ntext\n");
    });

    it("refuses a clash, a newer format and a damaged export, and writes nothing", async () => {
      const { workspace, as } = open();
      await fill(workspace);
      const data = await workspace.export();
      await failsWith(workspace.import(data), "conflict");
      await failsWith(as("bo").import({ ...data, format: 3 as never }), "invalid_input", /newer/);
      const changing = (change) => ({
        ...data,
        documents: data.documents.map((each) => (each.id === "a" ? { ...each, ...change } : each)),
      });
      await failsWith(as("bo").import(changing({ parentId: "b" })), "invalid_input", /cycle/);
      await failsWith(as("bo").import(changing({ nodeIds: [1, 1] })), "invalid_input", /node ids/);
      const [entry] = data.documents[0].history;
      for (const undo of [{ tags: "[" }, { metadata: "1" }, { content: [[0, 0, "\0"]] }])
        await failsWith(
          as("bo").import(changing({ history: [entry, { ...entry, undo }] })),
          "invalid_input",
          /undo/,
        );
      const proposals = [{ ...data.proposals[0], action: { type: "edit" } as never }];
      await failsWith(as("bo").import({ ...data, proposals }), "invalid_input", /action/);
      expect(await workspace.export()).toEqual(data);
      expect((await as("bo").export()).documents).toEqual([]);
    });

    it("carries every kind of pending proposal, and passes over a host's own fields", async () => {
      const { workspace, as } = open();
      await fill(workspace);
      for (const request of [
        { content: "new\n", title: "B2", baseVersion: 1 },
        { update: { summary: "s", tags: ["t"] } },
        { move: { parentId: null } },
        { create: { title: "N" } },
        { remember: { content: "fact", key: "k" } },
      ])
        await workspace.proposals.create("b", request);
      const data = await workspace.export();
      await as("bo").import({ ...data, savedAt: "2026-01-01" } as never);
      expect((await as("bo").export()).proposals).toEqual(data.proposals);
    });

    it("does not let an import take over another user's share link", async () => {
      const { docs, workspace, as } = open();
      const { share } = await fill(workspace);
      await as("bo").import(await workspace.export());
      await as("bo").documents.update("a", { title: "Bo's" });
      expect((await docs.openShare(share.token)).title).toBe("A");
    });
  });

  describe("shares", () => {
    it("opens until it is revoked, it expires or the document is deleted", async () => {
      const { docs, documents, shares } = open();
      await documents.create({ id: "d", title: "T", content: "text", metadata: { secret: 1 } });
      const [kept, revoked] = [
        await shares.create("d", { expiresAt: "2999-01-01" }),
        await shares.create("d"),
      ];
      const expired = await shares.create("d", { expiresAt: "2020-01-01T00:00:00Z" });
      await shares.revoke(revoked.id);
      expect(await docs.openShare(kept.token)).toEqual({ title: "T", content: "text" });
      expect(await shares.list("d")).toHaveLength(2);
      for (const token of [revoked.token, expired.token, "", "0".repeat(32)])
        await failsWith(docs.openShare(token), "not_found");
      await documents.delete("d");
      await failsWith(docs.openShare(kept.token), "not_found", /link/);
    });

    it("never shares a memory", async () => {
      const { memory, shares } = open();
      await failsWith(shares.create((await memory.remember({ content: "private" })).id), "invalid_input");
    });
  });
}
