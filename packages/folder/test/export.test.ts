import { appendFileSync, existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it } from "vitest";
import { exportFolder, importFolder } from "../src/index.ts";
import { filesIn, folderWith } from "./support/files.ts";
import { exported, fresh, imported, reasons } from "./support/setup.ts";

describe("exportFolder", () => {
  it("writes unsafe and clashing titles inside the folder, each to its own file", async () => {
    const workspace = fresh();
    const names = {
      "../x": "_.._x",
      "a/b": "a_b",
      "a\\b": "a_b (2)",
      CON: "_CON",
      "nul.txt": "_nul.txt",
      "..": "_._",
      Plan: "Plan",
      PLAN: "PLAN (2)",
      "caf\u00e9": "caf\u00e9",
      "cafe\u0301": "cafe\u0301 (2)",
      "a\nb\u001b": "a_b_",
      ["长".repeat(300)]: "长".repeat(66),
    };
    for (const title of Object.keys(names))
      await workspace.documents.create({ title, content: `text of ${title}` });
    await workspace.memory.remember({ content: "private" });
    const outer = folderWith();
    await exportFolder(workspace, join(outer, "out"));
    const expected = Object.entries(names).map(([title, name]) => [`out/${name}.md`, `text of ${title}`]);
    expect(filesIn(outer)).toEqual(Object.fromEntries(expected));
  });

  it("does not trust an imported name in metadata", async () => {
    const { workspace, documents, find } = await imported({ "d/a.md": "a" });
    const { id, metadata } = await find("d");
    await documents.update(id, { metadata: { importedFrom: { ...metadata.importedFrom, path: "../" } } });
    expect(await exported(workspace)).toEqual({ "d/a.md": "a" });
  });

  it("leaves an imported file its name, and follows a rename", async () => {
    const { workspace, documents, find } = await imported({ "a.md": "file", "b.MD": "b" });
    const { id } = await find("a");
    await documents.move((await documents.create({ title: "A", content: "new" })).id, { before: id });
    await documents.update((await find("b")).id, { title: "c" });
    expect(await exported(workspace)).toEqual({ "A (2).md": "new", "a.md": "file", "c.MD": "b" });
  });

  it.runIf(process.platform === "linux")("gives back imported names that differ only in case", async () => {
    const files = { "README.md": "upper", "Readme.md": "mixed" };
    expect(await exported((await imported(files)).workspace)).toEqual(files);
  });

  it("replaces an unknown file only when asked, and only if history has its text", async () => {
    const { workspace, documents, find } = await imported({ "a.md": "old", "b.md": "same", "c.md": "ours" });
    await documents.update((await find("a")).id, { content: "new" });
    const before = { "a.md": "old", "b.md": "same", "c.md": "theirs", "d.md": "other" };
    const folder = folderWith(before);
    expect(reasons(await exportFolder(workspace, folder))).toEqual({ "a.md": "exists", "c.md": "exists" });
    expect(filesIn(folder)).toEqual(before);
    const result = await exportFolder(workspace, folder, { overwrite: true });
    expect([result.updated, result.unchanged, reasons(result)]).toEqual([1, 1, { "c.md": "exists" }]);
    expect(filesIn(folder)).toEqual({ ...before, "a.md": "new" });
  });

  it("keeps what was typed in a file since the import, whatever the options", async () => {
    const { workspace, documents, folder, find, files } = await imported({
      "a.md": "a\n",
      "b.md": "b\n",
      "c.md": "c\n",
    });
    for (const title of "bc") await documents.update((await find(title)).id, { content: "edited\n" });
    for (const name of "ab") appendFileSync(join(folder, `${name}.md`), "typed\n");
    const result = await exportFolder(workspace, folder, { overwrite: true });
    expect(reasons(result)).toEqual({ "a.md": "exists", "b.md": "conflict" });
    expect(files()).toEqual({ "a.md": "a\ntyped\n", "b.md": "b\ntyped\n", "c.md": "edited\n" });
  });

  it("leaves one file and one document after a rename on either side", async () => {
    const { workspace, documents, folder, find, again, files, tree } = await imported({
      "Old.md": "1",
      "Was.md": "2",
    });
    await documents.update((await find("Old")).id, { title: "New" });
    renameSync(join(folder, "Was.md"), join(folder, "Is.md"));
    for (const _ of [1, 2]) await exportFolder(workspace, folder).then(() => again());
    expect([files(), await tree()]).toEqual([{ "New.md": "1", "Is.md": "2" }, ["New", "Is"]]);
  });

  it("takes a new title into the front matter, in the folder and in a copy", async () => {
    const { workspace, documents, find, folder, files } = await imported({
      "intro.md": "---\ntitle: Old\n---\ntext",
    });
    await documents.update((await find("Old")).id, { title: "New: 2" });
    const expected = { "intro.md": '---\ntitle: "New: 2"\n---\ntext' };
    expect(await exported(workspace)).toEqual(expected);
    await exportFolder(workspace, folder);
    expect(files()).toEqual(expected);
    expect(await (await imported(files())).tree()).toEqual(["New: 2"]);
  });

  it("deletes the document of a deleted file, but not for a copy or an emptied folder", async () => {
    const notes = { "a.md": "a", "b.md": "b" };
    const { workspace, documents, folder, find, files, tree } = await imported(notes);
    const { id } = await find("a");
    const copy = folderWith();
    await exportFolder(workspace, copy);
    rmSync(join(copy, "a.md"));
    rmSync(folder, { recursive: true });
    for (const target of [copy, folder]) await exportFolder(workspace, target);
    expect([filesIn(copy), files()]).toEqual([notes, notes]);

    rmSync(join(folder, "a.md"));
    expect(await exportFolder(workspace, folder)).toMatchObject({ deleted: 1 });
    expect([files(), await tree()]).toEqual([{ "b.md": "b" }, ["b"]]);
    await documents.restore(id);
    await exportFolder(workspace, folder);
    expect(files()).toEqual(notes);
  });

  it("works for a reader of one subtree", async () => {
    const docs = createAgentDocs({ storage: inMemoryStorage() });
    await importFolder(docs.workspace("team"), folderWith({ "Help/a.md": "a", "secret.md": "s" }));
    const [{ id: under }] = await docs.workspace("team").documents.tree();
    const reader = docs.workspace("team", { role: "reader", under });
    expect(await exported(reader)).toEqual({ "a.md": "a" });
    await expect(importFolder(reader, folderWith())).rejects.toMatchObject({ code: "forbidden" });
  });

  it("does not tell a reader of one subtree the names of the subfolders above it", async () => {
    const docs = createAgentDocs({ storage: inMemoryStorage() });
    await importFolder(docs.workspace("team"), folderWith({ "Layoffs/Help/a.md": "a" }));
    const [{ children }] = await docs.workspace("team").documents.tree();
    const { documents, files } = docs.workspace("team", { role: "reader", under: children[0].id });
    const entries = await files.list("any");
    const seen = JSON.stringify([entries, await Promise.all(entries.map(({ id }) => documents.get(id)))]);
    expect([seen.includes("a.md"), seen.includes("Layoffs")]).toEqual([true, false]);
  });

  it("does not replace a file behind a symbolic link, even one with an old version", async () => {
    const { workspace, documents, find } = await imported({ "d.md": "d", "d/c.md": "old" });
    await documents.update((await find("c")).id, { content: "new" });
    const [outside, folder] = [folderWith({ "c.md": "old" }), folderWith()];
    symlinkSync(outside, join(folder, "d"));
    expect(reasons(await exportFolder(workspace, folder, { overwrite: true }))).toEqual({
      "d/c.md": "symlink",
    });
    expect(filesIn(outside)).toEqual({ "c.md": "old" });
  });

  it("never writes through a symbolic link", async () => {
    const { workspace } = await imported({ "a.md": "a", "b.md": "b", "d/e/c.md": "c", "z.md": "z" });
    const [outside, folder] = [folderWith({ "kept.md": "kept" }), folderWith()];
    symlinkSync(join(outside, "kept.md"), join(folder, "a.md"));
    symlinkSync(join(outside, "absent.md"), join(folder, "b.md"));
    symlinkSync(outside, join(folder, "d"));
    const result = await exportFolder(workspace, folder, { overwrite: true });
    expect(reasons(result)).toEqual({ "a.md": "symlink", "b.md": "symlink", "d/": "symlink" });
    expect(filesIn(outside)).toEqual({ "kept.md": "kept" });
    expect(existsSync(join(folder, "z.md"))).toBe(true);
  });
});
