import { AgentDocsError } from "@agent-docs/core/adapter";

/** The part of a node:sqlite `DatabaseSync` or a better-sqlite3 `Database` that the storage uses. */
export interface SqliteHandle {
  exec(sql: string): unknown;
  prepare(sql: string): unknown;
}

export interface Statement {
  run(...values: unknown[]): { changes: number | bigint };
  all(...values: unknown[]): unknown[][];
  get(...values: unknown[]): unknown[] | undefined;
}

/** The first two are node:sqlite's, the others better-sqlite3's. */
interface DriverSettings {
  setReturnArrays?(on: boolean): void;
  setReadBigInts?(on: boolean): void;
  raw?(on: boolean): void;
  safeIntegers?(on: boolean): void;
}

export const prepareWrite = (handle: SqliteHandle, sql: string): Statement =>
  handle.prepare(sql) as Statement;

/** Its rows are arrays, which both drivers make fastest, and its integers numbers, whatever the handle's defaults. */
export function prepareRead(handle: SqliteHandle, sql: string): Statement {
  const statement = handle.prepare(sql) as Statement & DriverSettings;
  const returnArrays = statement.setReturnArrays ?? statement.raw;
  if (!returnArrays)
    throw new Error("node:sqlite is too old here; use Node 22.16 or later, or better-sqlite3");
  returnArrays.call(statement, true);
  (statement.setReadBigInts ?? statement.safeIntegers)?.call(statement, false);
  return statement;
}

export const readValue = (handle: SqliteHandle, sql: string): unknown => prepareRead(handle, sql).get()?.[0];

/** Whether another connection holds a lock that the call needed. */
export function isBusy(error: unknown): boolean {
  const { errcode = 0, code = "" } = error as { errcode?: number; code?: string };
  const sqliteBusy = 5;
  return (errcode & 0xff) === sqliteBusy || code.startsWith("SQLITE_BUSY");
}

/** Ends a transaction that failed. After some failures, such as a full disk, SQLite has done so itself. */
export function rollBack(handle: SqliteHandle): void {
  try {
    handle.exec("rollback");
  } catch {
    // The caller reports the first failure.
  }
}

/** Checks at once that this runtime can open a path, and gives the function that does. */
export function fileOpener(path: string): () => SqliteHandle & { close(): void } {
  const sqlite = process.getBuiltinModule?.("node:sqlite");
  if (!sqlite) {
    throw new AgentDocsError(
      "storage_failed",
      `Opening a path needs node:sqlite, which Node ${process.versions.node} lacks. Use Node 22.16 or later, or pass a better-sqlite3 handle: sqliteStorage(new Database(path)).`,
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
