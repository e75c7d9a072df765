// Runs jobs in a process of Node or Bun, on the SQLite file that its arguments name. Each line in is a job, and each line out its result.
import { createInterface } from "node:readline";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { libsqlStorage } from "@agent-docs/storage-sqlite/libsql";
import { type JobName, type Open, runJob } from "./jobs.ts";

const [driver = "", path] = process.argv.slice(2);
const { Database, createClient } = await import(driver);
const open: Open = createClient
  ? () => libsqlStorage(createClient({ url: `file:${path}`, intMode: "bigint" }))
  : () => sqliteStorage(new Database(path, { safeIntegers: true }));

for await (const line of createInterface({ input: process.stdin })) {
  const [job, input] = JSON.parse(line) as [JobName, unknown];
  process.stdout.write(`${await runJob(open, job, input).catch((error) => JSON.stringify(String(error)))}\n`);
}
