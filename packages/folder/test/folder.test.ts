import { existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { describe, expect, it } from "vitest";
import { noteFields } from "../src/front-matter.ts";
import { exportFolder, importFolder } from "../src/index.ts";
import { filesIn, folderWith, writeFiles } from "./support/files.ts";

const fresh = () => createAgentDocs({ storage: inMemoryStorage() }).workspace("user");
const shape = (nodes) =>
  nodes.map(({ title, children }) => (children.length ? { [title]: shape(children) } : title));
const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]));

async function imported(files) {
  const workspace = fresh();
  const folder = folderWith(files);
  const result = await importFolder(workspace, folder);
  const find = async (title) => {
    const { items } = await workspace.documents.findByTitle(title, { exact: true });
    return workspace.documents.get(items[0].id);
  };
  const again = (changed = {}, options = {}) => {
    writeFiles(folder, changed);
    return importFolder(workspace, folder, options);
  };
  const tree = async () => shape(await workspace.documents.tree());
  return { workspace, documents: workspace.documents, folder, result, find, again, tree };
}

async function exported(workspace, options?) {
  const folder = folderWith();
  expect((await exportFolder(workspace, folder, options)).skipped).toEqual([]);
  return filesIn(folder);
}

describe("importFolder", () => {
  it("makes folders the tree, and gives the same names and bytes back", async () => {
    const notes = {
      "Note 10.MD": "\ufeff# Ten\r\n\r\ntext",
      "Note 2.markdown": "---\r\ntitle: Second\r\ntags: [a]\r\n---\r\n# Second\r\n",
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
    expect(result).toEqual({ created: 5, updated: 0, unchanged: 0, skipped: [] });
    expect(await tree()).toEqual(["Second", "Note 10", { Plan: ["Why?"] }, { 项目: [{ 深: ["周报"] }] }]);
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
      "deep.md": `${"> ".repeat(150)}x`,
      "large.md": "x".repeat(1001),
    };
    expect(reasons(await again(files, { maxBytes: 1000 }))).toEqual({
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

  it("adds each file once when two imports run at once", async () => {
    const workspace = fresh();
    const folder = folderWith({ "a.md": "a", "d/b.md": "b", "d/c.md": "c" });
    await Promise.all([importFolder(workspace, folder), importFolder(workspace, folder)]);
    expect(shape(await workspace.documents.tree())).toEqual(["a", { d: ["b", "c"] }]);
  });
});

describe("front matter", () => {
  it.each([
    ["title: 1.10\ntags: [2024, a b]", "1.10", ["2024", "a b"]],
    ["Title: Plan: Q3\nTags: a, b", "Plan: Q3", ["a", "b"]],
    ["created: {{date}}\ntitle: 'It''s'\ntags:\n\t- a\n\t- '#b'\n\t- #c", "It's", ["a", "b", "c"]],
    ["title: >\n  Two\n  lines\ntags:\n- a\n- a", "Two lines", ["a"]],
    ["title: [Draft]\ntags: #a #b/c", "[Draft]", ["a", "b/c"]],
    ["title: 周报 # note\ntags: 工作，预算", "周报", ["工作", "预算"]],
    ["title:\ntags:\nmeta:\n  title: no", undefined, []],
  ])("reads %j", (yaml, title, tags) => {
    const clean = `---\n${yaml}\n---\ntitle: body\n`;
    for (const text of [clean, `\ufeff${clean.replaceAll("\n", " \r\n")}`]) {
      expect(noteFields(text)).toEqual({ title, tags });
    }
  });
});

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
    expect(await exported(workspace)).toEqual({ "_._/a.md": "a" });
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

  it("replaces a file only when asked", async () => {
    const { workspace } = await imported({ "a.md": "ours", "b.md": "same" });
    const before = { "a.md": "theirs", "b.md": "same", "c.md": "other" };
    const folder = folderWith(before);
    expect(reasons(await exportFolder(workspace, folder))).toEqual({ "a.md": "exists" });
    expect(filesIn(folder)).toEqual(before);
    expect(await exportFolder(workspace, folder, { overwrite: true })).toMatchObject({
      updated: 1,
      unchanged: 1,
    });
    expect(filesIn(folder)).toEqual({ ...before, "a.md": "ours" });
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
