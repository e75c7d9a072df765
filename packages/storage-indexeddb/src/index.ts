import { AgentDocsError, type Storage } from "@agent-docs/core/adapter";
import { unwrap } from "idb";
import { CommitChannel } from "./commit-channel.ts";
import { Connection } from "./connection.ts";
import { answer } from "./read.ts";
import { sequences } from "./schema.ts";
import { queueWrites } from "./write.ts";

/** A storage in the IndexedDB database `name`, for a page or a worker. Any number of tabs may share it. */
export function indexedDbStorage(name: string): Storage {
  if (typeof name !== "string" || name === "") {
    throw new AgentDocsError("invalid_input", 'Name the database, as in indexedDbStorage("agent-docs").');
  }
  const connection = new Connection(name);
  const channel = new CommitChannel(name);
  return {
    read(userId, queries) {
      const stores = queries.map((query) => query.table);
      return connection.transact(stores, "readonly", "default", async (transaction) => {
        const [seq = 0, results] = await Promise.all([
          transaction.objectStore(sequences).get(userId),
          Promise.all(queries.map((query) => answer(transaction, userId, query))),
        ]);
        return { seq, results };
      });
    },

    async commit(userId, expectedSeq, { operations, kind }) {
      const stores = operations.map((operation) => operation.table);
      const durability = kind === "derived" ? "relaxed" : "strict";
      const outcome = await connection.transact(stores, "readwrite", durability, async (transaction) => {
        const store = transaction.objectStore(sequences);
        if (((await store.get(userId)) ?? 0) !== expectedSeq) return "stale";
        await queueWrites(transaction, userId, operations);
        unwrap(store).put(expectedSeq + 1, userId);
        transaction.commit();
        return "committed";
      });
      if (outcome === "committed") channel.announce(userId);
      return outcome;
    },

    watch: (userId, wake) => channel.listen(userId, wake),

    async close() {
      connection.close();
      channel.close();
    },
  };
}
