import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { createClient, createHandler } from "@agent-docs/http";
import { describe, expect, it, onTestFinished } from "vitest";
import { exportFolder, importFolder, syncFolder } from "../src/index.ts";
import { filesIn, folderWith, writeFiles } from "./support/files.ts";
import { fresh, imported, reasons } from "./support/setup.ts";

const nothing = { created: 0, updated: 0, deleted: 0, skipped: [], proposals: [] };

async function synced(notes) {
  const setup = await imported(notes);
  const { folder, find, documents, sync } = setup;
  return {
    ...setup,
    edit: async (title, patch) => documents.update((await find(title)).id, patch),
    move: (from, to) => renameSync(join(folder, from), join(folder, to)),
    remove: (path) => rmSync(join(folder, path), { recursive: true }),
    /** Syncs, and checks that doing so again finds nothing to do. */
    async settle(changed?) {
      const result = await sync(changed);
      expect(await sync()).toMatchObject(nothing);
      return result;
    },
  };
}

describe("text", () => {
  it("touches no file and makes no version when nothing has changed", async () => {
    const folder = folderWith({
      "a.md": "\ufeff---\r\ntitle: A\r\n---\r\n#tag",
      "d/b?.MD": "",
      "p.png": "x",
    });
    const times = () =>
      ["", ...readdirSync(folder, { recursive: true })].map((path) => statSync(join(folder, path)).mtimeMs);
    const [workspace, before] = [fresh(), times()];
    expect(await syncFolder(workspace, folder)).toMatchObject({ created: 2, ignored: 1 });
    expect(await syncFolder(workspace, folder)).toMatchObject({ ...nothing, unchanged: 2 });
    expect(times()).toEqual(before);
    expect((await workspace.documents.list()).items.map(({ version }) => version)).toEqual([1, 1, 1]);
  });

  it("merges changes on both sides, keeps the file's mode, and adds no version of its own", async () => {
    const { edit, settle, files, find, folder } = await synced({
      "a.md": "Tea at three on Monday\r\n",
      "b.md": "b",
    });
    chmodSync(join(folder, "a.md"), 0o660);
    await edit("a", { content: "Tea at four on Monday\r\n" });
    const { version } = await edit("b", { content: "edited" });
    expect(await settle({ "a.md": "Tea at three on Friday\r\n" })).toMatchObject({
      updated: 2,
      proposals: [],
    });
    expect(files()).toEqual({ "a.md": "Tea at four on Friday\r\n", "b.md": "edited" });
    expect([(await find("a")).content, (await find("b")).version]).toEqual([files()["a.md"], version]);
    expect(statSync(join(folder, "a.md")).mode & 0o777).toBe(0o660);
  });

  it("keeps the file where the same words changed, and proposes the workspace's version", async () => {
    const { workspace, edit, settle, files } = await synced({ "a.md": "at three\n\nin Rome\n" });
    await edit("a", { content: "at four\n\nin Rome\n" });
    const { proposals } = await settle({ "a.md": "at five\n\nin Oslo\n" });
    expect([files(), proposals.length]).toEqual([{ "a.md": "at five\n\nin Oslo\n" }, 1]);
    await workspace.proposals.accept(proposals[0].proposalId);
    await settle();
    expect(files()).toEqual({ "a.md": "at four\n\nin Oslo\n" });
  });

  it("follows a revert, and an undo in the file", async () => {
    const { workspace, edit, settle, files, find } = await synced({ "a.md": "one" });
    await settle({ "a.md": "two" });
    await workspace.history.revert((await find("a")).id, 1);
    await settle();
    expect(files()).toEqual({ "a.md": "one" });
    await edit("a", { content: "three" });
    await settle();
    await settle({ "a.md": "one" });
    expect((await find("a")).content).toBe("one");
  });

  it("keeps a new document and a new note of one name apart", async () => {
    const { documents, settle, files } = await synced({});
    await documents.create({ title: "Plan", content: "ours" });
    expect(await settle({ "Plan.md": "theirs" })).toMatchObject({ created: 2 });
    expect(files()).toEqual({ "Plan.md": "theirs", "Plan (2).md": "ours" });
  });

  it("makes titles and tags agree both ways", async () => {
    const { edit, settle, files, find, again } = await synced({
      "A.md": "---\ntitle: A\ntags: [x, w]\n---\n",
      "b.md": "b\n",
    });
    await edit("A", { title: "B2", tags: ["w", "z"] });
    await edit("b", { tags: ["new"] });
    await again({ "b.md": "b #inline\n" });
    await settle();
    expect(files()).toEqual({
      "B2.md": "---\ntitle: B2\ntags: [w, z]\n---\n",
      "b.md": "---\ntags: [new]\n---\nb #inline\n",
    });
    await settle({ "B2.md": "---\ntitle: C\ntags: [z]\naliases: [Old name]\n---\n" });
    expect(await find("C")).toMatchObject({
      tags: ["z"],
      metadata: { fileName: "B2.md", aliases: ["Old name"] },
    });
    await edit("C", { content: "---\ntitle: D\n---\n" });
    await settle();
    expect([(await find("D")).tags, Object.keys(files())]).toEqual([[], ["B2.md", "b.md"]]);
  });
});

