import { readFileSync } from "node:fs";
import { createAgentDocs, type Storage } from "@agent-docs/core";
import { expect } from "vitest";
import { expectIndexAgrees } from "./soundness.ts";

export const readFixture = (name: string): string =>
  readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");

/** The fixture's documents, history, index, memories, shares and proposals are all there, and can be changed. */
export async function expectFormat1(storage: Storage): Promise<void> {
  const docs = createAgentDocs({ storage });
  const workspace = docs.workspace("user-1");
  const { documents, history, proposals, memory, shares, search } = workspace;
  const content = "# Plan\n\nShip on _Friday_.\n\n- salt\n- 预算报告\n";
  expect(await documents.get("plan")).toMatchObject({
    content,
    version: 2,
    tags: ["work"],
    metadata: { owner: "ops" },
  });
  expect((await history.get("plan", 1)).content).toBe(content.replace("Friday", "Monday"));
  expect((await documents.nodes("plan")).map((node) => node.ref)).toEqual(["1txd", "2scz", "3ivy"]);
  const [[remembered] = []] = (
    await storage.read("user-1", [{ table: "documents", prefix: [], where: { type: "memory" } }])
  ).results;
  expect(remembered).toMatchObject({ text: "Uses Helix", scope: "" });
  expect(await documents.tree()).toMatchObject([{ id: "plan", children: [{ id: "notes" }] }]);
  expect(await search("预算")).toMatchObject([{ documentId: "plan" }]);
  expect((await memory.context()).text).toContain("Uses Helix");
  expect(JSON.stringify(await memory.turn({ messages: ["Hello", "Again"], sessionId: "chat-1" }))).toContain(
    "Uses Helix",
  );
  expect(await docs.openShare((await shares.list("plan"))[0]?.token ?? "")).toEqual({
    title: "Plan",
    content,
  });

  await documents.restore("old");
  await proposals.accept((await proposals.list({ status: "pending" })).items[0]?.id ?? "");
  expect((await documents.get("plan")).content).toBe(content.replace("salt", "flour"));
  expect(await memory.remember({ content: "Uses Helix" })).toMatchObject({ outcome: "unchanged" });
  expect(await memory.remember({ key: "editor", content: "Uses Zed" })).toMatchObject({
    outcome: "superseded",
  });
  await expectIndexAgrees(workspace, ["friday", "salt", "flour", "helix", "deleted", "预算"]);
}
