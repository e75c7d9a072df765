import { createAgentDocs } from "@agent-docs/core";
import { conformanceTests } from "@agent-docs/core/testing";
import { postgresStorage } from "@agent-docs/storage-postgres";
import type { PGlite } from "@electric-sql/pglite";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { Scratch } from "../../../test/support/databases.ts";
import { emptyPGlite } from "../../../test/support/empty-postgres.ts";
import { readFixture } from "../../../test/support/format-1.ts";
import { postgresJs } from "../../../test/support/postgres-drivers.ts";
import { runScript } from "../../../test/support/scripts.ts";
import { postgresUrl } from "../../../test/support/services.ts";

const serverUrl = postgresUrl();
const scratch = new Scratch();
afterEach(() => scratch.close());

function open(client, options?) {
  const docs = createAgentDocs({ storage: postgresStorage(client, options) });
  scratch.defer(() => docs.close());
  return { docs, ...docs.workspace("u") };
}

const valueIn = async (client, sql) => Object.values((await client.query(sql)).rows[0])[0];
const failure = (message) => ({ code: "storage_failed", message: expect.stringMatching(message) });
const append = (content) => [{ op: "insertAfter", ref: "@end", content }];

it.each([undefined, "postgres://localhost/app", {}])("refuses %j at once", (client) => {
  expect(() => postgresStorage(client)).toThrow(/needs a pg Pool, a PGlite/);
});

