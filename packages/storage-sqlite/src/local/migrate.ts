import { storageFormat } from "@agent-docs/core/adapter";
import { formatsTable, newerFormat, selectFormat } from "@agent-docs/core/sql";
import { migration } from "../dialect.ts";
import { prepareTransact, readValue, type SqliteHandle } from "./handle.ts";

/**
 * `secure_delete` is always on, since an erasure cannot reach the pages that earlier edits freed.
 * `fullfsync` is what makes a sync reach the disk on macOS.
 */
export const connectionSettings =
  "pragma synchronous = full; pragma fullfsync = on; pragma secure_delete = on";

function readFormat(handle: SqliteHandle): number {
  const exists = readValue(handle, `select 1 from sqlite_schema where name = '${formatsTable}'`);
  const format = exists ? Number(readValue(handle, selectFormat)) : 0;
  if (format > storageFormat) throw newerFormat(format);
  return format;
}

/** Sets the connection up and brings the database to the current format. Safe to repeat after any failure. */
export function migrate(handle: SqliteHandle): void {
  const format = readFormat(handle);
  if (readValue(handle, "pragma encoding") !== "UTF-8")
    throw new Error("the database is in UTF-16, which sorts text differently; use one in UTF-8");
  handle.exec(`pragma journal_mode = wal; ${connectionSettings}`);
  if (format === storageFormat) return;
  prepareTransact(handle)(() => {
    const reached = readFormat(handle);
    if (reached < storageFormat) for (const statement of migration(reached)) handle.exec(statement);
  });
}