describe("renames and moves", () => {
  it("follow the workspace, and leave attachments where they are", async () => {
    const { edit, settle, files, documents, find, folder } = await synced({
      "Old/a.md": "a",
      "Old/Sub/b.md": "b",
      "Old/p.png": "p",
      "c.md": "c",
    });
    await edit("Old", { title: "New" });
    await documents.move((await find("c")).id, { parentId: (await find("a")).id });
    await settle();
    expect(files()).toEqual({ "New/a.md": "a", "New/a/c.md": "c", "New/Sub/b.md": "b", "Old/p.png": "p" });
    expect(existsSync(join(folder, "Old/Sub"))).toBe(false);
    await edit("New", { content: "about" });
    await settle();
    expect(files()).toHaveProperty(["New.md"], "about");
  });

  it("follow the folder, also when the note was edited on both sides", async () => {
    const { edit, settle, files, find, move, folder, tree } = await synced({
      "a.md": "one\n\ntwo\n",
      "b.md": "b",
    });
    const { id } = await edit("a", { content: "1\n\ntwo\n" });
    mkdirSync(join(folder, "d"));
    move("a.md", "d/z.md");
    await settle({ "d/z.md": "one\n\n2\n" });
    expect([(await find("z")).id, await tree()]).toEqual([id, ["b", { d: ["z"] }]]);
    expect(files()).toEqual({ "b.md": "b", "d/z.md": "1\n\n2\n" });
  });

  it.each([
    ["renamed", ({ move }) => move("Plan.md", "Aims.md"), ["Aims", { Plan: ["a"] }]],
    ["removed", ({ remove }) => remove("Plan.md"), [{ Plan: ["a"] }]],
  ])("leave a subfolder alone when the note beside it is %s", async (_, change, expected) => {
    const setup = await synced({ "Plan.md": "about", "Plan/a.md": "a" });
    change(setup);
    const before = setup.files();
    await setup.settle();
    expect([setup.files(), await setup.tree()]).toEqual([before, expected]);
  });
});

