// `@agent-docs/storage-sqlite/durable-object`
import { AgentDocsError, type Storage } from "@agent-docs/core/adapter";
import { cloudflareRowBytes } from "./batch/driver.ts";
import { batchCalls } from "./batch/storage.ts";

/** The part of a Durable Object's `ctx.storage` that the storage uses. */
export interface DurableObjectSql {
  sql: { exec(sql: string, ...values: unknown[]): { raw(): Iterable<unknown[]> } };
  transactionSync<Result>(work: () => Result): Result;
}

interface Watcher {
  userId: string;
  wake(): void;
}

/** Only the object itself can write to its database, so its storages tell each other and nothing polls. */
const watchersByObject = new WeakMap<DurableObjectSql, Set<Watcher>>();

/** A storage in the SQLite database of a Cloudflare Durable Object. It migrates on first use. */
export function durableObjectStorage(storage: DurableObjectSql): Storage {
  if (typeof storage?.transactionSync !== "function") {
    throw new AgentDocsError(
      "invalid_input",
      "durableObjectStorage needs the storage of a Durable Object, as in durableObjectStorage(ctx.storage). Its class must be among new_sqlite_classes.",
    );
  }
  const calls = batchCalls({
    maxRowBytes: cloudflareRowBytes,
    run: async (statements) =>
      storage.transactionSync(() =>
        statements.map(({ sql, values }) => [...storage.sql.exec(sql, ...values).raw()]),
      ),
  });
  const watchers = watchersByObject.get(storage) ?? new Set();
  watchersByObject.set(storage, watchers);
  return {
    ...calls,
    async commit(userId, expectedSeq, writes) {
      const outcome = await calls.commit(userId, expectedSeq, writes);
      if (outcome === "stale" || writes.kind === "derived") return outcome;
      for (const watcher of watchers) if (watcher.userId === userId) watcher.wake();
      return outcome;
    },
    watch(userId, wake) {
      const watcher = { userId, wake };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    async close() {},
  };
}
