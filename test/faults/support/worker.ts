// One app process. It prints "ready", and then does one job for each line that it reads.
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { Scratch } from "../../support/databases.ts";
import { connect } from "./connect.ts";
import { advanceLedger } from "./ledger.ts";

const scratch = new Scratch();
const workspace = connect(scratch, process.argv[2] as string);
const { documents, proposals, search } = workspace;
const print = (value: unknown): void => void writeSync(1, `${JSON.stringify(value)}\n`);

const jobs: Record<string, (argument: string) => Promise<unknown>> = {
  create: (id) => documents.create({ id, title: id }),
  accept: (id) => proposals.accept(id),
  async append(name) {
    const versions = [];
    for (let count = 0; count < 200; count++) {
      const content = `${name} entry ${count}`;
      versions.push((await documents.edit("shared", [{ op: "insertAfter", ref: "@end", content }])).version);
      if (count % 50 === 0) await search(name);
    }
    return versions;
  },
  async advance() {
    for (;;) print(await advanceLedger(workspace));
  },
};

print("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const [job, argument] = JSON.parse(line) as [string, string];
  print(await jobs[job]?.(argument).catch(({ code, message }) => ({ error: code, message })));
}
await scratch.close();
