import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, it } from "vitest";
import { seeded } from "../../bench/src/inputs.ts";
import { Scratch } from "../support/databases.ts";
import { postgresUrl } from "../support/services.ts";
import { expectIndexAgrees } from "../support/soundness.ts";
import { connect } from "./support/connect.ts";
import { checkLedger, createLedger } from "./support/ledger.ts";
import { startWorker } from "./support/processes.ts";

const serverUrl = postgresUrl();
const scratch = new Scratch();
afterEach(() => scratch.close());

const targets = [["SQLite", async () => scratch.path()]];
if (serverUrl) targets.push(["Postgres", () => scratch.schema(serverUrl)]);

const count = (length) => Array.from({ length }, (_, at) => at);

describe.each(targets)("processes that share %s", (_, newTarget) => {
  it("eight migrate at once, then make 200 edits each to one document and lose none", async () => {
    const target = await newTarget();
    const names = count(8).map((at) => `writer${at}x`);
    const workers = await Promise.all(names.map(() => startWorker(scratch, target)));
    const callAll = (job) => Promise.all(workers.map((worker, at) => worker.call(job, names[at])));
    expect(await callAll("create")).toMatchObject(names.map((id) => ({ id })));

    const workspace = connect(scratch, target);
    await workspace.documents.create({ id: "shared", title: "Shared" });
    const acknowledged = await callAll("append");
    expect(acknowledged.flat().sort((a, b) => a - b)).toEqual(count(1600).map((at) => at + 2));

    const lines = (await workspace.documents.get("shared")).content.trim().split("\n\n");
    expect(lines).toHaveLength(1600);
    for (const [at, name] of names.entries())
      expect(acknowledged[at].map((version) => lines[version - 2])).toEqual(
        count(200).map((entry) => `${name} entry ${entry}`),
      );
    expect((await workspace.history.list("shared")).total).toBe(1601);
    await expectIndexAgrees(
      workspace,
      count(20).map((at) => `${at * 10 + 9}`),
    );
  });

  it("two accept one proposal at once: one change, one version, one answer", async () => {
    const target = await newTarget();
    const workspace = connect(scratch, target);
    const { id } = await workspace.documents.create({ title: "A" });
    const workers = await Promise.all(count(2).map(() => startWorker(scratch, target)));
    const lines = count(30).map((at) => `Line ${at}`);
    for (const [at, content] of lines.entries()) {
      const proposal = await workspace.proposals.create(id, [{ op: "insertAfter", ref: "@end", content }]);
      const [one, two] = await Promise.all(workers.map((worker) => worker.call("accept", proposal.id)));
      expect(one).toMatchObject({ status: "applied", version: at + 2 });
      expect(two).toEqual(one);
    }
    expect(await workspace.documents.get(id)).toMatchObject({
      version: 31,
      content: `${lines.join("\n\n")}\n`,
    });
    await expectIndexAgrees(workspace, ["line"]);
  });

  it("a writer killed at 100 random moments loses no acknowledged write and leaves none half done", async () => {
    const target = await newTarget();
    const random = seeded(1);
    // Each visit is a new connection, so SQLite has to recover its log as it would after a crash.
    const visit = async (work) => {
      const own = new Scratch();
      return work(connect(own, target)).finally(() => own.close());
    };
    await visit(createLedger);
    for (let kills = 0; kills < 100; kills++) {
      const worker = await startWorker(scratch, target);
      let acknowledged = await worker.call("advance");
      await sleep(random() * 80);
      await worker.kill();
      for (let printed = acknowledged; printed !== undefined; printed = await worker.next())
        acknowledged = printed;
      expect(acknowledged).toBeTypeOf("number");
      await visit((workspace) => checkLedger(workspace, acknowledged));
    }
  });
});