describe("links", () => {
  const notes = {
    "Budget.md": "sums",
    "d/a.md": "See [[Budget#Q3|it]], [x](../Budget.md) and `[[Budget]]`.\n",
  };

  it.each([
    ["renamed on disk", ({ move }) => move("Budget.md", "Costs.md"), "[[Costs#Q3|it]], [x](../Costs.md)"],
    [
      "renamed in the workspace",
      ({ edit }) => edit("Budget", { title: "Costs" }),
      "[[Costs#Q3|it]], [x](../Costs.md)",
    ],
    [
      "given a title that no file can have",
      ({ edit }) => edit("Budget", { title: "Why?" }),
      "[[Why_#Q3|it]], [x](../Why_.md)",
    ],
    ["moved on disk", ({ move }) => move("Budget.md", "d/Budget.md"), "[[Budget#Q3|it]], [x](./Budget.md)"],
  ])("are mended by a proposal when a note is %s", async (_, change, mended) => {
    const setup = await synced(notes);
    await change(setup);
    const { proposals } = await setup.settle();
    expect([proposals.length, setup.files()["d/a.md"]]).toEqual([1, notes["d/a.md"]]);
    await setup.workspace.proposals.accept(proposals[0].proposalId);
    await setup.settle();
    expect(setup.files()["d/a.md"]).toBe(`See ${mended} and \`[[Budget]]\`.\n`);
  });

  it("need no proposal if the editor has mended them, or one already waits", async () => {
    const { move, settle, edit, documents, workspace, find } = await synced(notes);
    move("Budget.md", "Costs.md");
    expect((await settle({ "d/a.md": "[[Costs]]\n" })).proposals).toEqual([]);
    const [{ documentId, edits }] = await documents.linkEdits((await find("Costs")).id, { title: "Sums" });
    await workspace.proposals.create(documentId, edits);
    await edit("Costs", { title: "Sums" });
    expect((await settle()).proposals).toEqual([]);
  });

  it("to attachments that stay behind are mended with the rest, and only then", async () => {
    const note = (old, up) =>
      `![](${old}p%20q.png) [b](${up}b.md) \`![](p%20q.png)\` ![[图.png]] ![](gone.png)\r\n\r\n- ![x](<${old}img/图.png> "t")\r\n\r\n<img src="${old}p q.png">\r\n\r\n[pdf]: ${old}f(1).pdf#page=2\r\n`;
    const { edit, settle, files, workspace, documents, find, move } = await synced({
      "My trip/a.md": note("", "../"),
      "My trip/p q.png": "p",
      "My trip/img/图.png": "p",
      "My trip/f(1).pdf": "p",
      "b.md": "b",
    });
    const accept = async () => {
      const { proposals } = await settle();
      expect(proposals).toHaveLength(1);
      await workspace.proposals.accept(proposals[0].proposalId);
      await settle();
    };
    move("My trip", "Old trip");
    expect((await settle()).proposals).toEqual([]);
    await edit("Old trip", { title: "New" });
    await accept();
    expect(files()["New/a.md"]).toBe(note("../Old%20trip/", "../"));
    await documents.move((await find("New")).id, { parentId: (await find("b")).id });
    await accept();
    expect(files()["b/New/a.md"]).toBe(note("../../Old%20trip/", "../../"));
  });

  it("find a note by its file's name and its aliases", async () => {
    const { documents, find } = await synced({
      "01.md": "---\ntitle: Intro\naliases: [Start]\n---\n",
      "a.md": "[[01]] [[Start]] [x](01.md)",
    });
    expect((await documents.links((await find("Intro")).id)).incoming).toHaveLength(3);
  });
});

