import { AgentDocsError, type Condition, type Storage, thisCommit } from "@agent-docs/core/adapter";
import { unwrap } from "idb";
import { CommitChannel } from "./commit-channel.ts";
import { Connection } from "./connection.ts";
import { answer } from "./read.ts";
import { sequences } from "./schema.ts";
import { queueWrites } from "./write.ts";

/**
 * A storage in the IndexedDB database `name`, for a page or a worker. Any number of tabs may share it. Each table is
 * an object store, keyed by the user and then the table's key.
 *
 * It lets go of the database when another tab upgrades or deletes it, and opens it again at the next call. If some
 * tab blocks that for 10 seconds, the call is `storage_failed` and a later one works.
 */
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

    async commit(userId, expectedSeq, { operations, kind, conditions = [] }) {
      const stores = [...operations, ...conditions.map(({ range }) => range)].map(({ table }) => table);
      const durability = kind === "derived" ? "relaxed" : "strict";
      const moves = kind !== "derived";
      const outcome = await connection.transact(stores, "readwrite", durability, async (transaction) => {
        const store = transaction.objectStore(sequences);
        const holds = async ({ range, exists }: Condition): Promise<boolean> =>
          (await answer(transaction, userId, { ...range, limit: 1 })).length > 0 === exists;
        const [seq = 0, ...held]: [number | undefined, ...boolean[]] = await Promise.all([
          store.get(userId),
          ...conditions.map(holds),
        ]);
        if (held.includes(false) || (expectedSeq !== null && seq !== expectedSeq)) return "stale";
        await queueWrites(transaction, userId, operations, moves ? seq + 1 : thisCommit);
        if (moves) unwrap(store).put(seq + 1, userId);
        transaction.commit();
        return moves ? seq + 1 : seq;
      });
      if (moves && outcome !== "stale") channel.announce(userId);
      return outcome;
    },

    watch: (userId, wake) => channel.listen(userId, wake),

    async close() {
      connection.close();
      channel.close();
    },
  };
}
