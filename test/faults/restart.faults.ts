import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, it } from "vitest";
import { Scratch } from "../support/databases.ts";
import { postgresUrl } from "../support/services.ts";
import { connect } from "./support/connect.ts";
import { advanceLedger, checkLedger, createLedger } from "./support/ledger.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

it.skipIf(!postgresUrl())(
  "Postgres crashing under load loses no acknowledged write and no event",
  async () => {
    const cluster = await scratch.cluster();
    // The storage has to ask for durable commits itself.
    const url = `${cluster.url}?options=-c+synchronous_commit=off`;
    const writers = ["a", "b", "c", "d"].map((user) => connect(scratch, url, user));
    await Promise.all(writers.map(createLedger));
    const heard = [];
    const listener = (event) => event.type === "document.updated" && heard.push(event.version);
    await new Promise((onReady) => connect(scratch, url, "a").subscribe(listener, { onReady }));

    let versions = writers.map(() => 1);
    for (let crashes = 0; crashes < 5; crashes++) {
      let restarted = false;
      const load = writers.map(async (workspace, at) => {
        try {
          while (!restarted) versions[at] = await advanceLedger(workspace);
        } catch (error) {
          return error.code;
        }
      });
      const started = [...versions];
      while (versions.some((version, at) => version < started[at] + 5)) await sleep(10);
      await cluster.crash();
      restarted = true;
      expect(await Promise.all(load)).toEqual(writers.map(() => "storage_failed"));
      versions = await Promise.all(writers.map((workspace, at) => checkLedger(workspace, versions[at])));
    }
    await expect
      .poll(() => heard, { timeout: 15_000 })
      .toEqual(Array.from({ length: versions[0] - 1 }, (_, at) => at + 2));
  },
);
