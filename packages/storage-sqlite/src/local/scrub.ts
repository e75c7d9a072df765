import { readValue, type SqliteHandle } from "./handle.ts";

const defaultVacuumLimit = 16 * 1024 * 1024;

const selectSize = "select page_count * page_size from pragma_page_count, pragma_page_size";
const selectHostTable =
  "select 1 from sqlite_schema where type = 'table' and name not glob 'agent_docs_*' and name not glob 'sqlite_*'";

/**
 * `secure_delete` zeroes a deleted row, but not the copy that SQLite leaves behind when it moves a row to
 * another page. Only a vacuum removes those. It rewrites the whole file, and may renumber a host's rowids.
 */
export function vacuum(handle: SqliteHandle, limit: number | undefined): void {
  const allowed = limit ?? (readValue(handle, selectHostTable) ? 0 : defaultVacuumLimit);
  if (Number(readValue(handle, selectSize)) <= allowed) handle.exec("vacuum");
}

/** Moves the log into the database file and empties it. False if another connection still needs it. */
export function emptyLog(handle: SqliteHandle): boolean {
  return readValue(handle, "pragma wal_checkpoint(truncate)") === 0;
}
