import { Poller } from "@agent-docs/core/sql";
import { afterEach, beforeEach, expect, it, vi } from "vitest";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A watcher of the user "u" who has heard nothing for a minute. */
async function idleWatcher() {
  const database = { seq: 1 };
  const query = vi.fn(async () => [["u", database.seq]]);
  const [poller, wake] = [new Poller(query, 100), vi.fn()];
  poller.watch("u", wake);
  await vi.advanceTimersByTimeAsync(60_000);
  const countsWithin = async (milliseconds) => {
    query.mockClear();
    wake.mockClear();
    await vi.advanceTimersByTimeAsync(milliseconds);
    return { queries: query.mock.calls.length, wakes: wake.mock.calls.length };
  };
  return { database, poller, countsWithin };
}

it("asks once in five seconds after a quiet minute, and at full rate again after news", async () => {
  const { database, countsWithin } = await idleWatcher();
  expect(await countsWithin(50_000)).toEqual({ queries: 10, wakes: 0 });
  database.seq++;
  expect((await countsWithin(5000)).wakes).toBe(1);
  await countsWithin(45_000);
  database.seq++;
  expect(await countsWithin(100)).toEqual({ queries: 1, wakes: 1 });
});

it("goes back to full rate for a new watcher or a watched user's commit, but not another's", async () => {
  const { poller, countsWithin } = await idleWatcher();
  poller.committed("another");
  expect((await countsWithin(5000)).queries).toBe(1);
  poller.committed("u");
  expect((await countsWithin(1000)).queries).toBe(10);
  await countsWithin(60_000);
  poller.watch("v", () => {});
  expect((await countsWithin(1000)).queries).toBe(10);
  poller.stop();
  expect((await countsWithin(10_000)).queries).toBe(0);
});
