import { PGlite } from "@electric-sql/pglite";
import type pg from "pg";
import type { Scratch } from "./databases.ts";
import { postgresUrl } from "./services.ts";

let started: PGlite | undefined;

/** Starting PGlite takes seconds, so a process has one. Each call empties it. */
export async function emptyPGlite(): Promise<PGlite> {
  started ??= new PGlite();
  await started.exec("reset all; drop schema public cascade; create schema public");
  return started;
}

/** An empty schema on the real server if there is one, and else in PGlite. */
export async function emptyPostgres(scratch: Scratch): Promise<pg.Pool | PGlite> {
  const serverUrl = postgresUrl();
  return serverUrl ? scratch.pool(await scratch.schema(serverUrl)) : emptyPGlite();
}
