// Runs jobs in a process of Node or Bun. Its arguments name a driver's module and a database.
// Each line in is a job, and each line out is its result.
import { createInterface } from "node:readline";
import { type PostgresClient, postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { libsqlStorage } from "@agent-docs/storage-sqlite/libsql";
import { type JobName, type Open, runJob } from "./jobs.ts";

const [driver = "", database] = process.argv.slice(2);
const { Database, createClient, SQL } = await import(driver);
let sql: PostgresClient | undefined;
const openers: Record<string, Open> = {
  "@libsql/client": () => libsqlStorage(createClient({ url: `file:${database}`, intMode: "bigint" })),
  "bun:sqlite": () => sqliteStorage(new Database(database, { safeIntegers: true })),
  bun() {
    sql ??= new SQL(database) as PostgresClient;
    return postgresStorage(sql);
  },
};
const open = openers[driver] as Open;

for await (const line of createInterface({ input: process.stdin })) {
  const [job, input] = JSON.parse(line) as [JobName, unknown];
  process.stdout.write(`${await runJob(open, job, input).catch((error) => JSON.stringify(String(error)))}\n`);
}
