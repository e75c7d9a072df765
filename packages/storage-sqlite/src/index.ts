// A SQLite storage comes in two kinds, which share the SQL in dialect.ts.
// local/ has a connection of its own. A commit waits in `CommitLine` for the end of the event loop's turn, `Writer`
// makes those that waited in one transaction, and after an erasure `Scrubber` clears the file.
// batch/ has none: it sends each read or commit as one list of statements, for libsql.ts, d1.ts and durable-object.ts.
export type { SqliteHandle } from "./local/handle.ts";
export { type SqliteOptions, sqliteStorage } from "./local/storage.ts";
