// Each call is one statement, so it needs no session. read.ts joins a read's queries into one select. commit.ts
// sends a commit as JSON to the function in commit-function.ts. A call that finds no tables runs migrate.ts first.
export type { PostgresClient } from "./client.ts";
export { type PostgresOptions, postgresStorage } from "./storage.ts";
