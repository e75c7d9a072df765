export type { PostgresClient } from "./client.ts";
export { type PostgresOptions, postgresStorage } from "./storage.ts";