describe("deletions", () => {
  it("follow both ways, and can be undone from either side", async () => {
    const notes = { "a.md": "a", "d/b.md": "b", "d/e/c.md": "c", "z.md": "z" };
    const { documents, settle, files, find, remove, tree } = await synced(notes);
    const [a, d] = [await find("a"), await find("d")];
    await documents.delete(a.id);
    remove("d");
    expect(await settle()).toMatchObject({ deleted: 3 });
    expect([files(), await tree()]).toEqual([{ "z.md": "z" }, ["z"]]);
    await documents.restore(d.id);
    await settle({ "a.md": "a" });
    expect([files(), (await find("a")).id]).toEqual([notes, a.id]);
  });

  it("yield to an edit on the other side", async () => {
    const { documents, edit, settle, files, find, remove } = await synced({
      "a.md": "a",
      "d/b.md": "b",
      "z.md": "z",
    });
    await edit("a", { content: "edited" });
    remove("a.md");
    const { id } = await find("b");
    await documents.delete((await find("d")).id);
    await settle({ "d/b.md": "typed" });
    expect(files()).toEqual({ "a.md": "edited", "d/b.md": "typed", "z.md": "z" });
    expect((await documents.get(id)).content).toBe("typed");
  });

  it("do not follow a folder that is empty or missing, even once it has a new note", async () => {
    const notes = { "a.md": "a", "d/b.md": "b" };
    const { sync, settle, folder, remove, tree, files } = await synced(notes);
    remove("");
    await expect(sync()).rejects.toMatchObject({ code: "invalid_input" });
    mkdirSync(folder);
    expect(reasons(await sync())).toEqual({ "a.md": "missing", "d/b.md": "missing" });
    expect(files()).toEqual({});
    await sync({ "new.md": "new" });
    await sync();
    expect(await tree()).toEqual(["a", { d: ["b"] }, "new"]);
    expect(await settle(notes)).toMatchObject(nothing);
  });

  it("do not follow notes that are only out of sight", async () => {
    const { sync, folder, tree } = await synced({ "a.md": "a", "d/b.md": "b" });
    const elsewhere = join(folderWith(), "d");
    renameSync(join(folder, "d"), elsewhere);
    symlinkSync(elsewhere, join(folder, "d"));
    expect([reasons(await sync()), await tree()]).toEqual([{ d: "symlink" }, ["a", { d: ["b"] }]]);
  });
});

it("works through the HTTP client, whose events come after its replies", async () => {
  const docs = createAgentDocs({ storage: inMemoryStorage() });
  const handler = createHandler(docs, { authenticate: () => "user" });
  const workspace = createClient({
    baseUrl: "http://localhost",
    fetch: (url, init) => (url.includes("after=") ? new Promise(() => {}) : handler(new Request(url, init))),
    events: "poll",
  });
  const folder = folderWith({ "d/a.md": "a" });
  const watching = await syncFolder(workspace, folder, { watch: true });
  onTestFinished(watching.close);
  await workspace.documents.update((await workspace.documents.tree())[0].id, { title: "e" });
  await watching.flush({ scan: false });
  expect(filesIn(folder)).toEqual({ "e/a.md": "a" });
});

it("writes a document that was made in the workspace to one folder only", async () => {
  const workspace = fresh();
  const [home, work] = [folderWith({ "d/h.md": "h" }), folderWith({ "w.md": "w" })];
  for (const folder of [home, work]) await syncFolder(workspace, folder);
  const [{ id: parentId }] = await workspace.documents.tree();
  await workspace.documents.create({ title: "diary", content: "top" });
  const { id } = await workspace.documents.create({ title: "inner", content: "moved", parentId });
  await syncFolder(workspace, home);
  await workspace.documents.move(id, { parentId: null });
  for (const folder of [work, home]) await syncFolder(workspace, folder);
  expect([filesIn(home), filesIn(work)]).toEqual([
    { "d/h.md": "h", "diary.md": "top", "inner.md": "moved" },
    { "w.md": "w" },
  ]);
});

it("gives a new document to one of two folders that sync at once, on a slow storage", async () => {
  const workspace = fresh();
  const folders = [folderWith({ "h.md": "h" }), folderWith({ "w.md": "w" })];
  for (const folder of folders) await syncFolder(workspace, folder);
  await workspace.documents.create({ title: "diary", content: "top" });
  const record = (...args) => sleep(50).then(() => workspace.files.record(...args));
  const slow = { ...workspace, files: { ...workspace.files, record } };
  await Promise.all(folders.map((folder) => syncFolder(slow, folder)));
  expect(folders.flatMap((folder) => filesIn(folder)["diary.md"] ?? [])).toEqual(["top"]);
});

