export type { SqliteHandle } from "./handle.ts";
export { type SqliteOptions, sqliteStorage } from "./storage.ts";
