import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { syncFolder } from "@agent-docs/folder";
import { expect, it } from "vitest";
import { filesIn, folderWith, writeFiles } from "../../folder/test/support/files.ts";
import { commandSetup } from "./support/command.ts";

const notes = (text) =>
  Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`d/e${n % 3}/${n}.md`, text(n)]));

it("finishes a sync whose process was killed, while it added documents and while it wrote notes", async () => {
  const { workspace, args } = commandSetup();
  const folder = folderWith(notes((n) => `one ${n}\n\ntwo\n`));
  const list = async () => (await workspace.documents.list({ pageSize: 200 })).items;
  const killSync = async (when) => {
    // With --watch it is still there to be killed, however quick it is.
    const child = spawn(process.execPath, [...args, "sync", folder, "--watch"], { stdio: "ignore" });
    const exit = once(child, "exit");
    await Promise.race([when(), exit]).finally(() => child.kill("SIGKILL"));
    expect(await exit).toEqual([null, "SIGKILL"]);
  };

  await killSync(async () => {
    while ((await list()).length < 5) await sleep(1);
  });
  expect((await syncFolder(workspace, folder)).skipped).toEqual([]);
  expect(await list()).toHaveLength(64);

  for (const { id, title } of await list())
    if (/^\d/.test(title)) await workspace.documents.update(id, { content: `ONE ${title}\n\ntwo\n` });
  writeFiles(
    folder,
    notes((n) => `one ${n}\n\nTWO\n`),
  );
  const watcher = watch(join(folder, "d/e1"));
  await killSync(() => once(watcher, "change")).finally(() => watcher.close());
  expect(await syncFolder(workspace, folder)).toMatchObject({ created: 0, skipped: [], proposals: [] });
  const visible = Object.entries(filesIn(folder)).filter(([path]) => !path.includes("/."));
  expect(Object.fromEntries(visible)).toEqual(notes((n) => `ONE ${n}\n\nTWO\n`));
  expect(await list()).toHaveLength(64);
}, 60_000);
