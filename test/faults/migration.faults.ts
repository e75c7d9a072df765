import { existsSync, statSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { afterEach, expect, it } from "vitest";
import { Scratch } from "../support/databases.ts";
import { expectFormat1, readFixture } from "../support/format-1.ts";
import { postgresUrl } from "../support/services.ts";
import { startWorker } from "./support/processes.ts";

const scratch = new Scratch();
afterEach(() => scratch.close());

const copies = 50_000;
const selectFormat = "select max(format) as format from agent_docs_formats";
const countCopies =
  "select cast(count(*) as integer) as count from agent_docs_documents where user_id = 'many' and text = 'Uses Helix'";

/** Copies the fixture's memory for another user, so that the migration takes a while. */
function addCopies(table, id, condition) {
  const numbers = `with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${copies})`;
  return `create temp table copies as ${numbers} select n, t.* from ${table} t, numbers where ${condition};
    update copies set user_id = 'many', ${id} = n;
    alter table copies drop column n;
    insert into ${table} select * from copies;
    drop table copies;`;
}

const bigFixture = (engine) =>
  readFixture(`format-1.${engine}.sql`) +
  addCopies("agent_docs_documents", "id", "type = 'memory'") +
  addCopies("agent_docs_chunks", "document_id", "text = 'Uses Helix'");

it("SQLite is whole in format 1 after each kill in the middle of its migration, which then completes", async () => {
  const path = scratch.path();
  const query = (sql) => {
    const handle = new DatabaseSync(path);
    const row = handle.prepare(sql).get();
    handle.close();
    return row;
  };
  const handle = new DatabaseSync(path);
  handle.exec(`pragma journal_mode = wal; ${bigFixture("sqlite")}`);
  handle.close();
  const logSize = () => (existsSync(`${path}-wal`) ? statSync(`${path}-wal`).size : 0);
  for (const bytes of [100_000, 2_000_000, 5_000_000]) {
    const worker = await startWorker(scratch, path);
    void worker.call("create", "never");
    await expect.poll(logSize, { interval: 1, timeout: 30_000 }).toBeGreaterThan(bytes);
    await worker.kill();
    expect(query(selectFormat)).toEqual({ format: 1 });
  }
  const storage = sqliteStorage(path);
  await expectFormat1(storage).finally(() => storage.close());
  expect(query(countCopies)).toEqual({ count: copies });
});

it.skipIf(!postgresUrl())(
  "Postgres is whole in format 1 after a crash in the middle of its migration, which then completes",
  async () => {
    const cluster = await scratch.cluster();
    const pool = scratch.pool(cluster.url);
    const storage = postgresStorage(pool);
    await pool.query(bigFixture("postgres"));
    // The migration alters the documents first, and then waits for this lock to read the chunks.
    const holder = await pool.connect();
    holder.on("error", () => {});
    await holder.query("begin; lock table agent_docs_chunks");
    const migrating = storage.read("user-1", []).catch(() => "failed");
    const waiting = async () => (await pool.query("select from pg_locks where not granted")).rowCount;
    await expect.poll(waiting, { timeout: 30_000 }).toBe(1);
    await cluster.crash();
    holder.release(true);
    expect(await migrating).toBe("failed");
    expect((await pool.query(selectFormat)).rows).toEqual([{ format: 1 }]);
    await expectFormat1(storage);
    expect((await pool.query(countCopies)).rows).toEqual([{ count: copies }]);
  },
);
