// `secure_delete` zeroes a deleted row, but not the copy that SQLite leaves in a page when it moves a row to
// another. Only freeing the page zeroes that, so each table is dropped and made again. Unlike a vacuum, this
// leaves the host's tables as they are.
import { once } from "node:events";
import { sqlTables } from "@agent-docs/core/sql";
import { scrubTable } from "../dialect.ts";
import { prepareRead, prepareTransact, readValue, type SqliteHandle } from "./handle.ts";
import { connectionSettings } from "./migrate.ts";

/** For one transaction. It makes again what the schema has now, so a host's index or trigger on a table stays. */
function rewriteStatements(handle: SqliteHandle): string[] {
  const definitions = prepareRead(
    handle,
    "select sql from sqlite_schema where tbl_name = ? collate nocase and sql is not null order by type <> 'table'",
  );
  const statements = [...sqlTables.values()].flatMap(({ name }) => {
    const [table = "", ...indexesAndTriggers] = definitions(name).flat() as string[];
    return [
      `create temp table agent_docs_moving as select * from ${name}`,
      `drop table ${name}`,
      table,
      `insert into ${name} select * from agent_docs_moving`,
      "drop table agent_docs_moving",
      ...indexesAndTriggers,
    ];
  });
  return [...statements, `delete from ${scrubTable}`];
}

/** Rewrites the tables on `handle`, which holds up this thread. */
export function rewriteHere(handle: SqliteHandle): void {
  const statements = rewriteStatements(handle);
  // With foreign keys on, dropping a table would cascade to the host's rows that refer to it.
  const foreignKeys = readValue(handle, "pragma foreign_keys");
  handle.exec("pragma foreign_keys = off");
  try {
    prepareTransact(handle)(() => handle.exec(statements.join(";\n")));
  } finally {
    handle.exec(`pragma foreign_keys = ${foreignKeys}`);
  }
}

const workerSource = `
  const { file, timeout, statements } = require("node:worker_threads").workerData;
  const handle = new (require("node:sqlite").DatabaseSync)(file, { timeout });
  try {
    for (const statement of statements) handle.exec(statement);
  } finally {
    handle.close();
  }`;

/** Rewrites the tables of the node:sqlite `handle`'s file on another thread. Reads go on meanwhile. */
export async function rewriteInWorker(handle: SqliteHandle, file: string, timeout: number): Promise<void> {
  const statements = [
    `${connectionSettings}; pragma temp.secure_delete = off; pragma foreign_keys = off; begin immediate`,
    ...rewriteStatements(handle),
    "commit; pragma wal_checkpoint(passive)",
  ];
  const { Worker } = await import("node:worker_threads");
  const options = { eval: true, execArgv: ["--no-warnings"], workerData: { file, timeout, statements } };
  await once(new Worker(workerSource, options), "exit");
}