describe("on PGlite", () => {
  let database: PGlite;
  const empty = async () => {
    database = await emptyPGlite();
  };
  beforeAll(empty);
  beforeEach(empty);

  const relations =
    "select string_agg(relname, ',') from pg_class where relnamespace = 'public'::regnamespace";
  const spied = () => ({ query: vi.fn((sql, values) => database.query(sql, values)) });

  describe("in a schema of its own", () => {
    afterAll(() => database.exec('drop schema "Agent_Docs" cascade'));
    for (const { name, run } of conformanceTests(() => postgresStorage(database, { schema: "Agent_Docs" })))
      it(name, run);
  });

  it("keeps to its own tables, and leaves the client open", async () => {
    await database.exec("create table documents as select 7 as id");
    const { docs, documents } = open(database);
    await documents.create({ title: "A" });
    await docs.eraseUser("u");
    await docs.close();
    expect(await valueIn(database, "select id from documents")).toBe(7);
    expect(await valueIn(database, `${relations} and relname not like 'agent_docs_%'`)).toBe("documents");
  });

  it("shows each document's whole text in a view", async () => {
    const { documents } = open(database);
    const { id } = await documents.create({ title: "A", content: "段落 text\r\n\r\n".repeat(3000) });
    await documents.edit(id, [{ op: "insertAfter", ref: "5", content: "Inserted\n\n".repeat(3000) }]);
    await documents.create({ title: "Empty" });
    const { rows } = await database.query("select content from agent_docs_texts order by title");
    expect(rows).toEqual([{ content: (await documents.get(id)).content }, { content: "" }]);
  });

  it("takes at most five round trips for any edit of a 1 MB document", async () => {
    const client = spied();
    const { documents } = open(client);
    const content = Array.from({ length: 2000 }, (_, at) => `Line ${at}. ${"word ".repeat(100)}\n\n`).join(
      "",
    );
    const { id } = await documents.create({ title: "A", content });
    const batches = [
      ...Array.from({ length: 40 }, (_, at) => [{ op: "update", ref: `${1000 + at}`, content: "New" }]),
      ...Array.from({ length: 40 }, (_, at) => [
        { op: "move", ref: `${100 + at}`, before: `${400 + at * 3}` },
      ]),
      append("End"),
      [{ op: "insertBefore", ref: "@start", content: "Start" }],
      [{ op: "delete", ref: "700" }],
      [{ op: "move", ref: "20", after: "1900" }],
      [{ op: "replaceText", find: "Line 1500.", content: "Row" }],
    ];
    for (const edits of batches) {
      client.query.mockClear();
      await documents.edit(id, edits);
      expect(client.query.mock.calls.length, JSON.stringify(edits)).toBeLessThanOrEqual(5);
    }
  });

  it.each(["no", "outdated"])("reads only the rows it needs with %s statistics", async (statistics) => {
    const client = spied();
    const storage = postgresStorage(client);
    await storage.read("u", []);
    const fill = (user) =>
      database.query(`insert into agent_docs_shares (user_id, id, document_id, token, created_at)
        select ${user}, n, n % 2, n, n from generate_series(1, 5000) n`);
    await fill("n");
    if (statistics === "outdated") await database.query("analyze");
    await fill("'u'");
    for (const query of [
      { keys: [["77"]] },
      { keys: [["77"], ["78"]] },
      { index: "token", prefix: [], reverse: true, limit: 2 },
      { index: "document", prefix: ["1"], reverse: true, limit: 2 },
    ]) {
      await storage.read("u", [{ table: "shares", ...query }]);
      const [sql, values] = client.query.mock.lastCall;
      const { rows } = await database.query(`explain (analyze, buffers, format json) ${sql}`, values);
      const [{ Plan }] = rows[0]["QUERY PLAN"];
      expect(Plan["Shared Hit Blocks"] + Plan["Shared Read Blocks"], JSON.stringify(query)).toBeLessThan(20);
    }
  });

  it("reports a commit whose answer was lost as a failure, and never sends it again", async () => {
    const client = spied();
    const { documents } = open(client);
    const { id } = await documents.create({ title: "A" });
    client.query.mockImplementation(async (sql, values) => {
      const result = await database.query(sql, values);
      if (sql.includes("agent_docs_commit")) throw new Error("Connection terminated unexpectedly");
      return result;
    });
    await expect(documents.edit(id, append("Once"))).rejects.toMatchObject(failure(/terminated/));
    expect(await documents.get(id)).toMatchObject({ version: 2, content: "Once\n" });
  });

  it("migrates at the next call if the first could not connect", async () => {
    const client = spied();
    client.query.mockRejectedValueOnce(new Error("connection refused"));
    const { documents } = open(client);
    await expect(documents.tree()).rejects.toMatchObject(failure(/refused/));
    expect(await documents.tree()).toEqual([]);
  });

  it("syncs a commit even where the server's default is not to", async () => {
    await postgresStorage(database).read("u", []);
    await database.exec("begin; set local synchronous_commit = off");
    scratch.defer(() => database.exec("rollback"));
    await postgresStorage(database).commit("u", 0, { kind: "content", operations: [] });
    expect(await valueIn(database, "show synchronous_commit")).toBe("on");
  });

  it("takes one round trip for a new instance's read or commit", async () => {
    await postgresStorage(database).read("u", []);
    const client = spied();
    await postgresStorage(client).read("u", [{ table: "tags", prefix: [] }]);
    await postgresStorage(client).commit("u", null, { kind: "content", operations: [] });
    expect(client.query).toHaveBeenCalledTimes(2);
  });

  it("keeps to the schema that it is given, and makes it", async () => {
    scratch.defer(() => database.exec('drop schema "Agent-Docs" cascade'));
    const inSchema = open(database, { schema: "Agent-Docs" });
    await inSchema.documents.create({ title: "In the schema" });
    expect(await valueIn(database, relations)).toBeNull();
    await open(database).documents.create({ title: "In public" });
    await inSchema.documents.create({ title: "In the schema too" });
    expect(await valueIn(database, 'select count(*) from "Agent-Docs".agent_docs_texts')).toBe(2);
    expect(await open(database).documents.tree()).toMatchObject([{ title: "In public" }]);
    expect(() => postgresStorage(database, { schema: 'a"; drop' })).toThrow(/The schema must be/);
    expect(() => postgresStorage(database, { Schema: "a" })).toThrow(/Write schema/);
  });

  describe("where default privileges give new tables to browsers' roles", () => {
    const roles = ["anon", "web_visitor"];
    beforeAll(() =>
      database.exec("create role anon; create role web_visitor; create role app login; create role reports"),
    );
    beforeEach(() =>
      database.exec(`grant usage on schema public to public;
        alter default privileges in schema public grant all on tables to ${roles}, app;
        alter default privileges in schema public grant all on functions to ${roles}`),
    );
    const as = (role) => ({
      async query(sql, values) {
        await database.exec(`set role ${role}`);
        return database.query(sql, values).finally(() => database.exec("reset role"));
      },
    });

    it.each(["a new database", "format 1"])(
      "those roles reach nothing in %s, and the host's own go on",
      async (start) => {
        if (start === "format 1") {
          await database.exec(readFixture("format-1.postgres.sql"));
          await database.exec("grant select on all tables in schema public to reports");
          expect(await valueIn(as("anon"), "select count(*) from agent_docs_texts")).toBeGreaterThan(0);
        }
        await open(database).documents.create({ title: "Secret" });
        const names = (await valueIn(database, `${relations} and relkind in ('r', 'v')`)).split(",");
        for (const role of roles) {
          for (const name of names)
            await expect(as(role).query(`select from ${name}`), name).rejects.toThrow(/permission denied/);
          const writes = { kind: "content", operations: [] };
          await expect(postgresStorage(as(role)).commit("u", null, writes)).rejects.toThrow(
            /permission denied/,
          );
        }
        await open(as("app")).documents.create({ title: "From the app" });
        if (start === "format 1") for (const name of names) await as("reports").query(`select from ${name}`);
      },
    );

    it("the view obeys row-level security", async () => {
      await open(database).documents.create({ title: "Secret" });
      await database.exec(
        "grant select on all tables in schema public to anon; alter table agent_docs_documents enable row level security",
      );
      expect(await valueIn(as("anon"), "select count(*) from agent_docs_texts")).toBe(0);
    });
  });

  it("refuses a database from a newer release, untouched", async () => {
    await database.exec("create table agent_docs_formats as select 99 as format");
    await expect(open(database).documents.create({ title: "A" })).rejects.toMatchObject(
      failure(/format 99, from a newer/),
    );
    expect(await valueIn(database, relations)).toBe("agent_docs_formats");
  });

  it("takes no more writes from a server that was running before a newer release migrated", async () => {
    const { documents } = open(database);
    await documents.create({ title: "A" });
    await database.exec("insert into agent_docs_formats values (99)");
    await expect(documents.create({ title: "B" })).rejects.toMatchObject(failure(/format 99/));
    expect(await valueIn(database, "select count(*) from agent_docs_documents")).toBe(1);
  });
});