it("gives a folder a new child of its document, though a folder above it synced first", async () => {
  const workspace = fresh();
  const { id: parentId } = await workspace.documents.create({ title: "Work" });
  const [home, work] = [folderWith({ "h.md": "h" }), folderWith({ "w.md": "w" })];
  await syncFolder(workspace, work, { parentId });
  await workspace.documents.create({ title: "plan", content: "p", parentId });
  for (const folder of [home, work]) await syncFolder(workspace, folder);
  expect(filesIn(work)).toEqual({ "w.md": "w", "plan.md": "p" });
});

it("refuses a folder that has moved until its former path is given, and takes a copy as new", async () => {
  const workspace = fresh();
  const notes = { "a.md": "a", "d/b.md": "b" };
  const [source, moved] = [folderWith(notes), join(folderWith(), "moved")];
  await syncFolder(workspace, source);
  renameSync(source, moved);
  await expect(syncFolder(workspace, moved)).rejects.toThrow("another path or name");
  expect(await syncFolder(workspace, moved, { source })).toMatchObject({ ...nothing, unchanged: 2 });
  expect((await syncFolder(workspace, folderWith(notes))).created).toBe(2);
});

it("says why a new folder stays empty after a restore, and keeps it in step after an export", async () => {
  const workspace = fresh();
  await workspace.import(await (await imported({ "a.md": "a", "d/b.md": "b" })).workspace.export());
  const folder = folderWith();
  expect(reasons(await syncFolder(workspace, folder))).toEqual({ ".": "elsewhere" });
  await exportFolder(workspace, folder);
  writeFiles(folder, { "a.md": "typed" });
  expect(await syncFolder(workspace, folder)).toMatchObject({ ...nothing, updated: 1, unchanged: 1 });
});

it("leaves the note of a purged document, unless its deletion was synced first", async () => {
  const { documents, find, sync, files, tree } = await imported({ "a.md": "a", "b.md": "b" });
  const [a, b] = [await find("a"), await find("b")];
  await documents.delete(a.id);
  await sync();
  for (const { id } of [a, b]) await documents.purge(id);
  await sync();
  expect([files(), await tree()]).toEqual([{ "b.md": "b" }, ["b"]]);
});

it("keeps to its part of the tree after a note was moved within it, and after all were deleted", async () => {
  const workspace = fresh();
  const { documents } = workspace;
  await documents.createAll(["Work", "Private"].map((id) => ({ id, title: id, content: id })));
  const folder = folderWith({ "a.md": "a", "b.md": "b" });
  await importFolder(workspace, folder, { parentId: "Work" });
  const [a, b] = (await documents.tree())[0].children;
  await documents.move(a.id, { parentId: b.id });
  writeFiles(folder, { "a.md": "typed" });
  await importFolder(workspace, folder);
  await syncFolder(workspace, folder);
  expect(filesIn(folder)).toEqual({ "b.md": "b", "b/a.md": "typed" });
  await documents.delete(b.id);
  for (const _ of [1, 2]) await syncFolder(workspace, folder);
  expect(filesIn(folder)).toEqual({});
});

it("keeps two folders of one workspace apart, and remembers where each is in the tree", async () => {
  const workspace = fresh();
  const { id: parentId } = await workspace.documents.create({ title: "Work" });
  const [work, home] = [folderWith({ "w.md": "w" }), folderWith({ "h.md": "h" })];
  await importFolder(workspace, home);
  await importFolder(workspace, work, { parentId });
  await workspace.documents.create({ title: "new", parentId });
  await syncFolder(workspace, work);
  expect(filesIn(work)).toEqual({ "w.md": "w", "new.md": "" });
  await expect(syncFolder(workspace, home, { parentId })).rejects.toMatchObject({ code: "invalid_input" });

  const other = fresh();
  for (const folder of [work, home, work]) await syncFolder(other, folder);
  expect([filesIn(work), filesIn(home)]).toEqual([{ "w.md": "w", "new.md": "" }, { "h.md": "h" }]);
});
