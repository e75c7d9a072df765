import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgentDocs, inMemoryStorage } from "@agent-docs/core";
import { expect, it, onTestFinished, vi } from "vitest";
import { syncFolder } from "../src/index.ts";
import { filesIn, folderWith, writeFiles } from "./support/files.ts";
import { imported, shape } from "./support/setup.ts";

const soon = (read) => expect.poll(read, { timeout: 10_000, interval: 20 });

async function watched(notes, options = {}) {
  const setup = await imported(notes);
  const onError = vi.fn();
  const watching = await syncFolder(setup.workspace, setup.folder, { watch: true, onError, ...options });
  onTestFinished(watching.close);
  return { ...setup, watching, onError, at: (path) => join(setup.folder, path) };
}

it("follows saves, renames and deletions on both sides", async () => {
  const { documents, find, files, tree, folder, at, onError } = await watched({ "a.md": "one", "z.md": "z" });
  const { id } = await find("a");
  const content = async () => (await documents.get(id)).content;
  // As vim saves: the note is gone for a moment.
  renameSync(at("a.md"), at("a.md~"));
  await sleep(80);
  writeFileSync(at("a.md"), "two");
  rmSync(at("a.md~"));
  await soon(content).toBe("two");

  writeFiles(folder, { "d/e/b.md": "b" });
  renameSync(at("a.md"), at("d/c.md"));
  await soon(tree).toEqual(["z", { d: ["c", { e: ["b"] }] }]);
  await documents.update((await find("d")).id, { title: "D2" });
  await documents.update(id, { content: "three" });
  await soon(files).toEqual({ "D2/c.md": "three", "D2/e/b.md": "b", "z.md": "z" });
  rmSync(at("D2/e"), { recursive: true });
  await documents.delete((await find("z")).id);
  await soon(tree).toEqual([{ D2: ["c"] }]);
  await soon(files).toEqual({ "D2/c.md": "three" });
  expect(onError).not.toHaveBeenCalled();
});

it("waits for an editor that has emptied the file and still holds it", async () => {
  const { workspace, documents, find, files, at } = await watched({ "a.md": "one\n\ntwo\n" });
  const { id } = await find("a");
  const file = openSync(at("a.md"), "w");
  await documents.update(id, { content: "one\n\ntwo\n\nthree\n" });
  await sleep(200);
  writeSync(file, "1\n\ntwo\n");
  closeSync(file);
  await soon(files).toEqual({ "a.md": "1\n\ntwo\n\nthree\n" });
  expect((await workspace.proposals.list()).total).toBe(0);
});

it("tells the next flush of a conflict that the watcher met first", async () => {
  const onSync = vi.fn();
  const { documents, find, at, watching } = await watched({ "a.md": "one" }, { onSync });
  await documents.update((await find("a")).id, { content: "theirs" });
  writeFileSync(at("a.md"), "mine");
  await soon(() => onSync.mock.calls.length).toBe(1);
  expect((await watching.flush()).proposals).toMatchObject([{ path: "a.md", reason: "conflict" }]);
  expect((await watching.flush()).proposals).toEqual([]);
});

it("reads only the note that was saved", async () => {
  const notes = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`${index}.md`, `${index}`]));
  const { workspace, find, at } = await watched(notes);
  const { id } = await find("7");
  const list = vi.spyOn(workspace.files, "list");
  let saves = 0;
  // The one scan that follows the watcher's start may fall within the first saves.
  await soon(async () => {
    const text = `save ${++saves}`;
    list.mockClear();
    writeFileSync(at("7.md"), text);
    await soon(async () => (await find("7")).content).toBe(text);
    return new Set(list.mock.calls.map(([, input]) => `${input?.ids}`));
  }).toEqual(new Set([id]));
  expect(saves).toBeLessThan(4);
});

it("shares a folder with another process, whose events come late", async () => {
  const storage = { ...inMemoryStorage(), watch: () => () => {} };
  const folder = folderWith({ "a.md": "a" });
  const open = async () => {
    const workspace = createAgentDocs({ storage }).workspace("user");
    const watching = await syncFolder(workspace, folder, { watch: true });
    onTestFinished(watching.close);
    return { documents: workspace.documents, flush: watching.flush };
  };
  const [first, second] = await Promise.all([open(), open()]);
  const { id } = await first.documents.create({ title: "b", content: "b" });
  await first.flush().then(second.flush);
  await second.documents.update(id, { title: "c" });
  await Promise.all([second.flush(), first.flush()]);
  expect([shape(await first.documents.tree()), filesIn(folder)]).toEqual([
    ["a", "c"],
    { "a.md": "a", "c.md": "b" },
  ]);
});

it("flushes at once, and stops at the signal", async () => {
  const stop = new AbortController();
  const { watching, find, at } = await watched({ "a.md": "one" }, { signal: stop.signal });
  for (const text of ["two", "six", "ten"]) {
    writeFileSync(at("a.md"), text);
    await watching.flush();
    expect((await find("a")).content).toBe(text);
  }
  stop.abort();
  await expect(watching.flush()).rejects.toMatchObject({ name: "AbortError" });
});

it("deletes nothing when the folder goes, and goes on when it is back", async () => {
  const { find, folder, tree, onError } = await watched({ "a.md": "a", "b.md": "b" });
  rmSync(folder, { recursive: true });
  await soon(() => onError.mock.calls.length).toBeGreaterThan(0);
  mkdirSync(folder);
  for (const text of ["back", "again"]) {
    writeFiles(folder, { "a.md": text, "b.md": "b" });
    await soon(async () => (await find("a")).content).toBe(text);
  }
  expect(await tree()).toEqual(["a", "b"]);
});
