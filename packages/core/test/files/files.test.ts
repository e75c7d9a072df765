import { expect, it } from "vitest";
import { createAgentDocs, inMemoryStorage } from "../../src/index.ts";

const record = {
  path: "Top/Plan.md",
  hash: "h",
  version: 1,
  title: "Plan",
  tags: [],
  parentId: "top",
  stamp: "",
};

async function setup() {
  const storage = inMemoryStorage();
  const docs = createAgentDocs({ storage });
  const workspace = docs.workspace("ann");
  await workspace.documents.create({ id: "top", title: "Top" });
  await workspace.documents.create({ id: "plan", title: "Plan", content: "text", parentId: "top" });
  await workspace.memory.remember({ content: "Likes tea" });
  await workspace.files.record("vault", [
    { id: "plan", record },
    { id: "unknown", record },
  ]);
  return { storage, docs, workspace };
}

it("keeps a record for each folder, apart from the document's versions", async () => {
  const { workspace } = await setup();
  const { files } = workspace;
  expect(await files.list("vault", { ids: ["plan"] })).toMatchObject([{ version: 1, empty: false, record }]);
  expect((await files.list("other")).map((entry) => entry.record)).toEqual([null, null]);
  await workspace.documents.delete("plan");
  expect(await files.list("vault", { ids: ["plan"] })).toMatchObject([{ deleted: true, record }]);
});

it("shows a handle on a subtree no path from above it, and lets it record nothing outside", async () => {
  const { docs, workspace } = await setup();
  const { files } = docs.workspace("ann", { under: "plan" });
  await files.record("vault", [{ id: "top", record }]);
  expect(await files.list("vault")).toMatchObject([{ id: "plan", parentId: null, record: null }]);
  expect(await files.list("vault", { ids: ["top"] })).toEqual([]);
  expect(await workspace.files.list("vault", { ids: ["top"] })).toMatchObject([{ record: null }]);
  await files.record("vault", [{ id: "plan", record: { ...record, path: "Plan.md" } }]);
  const exported = await docs.workspace("ann", { under: "plan" }).export();
  expect(exported.files).toMatchObject([{ record: { path: "Plan.md" } }]);
  const reader = docs.workspace("ann", { role: "reader" });
  await expect(reader.files.record("vault", [])).rejects.toMatchObject({ code: "forbidden" });
});

it("erases a record with its document", async () => {
  const { storage, workspace } = await setup();
  await workspace.documents.purge("plan");
  expect((await storage.read("ann", [{ table: "files", prefix: [] }])).results).toEqual([[]]);
});

it("gives the bodies of live documents, in the order asked for, until they come to 2 MB", async () => {
  const { documents, files } = (await setup()).workspace;
  const long = `${"word ".repeat(2000)}\n\n`.repeat(110);
  await documents.createAll(["a", "b", "gone"].map((id) => ({ id, title: id, content: long })));
  await documents.delete("gone");
  const entries = await files.list("vault", { ids: ["gone", "top", "b", "a"], content: true });
  expect(Object.fromEntries(entries.map(({ id, content }) => [id, content]))).toEqual({ top: "", b: long });
  await expect(files.list("vault", { content: true })).rejects.toMatchObject({ code: "invalid_input" });
});
