import { setTimeout as sleep } from "node:timers/promises";
import { inMemoryStorage, type Storage } from "@agent-docs/core";

export interface RoundTrips {
  /** The trips that came one after another. Calls that were in flight together make one. */
  trips: number;
  /** For each trip, what its calls read or wrote: pass it to `expect` as the message. */
  log: string;
}

export interface CountedStorage extends Storage {
  /** Counts the round trips that start before `work` resolves. */
  count(work: () => Promise<unknown>): Promise<RoundTrips>;
}

/** Long enough for calls that do not wait for each other to start together. */
const gatherMs = 4;

/** Work that yields to the event loop may still be on its way to a call, which then belongs to the same trip. */
async function untilIdle(): Promise<void> {
  const before = performance.eventLoopUtilization();
  await sleep(gatherMs);
  if (performance.eventLoopUtilization(before).utilization > 0.5) await untilIdle();
}

const tablesIn = (parts: readonly { table: string }[]): string =>
  [...new Set(parts.map(({ table }) => table))].join(", ");

/** Wraps a storage so that, during `count`, it answers like a remote one: late, and all waiting calls at once. */
export function countRoundTrips(storage: Storage = inMemoryStorage()): CountedStorage {
  let trips: string[][] | undefined;
  let departure: Promise<void> | undefined;

  async function travel<Result>(label: string, call: () => Promise<Result>): Promise<Result> {
    if (!trips) return call();
    if (!departure) {
      trips.push([]);
      departure = untilIdle().then(() => {
        departure = undefined;
      });
    }
    trips.at(-1)?.push(label);
    await departure;
    return call();
  }

  return {
    ...storage,
    read: (userId, queries) => travel(`read(${tablesIn(queries)})`, () => storage.read(userId, queries)),
    commit: (userId, expectedSeq, writes) =>
      travel(`commit(${tablesIn(writes.operations)})`, () => storage.commit(userId, expectedSeq, writes)),
    async count(work) {
      const made: string[][] = [];
      trips = made;
      await work().finally(() => {
        trips = undefined;
      });
      return {
        trips: made.length,
        log: made.map((calls, at) => `${at + 1}. ${calls.join(" + ")}`).join("\n"),
      };
    },
  };
}
