// How each call's cost grows with ten times the data. An argument sets the larger number of documents.
import { inMemoryStorage, type Storage } from "@agent-docs/core";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { Scratch } from "../../../test/support/databases.ts";
import { report } from "../measure.ts";
import { scratchPostgres } from "../postgres.ts";
import { measureStorage } from "../storage-workload.ts";

async function run(name: string, storage: Storage): Promise<void> {
  report(
    name,
    await measureStorage(storage, Number(process.argv[2]) || undefined).finally(() => storage.close()),
  );
}

const scratch = new Scratch();
try {
  await run("In memory", inMemoryStorage());
  await run("SQLite", sqliteStorage(scratch.path()));
  const url = await scratchPostgres(scratch);
  if (url) await run("Postgres", postgresStorage(scratch.pool(url)));
} finally {
  await scratch.close();
}
