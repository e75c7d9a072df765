import { stampRow, tables, type Write } from "@agent-docs/core/adapter";
import { unwrap } from "idb";
import type { Transaction } from "./connection.ts";
import { rowPlace, startingWith, storedKey } from "./keys.ts";
import { recordReader, type StoredRecord, sequences, toRecord } from "./schema.ts";

const rowsPerPause = 1000;

/** Lets the page respond during a big commit. Only waiting for a request keeps the transaction open. */
const pause = (transaction: Transaction<"readwrite">): Promise<unknown> =>
  transaction.objectStore(sequences).getKey("");

/** Queues the writes in order. They go to the bare store, without a promise each: one that fails aborts them all. */
export async function queueWrites(
  transaction: Transaction<"readwrite">,
  userId: string,
  operations: readonly Write[],
  stamp: number,
): Promise<void> {
  let queued = 0;
  for (const operation of operations) {
    const table = tables[operation.table];
    const store = transaction.objectStore(operation.table);
    const bare = unwrap(store);
    if (operation.op === "put") {
      for (const values of operation.rows) {
        const row = stampRow(table, values, stamp);
        bare.put(toRecord(userId, table, row), rowPlace(userId, table, row));
        if (++queued % rowsPerPause === 0) await pause(transaction);
      }
    } else if (operation.op === "delete") {
      for (const key of operation.keys) {
        bare.delete(startingWith(userId, key));
        if (++queued % rowsPerPause === 0) await pause(transaction);
      }
    } else {
      const key = storedKey(userId, operation.key);
      const record: StoredRecord | undefined = await store.get(key);
      const row = record && { ...recordReader(table)(record), ...stampRow(table, operation.set, stamp) };
      if (row) bare.put(toRecord(userId, table, row), key);
    }
  }
}
