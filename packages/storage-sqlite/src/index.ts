export type { SqliteHandle } from "./local/handle.ts";
export { type SqliteOptions, sqliteStorage } from "./local/storage.ts";
