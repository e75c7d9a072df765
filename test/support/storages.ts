import "fake-indexeddb/auto";
import { inMemoryStorage, type Storage } from "@agent-docs/core";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import { PGlite } from "@electric-sql/pglite";
import type { Scratch } from "./databases.ts";
import { postgresUrl } from "./services.ts";

/** One empty storage of each kind. Postgres is a real server if there is one, and PGlite if not. */
export async function allStorages(scratch: Scratch): Promise<Record<string, Storage>> {
  const serverUrl = postgresUrl();
  const client = serverUrl ? scratch.pool(await scratch.schema(serverUrl)) : new PGlite();
  if (client instanceof PGlite) scratch.defer(() => client.close());
  const storages = {
    memory: inMemoryStorage(),
    sqlite: sqliteStorage(scratch.path()),
    postgres: postgresStorage(client),
    indexeddb: indexedDbStorage(crypto.randomUUID()),
  };
  for (const storage of Object.values(storages)) scratch.defer(() => storage.close());
  return storages;
}
