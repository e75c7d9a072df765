import { createHash } from "node:crypto";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { exportFolder, importFolder } from "../src/index.ts";
import { folderWith } from "./support/files.ts";
import { exported, fresh, imported, reasons, shape } from "./support/setup.ts";

describe("importFolder", () => {
  it("makes folders the tree, and gives the same names and bytes back", async () => {
    const notes = {
      "Note 10.MD": "\ufeff# Ten\r\n\r\ntext",
      "Note 2.markdown": "---\r\ntitle: Second\r\ntags: [a]\r\n---\r\n# Second\r\n",
      "guide.MDX": "import A from './a'\n\n<A />\n",
      "Plan.md": "",
      "Plan/Why?.md": "\tcode\n\n\n",
      "项目/深/周报.md": "old Mac\rlines\r",
    };
    const others = {
      ".obsidian/a.md": "x",
      "node_modules/a/README.md": "x",
      "images/a.png": "x",
      "._Plan.md": "x",
    };
    const { workspace, result, tree, find } = await imported({ ...notes, ...others });
    expect(result).toMatchObject({ created: 6, updated: 0, unchanged: 0, ignored: 1, skipped: [] });
    expect(await tree()).toEqual([
      "guide",
      "Second",
      "Note 10",
      { Plan: ["Why?"] },
      { 项目: [{ 深: ["周报"] }] },
    ]);
    expect((await find("Second")).tags).toEqual(["a"]);
    expect(await exported(workspace)).toEqual(notes);
  });

  it("names and skips what it cannot take", async () => {
    const { again, folder, tree } = await imported({ "good.md": "é" });
    symlinkSync(join(folderWith({ "secret.md": "x" }), "secret.md"), join(folder, "link.md"));
    symlinkSync(folder, join(folder, "loop"));
    const files = {
      "gbk.md": Buffer.from([0xd4, 0xa4, 0xcb, 0xe3]),
      "utf16.md": Buffer.from("plain", "utf16le"),
      "nul.md": "text\nwith \0 in it",
      "deep.md": `${"> ".repeat(150)}x`,
      "large.md": "x".repeat(1001),
    };
    const result = await again(files, { maxBytes: 1000 });
    expect(result.skipped.find(({ path }) => path === "nul.md").message).toMatch(/^Line 2 has a NUL/);
    expect(reasons(result)).toEqual({
      "nul.md": "refused",
      "gbk.md": "not_utf8",
      "utf16.md": "not_utf8",
      "deep.md": "refused",
      "large.md": "refused",
      "link.md": "symlink",
      loop: "symlink",
    });
    expect(await tree()).toEqual(["good"]);
    await expect(importFolder(fresh(), join(folder, "good.md"))).rejects.toMatchObject({
      code: "invalid_input",
    });
  });

  it("updates what changed, and writes nothing for the rest", async () => {
    const { again, find, tree } = await imported({ "a.md": "---\ntitle: A\n---\n# A\n", "d/b.md": "b" });
    const content = "---\ntitle: B\ntags: x\n---\n# A\n";
    expect(await again({ "a.md": content, "d/c.md": "c" })).toMatchObject({
      created: 1,
      updated: 1,
      unchanged: 1,
    });
    expect(await tree()).toEqual(["B", { d: ["b", "c"] }]);
    expect(await find("B")).toMatchObject({ content, tags: ["x"] });
    expect(await again({ "a.md": "third" })).toMatchObject({ updated: 1, unchanged: 2, skipped: [] });
    expect((await find("c")).version).toBe(1);
  });

  it("keeps an edit made since, until told to overwrite", async () => {
    const { again, find, documents } = await imported({ "a.md": "one" });
    await documents.update((await find("a")).id, { content: "edited" });
    expect(await again({}, { overwrite: true })).toMatchObject({ unchanged: 1, skipped: [] });
    expect(reasons(await again({ "a.md": "two" }))).toEqual({ "a.md": "conflict" });
    expect((await find("a")).content).toBe("edited");
    expect(await again({}, { overwrite: true })).toMatchObject({ updated: 1 });
    expect((await find("a")).content).toBe("two");
  });

  it("takes a revert for a change", async () => {
    const { again, find, workspace } = await imported({ "a.md": "one" });
    await again({ "a.md": "two" });
    await workspace.history.revert((await find("a")).id, 1);
    await again();
    expect((await find("a")).content).toBe("one");
  });

  it("keeps a title, tag and place that were set in the workspace", async () => {
    const { again, find, documents, tree } = await imported({ "d/a.md": "---\ntags: [x, y]\n---\none" });
    const { id } = await find("a");
    await documents.update(id, { title: "Mine", tags: ["x", "mine"] });
    await documents.move(id);
    for (const text of ["two", "three"])
      await again({ "d/a.md": `---\ntitle: Theirs\ntags: [y, z]\n---\n${text}` });
    expect(await documents.get(id)).toMatchObject({
      tags: ["mine", "z"],
      content: expect.stringContaining("three"),
    });
    expect(await tree()).toEqual(["d", "Mine"]);
  });

  it("does not bring back what was deleted, until told to overwrite", async () => {
    const { again, find, documents, tree } = await imported({ "a.md": "a", "d/b.md": "b", "d/e.md": "e" });
    for (const title of ["a", "d"]) await documents.delete((await find(title)).id);
    const result = await again({ "a.md": "changed", "d/c.md": "c" });
    expect(Object.values(reasons(result))).toEqual(["deleted", "deleted", "deleted", "deleted"]);
    expect(await tree()).toEqual([]);
    expect((await again({}, { overwrite: true })).skipped).toEqual([]);
    expect(await tree()).toEqual(["a", { d: ["b", "e", "c"] }]);
  });

  it("follows a file that was renamed or moved", async () => {
    const { again, folder, find, tree } = await imported({ "a.md": "text" });
    const { id } = await find("a");
    mkdirSync(join(folder, "d"));
    renameSync(join(folder, "a.md"), join(folder, "d/b.md"));
    expect(await again()).toMatchObject({ created: 0, updated: 1 });
    expect((await find("b")).id).toBe(id);
    await again({ "a.md": "new" });
    expect(await tree()).toEqual([{ d: ["b"] }, "a"]);
  });

  it("follows a folder that was renamed, and leaves no empty one behind", async () => {
    const { workspace, again, folder, find, tree } = await imported({ "Old/a.md": "a", "Old/Sub/b.md": "b" });
    const { id } = await find("Old");
    renameSync(join(folder, "Old"), join(folder, "New"));
    expect(await again()).toMatchObject({ created: 0, updated: 2, skipped: [] });
    expect(await tree()).toEqual([{ New: ["a", { Sub: ["b"] }] }]);
    expect((await find("New")).id).toBe(id);
    expect(await again()).toMatchObject({ unchanged: 2 });
    expect(await exported(workspace)).toEqual({ "New/a.md": "a", "New/Sub/b.md": "b" });
  });

  it("gives a folder the note that appears beside it, unless text was written there meanwhile", async () => {
    const { documents, again, find, tree } = await imported({ "Plan/a.md": "a", "Trip/b.md": "b" });
    await documents.update((await find("Trip")).id, { content: "typed" });
    expect(reasons(await again({ "Plan.md": "about", "Trip.md": "file" }))).toEqual({
      "Trip.md": "conflict",
    });
    await again({ "Plan/c.md": "c" });
    expect(await tree()).toEqual([{ Plan: ["a", "c"] }, { Trip: ["b"] }]);
    expect([(await find("Plan")).content, (await find("Trip")).content]).toEqual(["about", "typed"]);
  });

  it("keeps two folders apart, and knows a moved one by its source", async () => {
    const { workspace } = await imported({ "d/a.md": "first" });
    await importFolder(workspace, folderWith({ "d/a.md": "second" }), { source: "vault" });
    await importFolder(workspace, folderWith({ "d/a.md": "moved" }), { source: "vault" });
    expect(await exported(workspace)).toEqual({ "d/a.md": "first", "d (2)/a.md": "moved" });
  });

  it("knows its own export when that comes back", async () => {
    const { workspace, documents, folder, again, find, tree } = await imported({ "a.md": "a" });
    const parent = await documents.create({ title: "Ideas" });
    await documents.create({ title: "x/y", content: "new", parentId: parent.id });
    await documents.update((await find("a")).id, { content: "edited" });
    await exportFolder(workspace, folder, { overwrite: true });
    expect(await again()).toMatchObject({ created: 0, unchanged: 2, skipped: [] });
    expect(await again({ "a.md": "1", "Ideas/z.md": "3" })).toMatchObject({
      created: 1,
      updated: 1,
      skipped: [],
    });
    expect(await again({ "Ideas/x_y.md": "2" })).toMatchObject({ updated: 1, skipped: [] });
    expect(await tree()).toEqual(["a", { Ideas: ["x/y", "z"] }]);
  });

  it("goes under a parent, shows progress, and finishes a run that was stopped", async () => {
    const workspace = fresh();
    const { id: parentId } = await workspace.documents.create({ title: "Vault" });
    const files = { "a.md": "a", "d/b.md": "b", "d/c.md": "c" };
    const folder = folderWith(files);
    const stop = new AbortController();
    const seen = [];
    const onProgress = (progress) => seen.push(progress) === 2 && stop.abort();
    await expect(
      importFolder(workspace, folder, { parentId, onProgress, signal: stop.signal }),
    ).rejects.toThrow();
    expect(seen.at(-1)).toEqual({ done: 2, total: 3, path: "d/b.md" });
    expect(await importFolder(workspace, folder, { parentId })).toMatchObject({ created: 1, unchanged: 2 });
    expect(await exported(workspace, { parentId })).toEqual(files);
  });

  it("finds the one note that a batch is refused for", async () => {
    const notes = Object.fromEntries(
      Array.from({ length: 40 }, (_, index) => [`d/${index}.md`, `note ${index}`]),
    );
    const { result } = await imported({ ...notes, "d/25.md": `${"> ".repeat(150)}x` });
    expect([result.created, reasons(result)]).toEqual([39, { "d/25.md": "refused" }]);
  });

  it("goes on from what the first release recorded in metadata", async () => {
    const { documents, again, sync, find } = await imported({});
    const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 20);
    const origin = (path, hash, title) => ({
      importedFrom: { source: hashOfVault, path, hash, title, version: 1 },
    });
    const hashOfVault = hash("vault");
    const { id: parentId } = await documents.create({ title: "d", metadata: origin("d/", "", "d") });
    await documents.create({
      title: "a",
      content: "one",
      parentId,
      metadata: origin("d/a.md", hash("one"), "a"),
    });
    expect(await again({ "d/a.md": "two" }, { source: "vault" })).toMatchObject({ created: 0, updated: 1 });
    expect(await find("a")).toMatchObject({ content: "two", parentId });
    const content = "---\ntitle: Intro\n---\n";
    await documents.create({ title: "Intro", content, metadata: origin("01.md", hash(content), "Intro") });
    await sync({ "01.md": content }, { source: "vault" });
    expect((await find("Intro")).metadata.fileName).toBe("01.md");
  });

  it("refuses an option that it does not know", async () => {
    await expect(importFolder(fresh(), folderWith(), { parent: "x" })).rejects.toMatchObject({
      code: "invalid_input",
    });
  });

  it("adds each file once when two imports run at once", async () => {
    const workspace = fresh();
    const folder = folderWith({ "a.md": "a", "d/b.md": "b", "d/c.md": "c" });
    await Promise.all([importFolder(workspace, folder), importFolder(workspace, folder)]);
    expect(shape(await workspace.documents.tree())).toEqual(["a", { d: ["b", "c"] }]);
  });
});
