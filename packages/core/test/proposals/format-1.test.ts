import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { verdicts, withDocuments } from "./support.ts";

/** An export that the first release made, with a pending proposal of each kind. */
async function imported() {
  const opened = await withDocuments();
  await opened.workspace.import(JSON.parse(readFileSync(new URL("format-1.json", import.meta.url), "utf8")));
  return { ...opened, find: async (toolCallId) => (await opened.proposals.list({ toolCallId })).items[0] };
}

it("accepts each kind of pending proposal", async () => {
  const { proposals, documents, memory, history, pending, textOf, find } = await imported();
  expect((await find("remember")).changes[0]).toMatchObject({ before: "Vegetarian", after: "Vegan" });
  const waiting = await pending();
  expect(waiting).toHaveLength(7);
  for (const { id } of waiting) expect((await proposals.accept(id)).status).toBe("applied");
  expect(await textOf("edit")).toBe("# Old\n\n1st\n\n- a\n- b\n- c\n");
  expect((await history.get("edit", 1)).content).toContain("one");
  expect(await documents.get("content")).toMatchObject({ content: "# Old\n\n\ntwo\n", tags: ["t"] });
  expect(await textOf("update")).toMatch(/^# New/);
  expect((await documents.tree()).map(({ title, children }) => [title, children.length])).toEqual([
    ["Old", 1],
    ["Old", 0],
    ["New", 0],
    ["Old", 0],
    ["Made", 0],
  ]);
  expect((await memory.list()).items.map(({ content }) => content).sort()).toEqual([
    "Born in Nice",
    "Lives in Lyon",
    "Uses Helix",
    "Vegan",
  ]);
});

it("does not let a pending remember overwrite a later change", async () => {
  const { proposals, memory, find } = await imported();
  await memory.remember({ key: "diet", content: "Nut allergy", at: "2999-01-01" });
  expect((await proposals.accept((await find("remember")).id)).status).toBe("conflict");
});

it("shows what was decided, also after another export", async () => {
  const { workspace, as, find } = await imported();
  expect(verdicts(await find("conflict"))).toEqual(["conflict"]);
  expect((await find("partial")).changes).toMatchObject([
    { status: "applied", amended: "un" },
    { status: "rejected" },
  ]);
  const remembered = await find("remembered");
  expect(remembered.changes[0].before).toBe("Uses Vim");
  expect(new Set(verdicts(remembered))).toEqual(new Set(["applied"]));
  await as("bo").import(await workspace.export());
  expect(await as("bo").proposals.list()).toEqual(await workspace.proposals.list());
});
