// An editor saves between the sync's last check and the system call that changes the file.
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { imported } from "./support/setup.ts";

const editor = vi.hoisted(() => ({ file: "", save: undefined }));

vi.mock("node:fs", async (original) => {
  const real = await original();
  const interrupted =
    (name, isDue) =>
    (...paths) => {
      if (isDue(...paths)) {
        editor.file = "";
        editor.save();
      }
      return real[name](...paths);
    };
  return {
    ...real,
    renameSync: interrupted("renameSync", (from, to) => [from, to].includes(editor.file)),
    unlinkSync: interrupted("unlinkSync", (file) => file === editor.file),
    linkSync: interrupted("linkSync", (_, to) => to === editor.file),
  };
});

function saveAtTheLastMoment(file, text) {
  Object.assign(editor, { file, save: () => fs.writeFileSync(file, text) });
}

it("merges a save into a note that is being replaced", async () => {
  const { documents, find, folder, sync, files } = await imported({ "a.md": "one\n\ntwo\n" });
  await documents.update((await find("a")).id, { content: "ONE\n\ntwo\n" });
  saveAtTheLastMoment(join(folder, "a.md"), "one\n\nTWO\n");
  await sync();
  expect(files()).toEqual({ "a.md": "ONE\n\nTWO\n" });
});

it("keeps a save into a note that is being removed", async () => {
  const { documents, find, folder, sync, files } = await imported({ "a.md": "a", "b.md": "b" });
  await documents.delete((await find("a")).id);
  saveAtTheLastMoment(join(folder, "a.md"), "typed");
  await sync();
  expect([files(), (await find("a")).content]).toEqual([{ "a.md": "typed", "b.md": "b" }, "typed"]);
});

it("keeps a new file that takes the name of a note that is being made", async () => {
  const { documents, folder, sync, files } = await imported({});
  await documents.create({ title: "a", content: "document" });
  saveAtTheLastMoment(join(folder, "a.md"), "typed");
  await sync();
  expect(files()).toEqual({ "a.md": "typed", "a (2).md": "document" });
});
