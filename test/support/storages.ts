import "fake-indexeddb/auto";
import { inMemoryStorage, type Storage } from "@agent-docs/core";
import { indexedDbStorage } from "@agent-docs/storage-indexeddb";
import { postgresStorage } from "@agent-docs/storage-postgres";
import { sqliteStorage } from "@agent-docs/storage-sqlite";
import type { Scratch } from "./databases.ts";
import { emptyPostgres } from "./empty-postgres.ts";

/** One empty storage of each kind. */
export async function allStorages(scratch: Scratch): Promise<Record<string, Storage>> {
  const client = await emptyPostgres(scratch);
  const storages = {
    memory: inMemoryStorage(),
    sqlite: sqliteStorage(scratch.path()),
    postgres: postgresStorage(client),
    indexeddb: indexedDbStorage(crypto.randomUUID()),
  };
  for (const storage of Object.values(storages)) scratch.defer(() => storage.close());
  return storages;
}
