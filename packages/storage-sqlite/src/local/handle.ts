import { AgentDocsError } from "@agent-docs/core/adapter";

/** The part of a node:sqlite `DatabaseSync`, or of a better-sqlite3 or bun:sqlite `Database`, that the storage uses. */
export interface SqliteHandle {
  exec(sql: string): unknown;
  prepare(sql: string): unknown;
}

/** Earlier versions bring a SQLite that can corrupt a database when several connections write to it. */
const versionAdvice =
  "Use Node 22.22.3 or 24.15 and later, or pass a handle from better-sqlite3 12.8 or later, or from bun:sqlite";

export interface WriteStatement {
  run(...values: unknown[]): unknown;
}

/** Gives the rows as arrays, which every driver makes fastest. */
export type ReadStatement = (...values: unknown[]) => unknown[][];

interface DriverStatement {
  all: ReadStatement;
  /** node:sqlite's. */
  setReturnArrays?(on: boolean): void;
  setReadBigInts?(on: boolean): void;
  /** better-sqlite3's. In bun:sqlite, `raw` runs the statement instead. */
  raw?(on: boolean): void;
  safeIntegers?(on: boolean): void;
  /** bun:sqlite's. */
  values?: ReadStatement;
}

export const prepareWrite = (handle: SqliteHandle, sql: string): WriteStatement =>
  handle.prepare(sql) as WriteStatement;

/** Its integers are numbers, whatever the handle's defaults. */
export function prepareRead(handle: SqliteHandle, sql: string): ReadStatement {
  const statement = handle.prepare(sql) as DriverStatement;
  (statement.setReadBigInts ?? statement.safeIntegers)?.call(statement, false);
  if (statement.values) return statement.values.bind(statement);
  const returnArrays = statement.setReturnArrays ?? statement.raw;
  if (!returnArrays) throw new Error(`node:sqlite is too old here. ${versionAdvice}`);
  returnArrays.call(statement, true);
  return statement.all.bind(statement);
}

export const readValue = (handle: SqliteHandle, sql: string): unknown => prepareRead(handle, sql)()[0]?.[0];

/** Whether a version of SQLite has the fix, which came in 3.51.3 and was carried back to 3.50.7 and 3.44.6. */
function isFixed(version: string): boolean {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map(Number);
  const firstFixed = { 44: 6, 50: 7, 51: 3 }[minor];
  return major > 3 || minor > 51 || (firstFixed !== undefined && patch >= firstFixed);
}

/** Refuses a file on a SQLite that can corrupt it. No other connection can reach a database in memory. */
export function checkVersion(handle: SqliteHandle, file: string): void {
  const version = String(readValue(handle, "select sqlite_version()"));
  if (file === "" || isFixed(version)) return;
  throw new AgentDocsError(
    "storage_failed",
    `SQLite ${version} can corrupt a file that several connections write to, so ${file} was left untouched. It needs 3.51.3 or later. ${versionAdvice}. On macOS, give Bun a newer SQLite with Database.setCustomSQLite(path).`,
  );
}

/** Throws the error, in plain words if it came from a transaction that the host has open on its handle. */
export function explainFailure(error: unknown): never {
  if (!/(within|inside) a transaction/.test(String(error))) throw error;
  throw new AgentDocsError(
    "storage_failed",
    "The SQLite handle is within a transaction of yours, whose rollback could undo this write. Nothing was written. Call again after it ends, or give Agent Docs a handle of its own.",
    {},
    { cause: error },
  );
}

/** Runs `work` in a write transaction. If it throws, nothing is written. */
export type Transact = <Result>(work: () => Result) => Result;

export function prepareTransact(handle: SqliteHandle): Transact {
  const [begin, commit] = [prepareWrite(handle, "begin immediate"), prepareWrite(handle, "commit")];
  return (work) => {
    // Outside the `try`: if the host has a transaction open, this fails, and that one must not be rolled back.
    begin.run();
    try {
      const result = work();
      commit.run();
      return result;
    } catch (error) {
      try {
        handle.exec("rollback");
      } catch {
        // After some failures, such as a full disk, SQLite has rolled back by itself.
      }
      throw error;
    }
  };
}

/** Checks at once that this runtime can open a path, and gives the function that does. */
export function fileOpener(path: string): () => SqliteHandle & { close(): void } {
  const sqlite = process.getBuiltinModule?.("node:sqlite");
  if (!sqlite) {
    throw new AgentDocsError(
      "storage_failed",
      `Opening a path needs node:sqlite, which this runtime lacks. ${versionAdvice}: sqliteStorage(new Database(path)).`,
    );
  }
  return () => {
    try {
      // SQLite's own wait for a lock blocks the event loop, so it is short. The storage waits out the rest.
      return new sqlite.DatabaseSync(path, { timeout: 10 });
    } catch (cause) {
      throw new Error(`cannot open ${path}; its folder must exist and be writable`, { cause });
    }
  };
}
