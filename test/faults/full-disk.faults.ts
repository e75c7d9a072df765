import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it } from "vitest";
import { Scratch } from "../support/databases.ts";
import { run } from "../support/scripts.ts";
import { postgresUrl } from "../support/services.ts";
import { connect } from "./support/connect.ts";
import { advanceLedger, checkLedger, createLedger } from "./support/ledger.ts";
import { startWorker } from "./support/processes.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

/** A small file system of the test's own. Mounting one takes root, so without that the test is skipped. */
async function smallDisk(skip, size) {
  const folder = scratch.folder();
  await run("mount", ["-t", "tmpfs", "-o", `size=${size}`, "tmpfs", folder]).catch(() => {
    console.warn("Skipping a full-disk test: this user cannot mount a tmpfs.");
    skip();
  });
  scratch.defer(() => run("umount", ["--lazy", folder]));
  return folder;
}

/** Leaves `room` bytes free, writes until that fails, frees the disk and checks the ledger. */
async function fillUp(folder, workspace, room, recover = async () => {}) {
  const ballast = join(folder, "ballast");
  let acknowledged = await advanceLedger(workspace);
  const { bavail, bsize } = statfsSync(folder);
  writeFileSync(ballast, Buffer.alloc(bavail * bsize - room));
  const writing = async () => {
    for (let steps = 0; steps < 5000; steps++) acknowledged = await advanceLedger(workspace);
  };
  await expect(writing()).rejects.toMatchObject({
    code: "storage_failed",
    message: expect.stringMatching(/disk|space|terminated/),
  });
  rmSync(ballast);
  await recover();
  await checkLedger(workspace, acknowledged);
}

it("SQLite on a full disk fails cleanly, and goes on once there is room", async ({ skip }) => {
  const folder = await smallDisk(skip, "32m");
  const workspace = connect(scratch, join(folder, "agent.db"));
  await createLedger(workspace);
  for (let pages = 0; pages < 60; pages += 3) await fillUp(folder, workspace, pages * 4096);
});

it.skipIf(!postgresUrl())(
  "Postgres on a full disk fails cleanly, and goes on once there is room",
  async ({ skip }) => {
    const folder = await smallDisk(skip, "128m");
    const cluster = await scratch.cluster(join(folder, "cluster"));
    const workspace = connect(scratch, cluster.url);
    await createLedger(workspace);
    for (const room of [0, 16_384, 65_536]) await fillUp(folder, workspace, room, cluster.crash);
  },
);

it.each([300, 700, 1500])("SQLite fails cleanly when its files may not pass %i KB", async (kilobytes) => {
  const path = scratch.path();
  const first = new Scratch();
  await createLedger(connect(first, path));
  await first.close();
  const worker = await startWorker(scratch, path, [
    "bash",
    "-c",
    `ulimit -f ${kilobytes} && exec "$@"`,
    "bash",
  ]);
  let acknowledged = 1;
  let printed = await worker.call("advance");
  for (; typeof printed === "number"; printed = await worker.next()) acknowledged = printed;
  expect(printed).toMatchObject({ error: "storage_failed" });
  expect(await checkLedger(connect(scratch, path), acknowledged)).toBe(acknowledged);
});
