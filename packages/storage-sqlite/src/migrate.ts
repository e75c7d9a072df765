import { storageFormat } from "@agent-docs/core/adapter";
import {
  createFormatsTable,
  createSchema,
  formatsTable,
  newerFormat,
  selectFormat,
} from "@agent-docs/core/sql";
import { readValue, rollBack, type SqliteHandle } from "./handle.ts";

/** The statements that lead to each format, from format 1 on. */
export const migrations: readonly (readonly string[])[] = [
  createSchema({
    types: { text: "text", integer: "integer", bytes: "blob" },
    tableOptions: (clustered) => (clustered ? " strict, without rowid" : " strict"),
    indexGuards: [],
    joinText: "group_concat(text, '')",
  }),
];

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
  // `secure_delete` is always on, since an erasure cannot reach the pages that earlier edits freed.
  // `fullfsync` is what makes a sync reach the disk on macOS.
  handle.exec(
    "pragma journal_mode = wal; pragma synchronous = full; pragma fullfsync = on; pragma secure_delete = on",
  );
  if (format === storageFormat) return;
  handle.exec("begin immediate");
  try {
    handle.exec(createFormatsTable);
    const reached = readFormat(handle);
    for (const [index, statements] of migrations.entries()) {
      if (index >= reached)
        handle.exec([...statements, `insert into ${formatsTable} values (${index + 1})`].join(";\n"));
    }
    handle.exec("commit");
  } catch (error) {
    rollBack(handle);
    throw error;
  }
}
