// An editor saves, or the process dies, between any two of the system calls with which a sync changes a file.
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { imported } from "./support/setup.ts";

const upset = vi.hoisted(() => ({ callsLeft: -1, happen: undefined, isDead: false }));

vi.mock("node:timers/promises", async (original) => ({ ...(await original()), setTimeout: async () => {} }));
vi.mock("node:fs", async (original) => {
  const real = await original();
  const interrupted = (name) => [
    name,
    (...args) => {
      if (`${args}`.includes("-draft-")) {
        if (upset.callsLeft-- === 0) upset.happen();
        if (upset.isDead) throw new Error("Killed");
      }
      return real[name](...args);
    },
  ];
  const calls = ["renameSync", "linkSync", "unlinkSync", "rmSync", "mkdirSync", "readFileSync"];
  return { ...real, ...Object.fromEntries(calls.map(interrupted)) };
});

const [before, typed] = ["one\n\ntwo\n", "one\n\nTWO\n"];

/** Changes the document, and syncs with `happen` before the first call, then anew before the second, and so on. */
async function atEachCall(change, happen, check) {
  for (let call = 0; ; call++) {
    const setup = await imported({ "a.md": before, "z.md": "z" });
    await change(setup.documents, (await setup.find("a")).id);
    Object.assign(upset, { callsLeft: call, happen: () => happen(setup.folder) });
    await setup.sync().catch((error) => expect(error.message).toBe("Killed"));
    const hasHappened = upset.callsLeft < 0;
    Object.assign(upset, { callsLeft: -1, isDead: false });
    if (!hasHappened) return expect(call).toBeGreaterThan(1);
    expect((await setup.sync()).skipped).toEqual([]);
    const notes = Object.entries(setup.files()).filter(([path]) => !/^(z|\.[^/]*$)/.test(path));
    check(Object.fromEntries(notes));
  }
}

const edit = (documents, id) => documents.update(id, { content: "ONE\n\ntwo\n" });
const rename = (documents, id) => documents.update(id, { title: "b" });
const remove = (documents, id) => documents.delete(id);

describe.each([
  ["in place", (file) => fs.writeFileSync(file, typed)],
  [
    "by a rename",
    (file) => {
      fs.writeFileSync(`${file}~`, typed);
      fs.renameSync(`${file}~`, file);
    },
  ],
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
      (folder) => save(join(folder, name)),
      (notes) => expect(`${Object.values(notes)}`).toContain("TWO"),
    ),
  );
});

it.each([
  ["replaced", edit, { "a.md": "ONE\n\ntwo\n" }],
  ["removed", remove, {}],
  ["renamed", rename, { "b.md": before }],
])("finishes with a note that was being %s when the process died", (_, change, expected) =>
  atEachCall(
    change,
    () => Object.assign(upset, { isDead: true }),
    (notes) => expect(notes).toEqual(expected),
  ),
);