describe.skipIf(!serverUrl)("on a server", () => {
  it.each(["read\\ committed", "serializable"])(
    "migrates and writes from eight pools at once under %s",
    async (level) => {
      const url = await scratch.schema(serverUrl, `-c default_transaction_isolation=${level}`);
      const servers = Array.from({ length: 8 }, () => open(scratch.pool(url)));
      await Promise.all(servers.map(({ documents }) => documents.create({ title: "A" })));
      expect((await servers[0].documents.list()).total).toBe(8);
    },
  );

  it("makes one schema from eight pools at once", async () => {
    const schema = `scratch_${crypto.randomUUID()}`;
    const pools = Array.from({ length: 8 }, () => scratch.pool(serverUrl));
    scratch.defer(() => pools[0].query(`drop schema "${schema}" cascade`));
    await Promise.all(pools.map((pool) => open(pool, { schema }).documents.create({ title: "A" })));
    expect((await open(pools[0], { schema }).documents.list()).total).toBe(8);
  });

  it("refuses a client that is in the host's transaction, and leaves that open", async () => {
    const url = await scratch.schema(serverUrl);
    const refusal = failure(/within a transaction of yours/);
    const create = (client) => open(client).documents.create({ title: "A" });
    const connection = await scratch.pool(url).connect();
    scratch.defer(() => connection.release());
    await connection.query("begin");
    await expect(create(connection)).rejects.toMatchObject(refusal);
    await connection.query("create table mine (); commit");
    await create(connection);
    await connection.query("begin; insert into mine default values");
    await expect(create({ query: (sql, values) => connection.query(sql, values) })).rejects.toMatchObject(
      refusal,
    );
    await connection.query("commit");
    await postgresJs(scratch, url).begin((sql) => expect(create(sql)).rejects.toMatchObject(refusal));
    expect([
      await valueIn(connection, "select count(*) from mine"),
      (await open(connection).documents.list()).total,
    ]).toEqual(["1", 1]);
  });

  it("survives dropped connections, and loses no event over them", async () => {
    const url = await scratch.schema(serverUrl);
    const name = `listener ${Math.random()}`;
    const other = scratch.pool(url);
    const [listener, writer] = [open(scratch.pool(url, { application_name: name })), open(other)];
    const heard = [];
    await new Promise((onReady) => listener.subscribe((event) => heard.push(event.documentId), { onReady }));
    const ids = ["a", "b", "c", "d"];
    for (const id of ids) {
      const dropped = await other.query(
        "select pg_terminate_backend(pid) from pg_stat_activity where application_name = $1",
        [name],
      );
      expect(dropped.rowCount).toBeGreaterThan(0);
      await writer.documents.create({ id, title: id });
      await expect.poll(() => heard.at(-1), { timeout: 10_000 }).toBe(id);
    }
    expect(heard).toEqual(ids);
  });

  it("lets a finished script end, though it neither unsubscribes nor ends its pool", async () => {
    const printed = await runScript(`
      import { createAgentDocs } from "@agent-docs/core";
      import { postgresStorage } from "@agent-docs/storage-postgres";
      import pg from "pg";
      const pool = new pg.Pool({ connectionString: ${JSON.stringify(await scratch.schema(serverUrl))}, idleTimeoutMillis: 1000 });
      const workspace = createAgentDocs({ storage: postgresStorage(pool) }).workspace("u");
      workspace.subscribe((event) => console.log(event.type));
      await workspace.documents.create({ title: "A" });`);
    expect(printed).toBe("document.created\n");
  });
});

it.skipIf(!serverUrl)("hands a pool a big commit as bytes, and reads the same text back", async () => {
  const pool = scratch.pool(await scratch.schema(serverUrl));
  const query = vi.spyOn(pool, "query");
  const { documents } = open(pool);
  const content = `${'预算 🎉 \\x00 "'.repeat(500)}\n\n`.repeat(160);
  const { id } = await documents.create({ title: "Big", content });
  expect(query.mock.calls.some(([, values]) => values?.at(-1) instanceof Uint8Array)).toBe(true);
  expect((await open(pool).documents.get(id)).content === content).toBe(true);
});
