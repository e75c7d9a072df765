import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { importFolder } from "@agent-docs/folder";
import { afterAll, expect, it } from "vitest";
import { Scratch } from "../support/databases.ts";

const scratch = new Scratch();
afterAll(() => scratch.close());

const digest = (text: string) => hash("sha256", text).slice(0, 20);

/** What release 0.1 stored when it imported `Secret/Help/a.md` under the document `vault`. */
async function importedEarlier() {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const imported = (id, parentId, path, content = "") => {
    const importedFrom = {
      source: digest("vault"),
      path,
      hash: content && digest(content),
      title: id,
      version: 1,
    };
    return { id, parentId, title: id, content, metadata: { importedFrom } };
  };
  const note = imported("a", "Help", "Secret/Help/a.md", "one");
  const { documents } = docs.workspace("u");
  await documents.createAll([
    { id: "vault", title: "Vault" },
    imported("Secret", "vault", "Secret/"),
    imported("Help", "Secret", "Secret/Help/"),
    note,
  ]);
  return { docs, documents, note };
}

it("shows a handle on a subtree no folder above it, and keeps the stored path through its writes", async () => {
  const { docs, documents, note } = await importedEarlier();
  const bot = docs.workspace("u", { under: "Help" });
  const copy = await bot.documents.get("a");
  expect(copy.metadata.importedFrom.path).toBe("a.md");
  const answers = [
    await bot.documents.update("a", { ...copy, metadata: { ...copy.metadata, seen: true } }),
    await bot.documents.list(),
    await bot.documents.read("a"),
    await bot.history.get("a", 1),
    await bot.files.list("vault"),
    await bot.export(),
    await Array.fromAsync(bot.exportRecords()),
  ];
  for (const answer of answers) {
    expect(JSON.stringify(answer)).toContain("a.md");
    expect(JSON.stringify(answer)).not.toContain("Secret");
  }
  expect((await documents.info("a")).metadata).toEqual({ ...note.metadata, seen: true });
});

it("keeps the stored path when that handle changes the rest of the origin", async () => {
  const { docs, documents, note } = await importedEarlier();
  const bot = docs.workspace("u", { under: "Help" });
  const { importedFrom } = (await bot.documents.info("a")).metadata;
  await bot.documents.update("a", { metadata: { importedFrom: { ...importedFrom, version: 2 } } });
  expect((await documents.info("a")).metadata.importedFrom).toEqual({
    ...note.metadata.importedFrom,
    version: 2,
  });
});

it("shows that handle no folder in a proposal to change metadata", async () => {
  const { docs, documents, note } = await importedEarlier();
  const bot = docs.workspace("u", { under: "Help" });
  const proposal = await bot.proposals.create("a", { update: { metadata: { seen: true } } });
  const answers = [
    proposal,
    await bot.proposals.list(),
    (await bot.export()).proposals,
    await bot.proposals.accept(proposal.id),
    await bot.proposals.apply("a", { update: { metadata: { seen: false } } }),
  ];
  for (const answer of answers) {
    expect(JSON.stringify(answer)).toContain("a.md");
    expect(JSON.stringify(answer)).not.toContain("Secret");
  }
  expect((await documents.info("a")).metadata).toEqual({ ...note.metadata, seen: false });
});

it("lets that handle's folder sync know the notes", async () => {
  const { docs, documents } = await importedEarlier();
  const folder = scratch.folder();
  mkdirSync(join(folder, "Secret/Help"), { recursive: true });
  writeFileSync(join(folder, "Secret/Help/a.md"), "two");
  const result = await importFolder(docs.workspace("u", { under: "vault" }), folder, { source: "vault" });
  expect(result).toMatchObject({ created: 0, updated: 1 });
  expect((await documents.get("a")).content).toBe("two");
});
