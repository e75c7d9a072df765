// An editor saves, the disk fails or the process dies, between any two of the system calls with which a sync changes a file.
import * as fs from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { imported } from "./support/setup.ts";

const upset = vi.hoisted(() => ({ callsLeft: -1, happen: undefined, isDead: false, isFat: false }));

vi.mock("node:timers/promises", async (original) => ({ ...(await original()), setTimeout: async () => {} }));
vi.mock("node:fs", async (original) => {
  const real = await original();
  const interrupted = (name) => [
    name,
    (...args) => {
      if (/\.md$|-draft-/.test(args[0])) {
        if (upset.callsLeft-- === 0) upset.happen(name, args);
        if (upset.isDead) throw new Error("Stopped");
        if (upset.isFat && /^(link|chmod|chown)/.test(name)) throw new Error("EPERM");
      }
      return real[name](...args);
    },
  ];
  const calls = ["writeFile", "chmod", "chown", "rename", "link", "rm", "readFile"];
  return { ...real, ...Object.fromEntries(calls.map((name) => interrupted(`${name}Sync`))) };
});

const [before, edited, typed] = ["one\n\ntwo\n", "ONE\n\ntwo\n", "one\n\nTWO\n"];
const notesOf = (setup) =>
  Object.fromEntries(Object.entries(setup.files()).filter(([path]) => !/^[z.]/.test(path)));

/** Changes the document, and syncs with `happen` before the first call, then anew before the second, and so on. */
async function atEachCall(change, happen, check) {
  for (let call = 0; ; call++) {
    const setup = await imported({ "a.md": before, "z.md": "z" });
    await change(setup.documents, (await setup.find("a")).id);
    Object.assign(upset, { callsLeft: call, happen: (...next) => happen(setup.folder, ...next) });
    await setup.sync().catch((error) => expect(error.message).toBe("Stopped"));
    const hasHappened = upset.callsLeft < 0;
    Object.assign(upset, { callsLeft: -1, isDead: false });
    if (!hasHappened) return expect(call).toBeGreaterThan(1);
    const meanwhile = notesOf(setup);
    expect((await setup.sync()).skipped).toEqual([]);
    check(notesOf(setup), meanwhile);
  }
}

const edit = (documents, id) => documents.update(id, { content: edited });
const rename = (documents, id) => documents.update(id, { title: "b" });
const remove = (documents, id) => documents.delete(id);

function saveByRename(file) {
  fs.writeFileSync(`${file}~`, typed);
  fs.renameSync(`${file}~`, file);
}

describe.each([
  ["in place", (file) => fs.writeFileSync(file, typed)],
  ["by a rename", saveByRename],
])("a save %s is kept", (_, save) => {
  it.each([
    ["into a note that is being replaced", edit, "a.md"],
    ["into a note that is being removed", remove, "a.md"],
    ["into a note that is being renamed", rename, "a.md"],
    ["at the name that a note is being given", rename, "b.md"],
    ["at the name of a new note", (documents) => documents.create({ title: "b", content: "b" }), "b.md"],
  ])("%s", (_, change, name) =>
    atEachCall(
      change,
      (folder, call, [, to]) => {
        const file = join(folder, name);
        // Node cannot guard against a new file between the last check and the rename, so that save waits one call.
        const isUnguarded =
          call === "renameSync" && to === file && (save === saveByRename || name === "b.md");
        if (isUnguarded) queueMicrotask(() => save(file));
        else save(file);
      },
      (notes) => expect(`${Object.values(notes)}`).toContain("TWO"),
    ),
  );
});

function die() {
  upset.isDead = true;
}

function fillDisk() {
  throw Object.assign(new Error("Stopped"), { code: "ENOSPC" });
}

describe.each([
  ["the process dies", die, false],
  ["the disk is full", fillDisk, false],
  ["the process dies on a disk with no links or modes", die, true],
])("when %s", (_, happen, isFat) => {
  beforeEach(() => {
    upset.isFat = isFat;
    return () => Object.assign(upset, { isFat: false });
  });

  it.each([
    ["replaced", edit, { "a.md": edited }],
    ["removed", remove, {}],
    ["renamed", rename, { "b.md": before }],
  ])("a note that was being %s is as before or as after, and the next run finishes", (_, change, after) =>
    atEachCall(change, happen, (notes, meanwhile) => {
      expect([{ "a.md": before }, after]).toContainEqual(meanwhile);
      expect(notes).toEqual(after);
    }),
  );
});

it.skipIf(process.platform === "win32")("keeps a replaced note's mode and owner", async () => {
  const { folder, documents, find, sync } = await imported({ "a.md": before });
  const file = join(folder, "a.md");
  fs.chmodSync(file, 0o660);
  if (process.getuid() === 0) fs.chownSync(file, 1000, 1000);
  const { mode, uid, gid } = fs.statSync(file);
  await edit(documents, (await find("a")).id);
  expect((await sync()).updated).toBe(1);
  expect(fs.statSync(file)).toMatchObject({ mode, uid, gid });
});

it("clears a draft only once it is too old to be another process's", async () => {
  const { folder, sync, files } = await imported({ "a.md": before });
  const draft = ".agent-docs-draft-1";
  fs.utimesSync(join(folder, "a.md"), 1, 1);
  fs.linkSync(join(folder, "a.md"), join(folder, draft));
  await sync();
  expect(files()).toEqual({ "a.md": before, [draft]: before });
  vi.setSystemTime(Date.now() + 61_000);
  onTestFinished(() => vi.useRealTimers());
  await sync();
  expect(files()).toEqual({ "a.md": before });
});
