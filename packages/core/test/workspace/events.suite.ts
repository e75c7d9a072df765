import type { SubscribeOptions, Workspace, WorkspaceEvent } from "@agent-docs/core";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Open } from "./harness.ts";

async function listen(workspace: Workspace, options: SubscribeOptions = {}) {
  const events: WorkspaceEvent[] = [];
  const { promise, resolve } = Promise.withResolvers<number>();
  const stop = workspace.subscribe((event) => events.push(event), { ...options, onReady: resolve });
  onTestFinished(stop);
  return { events, stop, seq: await promise, types: () => events.map((event) => event.type) };
}

export function eventTests(open: Open) {
  describe("events", () => {
    it("tells of each commit once and in order, whichever instance made it", async () => {
      const storage = inMemoryStorage();
      const { workspace, documents, proposals, as } = open({ storage });
      const { types, events } = await listen(workspace);
      await as("bo").documents.create({ title: "Not Ada's" });
      await documents.create({ id: "d", title: "Secret" });
      await createAgentDocs({ storage }).workspace("ada").documents.update("d", { title: "U" });
      await proposals.accept((await proposals.create("d", { delete: true })).id);
      await expect
        .poll(types)
        .toEqual([
          "document.created",
          "document.updated",
          "proposal.created",
          "document.deleted",
          "proposal.decided",
        ]);
      expect(events[1]).toMatchObject({ documentId: "d", version: 2, changed: ["title"] });
      expect(JSON.stringify(events)).not.toContain("Secret");
    });

    it("resumes after a sequence number", async () => {
      const { workspace, documents } = open();
      const first = await listen(workspace);
      first.stop();
      await documents.create({ title: "T" });
      await expect.poll((await listen(workspace, { after: first.seq })).types).toEqual(["document.created"]);
      expect(first.events).toEqual([]);
    });

    it("sends a reset to a subscriber that is far behind", async () => {
      const { docs, workspace } = open();
      for (let count = 0; count < 1100; count++) await docs.workspace("ada").documents.create({ title: "T" });
      await expect.poll((await listen(workspace, { after: 1 })).types).toEqual(["reset"]);
    });

    it("passes on a preview and stores nothing", async () => {
      const { workspace, documents, proposals } = open();
      await documents.create({ id: "d", title: "T" });
      const { types } = await listen(workspace);
      const before = await workspace.export();
      await proposals.preview({
        toolCallId: "c",
        documentId: "d",
        edits: [{ op: "insertAfter", ref: "@end", content: "x" }],
        done: false,
      });
      await expect.poll(types).toEqual(["preview"]);
      expect(await workspace.export()).toEqual(before);
    });
  });
}
