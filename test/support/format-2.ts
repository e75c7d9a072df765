import { createAgentDocs, type Storage } from "@agent-docs/core";
import { expect } from "vitest";
import { readFixture } from "./format-1.ts";
import { expectIndexAgrees } from "./soundness.ts";

/** All that scripts/format-fixtures-workspace.ts stored in format 2 is there, means what it did, and can be changed. */
export async function expectFormat2(storage: Storage): Promise<void> {
  const docs = createAgentDocs({ storage });
  const workspace = docs.workspace("user-1");
  const scoped = docs.workspace("user-1", { scope: "work" });
  const { documents, history, proposals, memory, conversations, shares, files, activity, search } = workspace;
  const textOf = async (id: string): Promise<string> => (await documents.get(id)).content;
  const memoriesOf = async ({ list } = memory): Promise<string[]> =>
    (await list()).items.map(({ content }) => content).sort();

  const { format: _, ...exported } = JSON.parse(readFixture("format-2.export.json"));
  expect(await workspace.export()).toMatchObject(exported);

  const plan =
    "\uFEFF# Plan\r\n\r\nShip on _Friday_, see [[Notes]].\r\n\r\n- salt\r\n- [ ] 预算报告\r\n\r\n| a |\r\n| - |\r\n| 😀 |";
  expect(await documents.get("plan")).toMatchObject({ content: plan, tags: ["work", "q1"], version: 3 });
  expect(await history.get("plan", 1)).toMatchObject({
    content: plan.replace("Friday", "Monday"),
    tags: ["work"],
  });
  expect((await history.get("pruned", 2)).content).toBe("Second\n");
  expect((await documents.list({ tag: "q1" })).items).toMatchObject([{ id: "plan" }]);
  expect(await documents.links("notes")).toMatchObject({ incoming: [{ documentId: "plan" }] });
  expect(await search("预算")).toMatchObject([{ documentId: "plan" }]);
  expect(await docs.openShare((await shares.list("plan"))[0]?.token ?? "")).toEqual({
    title: "Plan",
    content: plan,
  });
  expect(await files.list("vault", { ids: ["plan"] })).toMatchObject([{ record: { path: "Plan.md" } }]);
  expect((await activity.list({ documentId: "old" })).items.map(({ action }) => action)).toEqual([
    "proposed",
    "deleted",
    "created",
  ]);

  expect((await conversations.list()).items).toMatchObject([{ sessionId: "chat-1" }]);
  expect((await scoped.search("walrus", { type: "conversation" }))[0]).toMatchObject({ sessionId: "chat-2" });
  expect(await memoriesOf(scoped.memory)).toContain("喜欢咖啡");
  const turn = await memory.turn({ messages: ["I use Helix now", "Again"], sessionId: "chat-1" });
  expect(turn.system).toContain("Uses Helix");

  const pending = (await proposals.list({ status: "pending" })).items;
  expect(new Set(pending.map(({ action }) => action)).size).toBe(10);
  for (const { id, action } of pending) expect((await proposals.accept(id)).status, action).toBe("applied");
  expect(
    await Promise.all(["plan", "content", "revert", "old", "right", "rest pending"].map(textOf)),
  ).toEqual([
    plan.replace("salt", "flour"),
    "One\n\nRewritten\n",
    "One\n\nTwo\n",
    "Deleted.\n",
    "Uno\n\nDos\n",
    "Eins\n\nDos\n",
  ]);
  const tree = await documents.tree();
  expect(tree[0]).toMatchObject({ id: "plan", children: [{ id: "notes" }, { id: "move" }] });
  expect(tree.filter(({ id }) => id === "update" || id === "delete")).toMatchObject([{ title: "Renamed" }]);
  expect(await textOf(tree.at(-1)?.id ?? "")).toBe(".".repeat(17_000));
  expect(await memoriesOf()).toEqual(["Drinks oolong", "Uses Helix", "Was in Oslo"]);

  const list = await textOf("list");
  await documents.edit("list", [{ op: "replaceText", find: "Item 12", content: "Last" }]);
  expect(await textOf("list")).toBe(list.replace("Item 12", "Last"));
  await expectIndexAgrees(workspace, ["friday", "salt", "flour", "helix", "deleted", "last", "uno"]);
}
