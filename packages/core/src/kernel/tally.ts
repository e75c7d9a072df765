// A storage counts a list by visiting each row. So a long list's length is kept, as a tally, and brought up to date
// from the events since. A write does no work for it.
import { digestText } from "../common/hash.ts";
import type { Row } from "../storage/tables.ts";
import type { ActivityRow } from "./event-log.ts";
import type { Handle } from "./handle.ts";
import { perInstance } from "./instance.ts";
import { markedAfter } from "./marks.ts";
import type { Snapshot } from "./transaction.ts";

export interface Tally {
  /** JSON that tells this list from all the user's others. Only its hash is stored. */
  name: unknown;
  /** How much the events, oldest first, changed the list's length; undefined if they do not say. None is an erasure. */
  measureChange(events: ActivityRow[]): Promise<number | undefined> | number | undefined;
}

const shortestTallied = 1000;
const longestReplay = 1000;
const replayBeforeSaving = 30;

/** The lists that were too short for a tally when last counted. Not looking for one saves a round trip. */
const shortLists = perInstance(() => new Set<string>());
const mostShortLists = 10_000;

/**
 * Until when each list's tally is being saved. Otherwise each call of a burst would queue a commit of its own.
 * It is a time, since Workers drop a save with its request.
 */
const savingUntil = perInstance(() => new Map<string, number>());
const longestSaveMilliseconds = 10_000;

const toListKey = (handle: Handle, name: string): string => `${name} ${handle.userId}`;

/** In the background. A storage that cannot write only goes on counting. */
function saveTally(handle: Handle, snapshot: Snapshot, name: string, count: number): void {
  // A count that comes from reads of two moments may be true of neither.
  if (snapshot.hasSeenChange) return;
  const saving = savingUntil(handle.instance);
  const key = toListKey(handle, name);
  if (Date.now() < (saving.get(key) ?? 0)) return;
  saving.set(key, Date.now() + longestSaveMilliseconds);
  const seq = snapshot.seq ?? 0;
  let attempts = 0;
  handle
    .write(
      async (transaction) => {
        // Only an erasure makes it stale, and then there is nothing to save.
        if (attempts++ > 0) return;
        transaction.kind = "derived";
        transaction.restsOn({ range: markedAfter("erasure", seq), exists: false });
        transaction.put("tallies", [{ name, count, seq }]);
      },
      { queue: "tallies" },
    )
    .catch(() => {})
    .finally(() => saving.delete(key));
}

const toStoredName = ({ name }: Tally): string => digestText(JSON.stringify(name));

export async function readTally(snapshot: Snapshot, tally: Tally): Promise<Row<"tallies">[]> {
  return (await snapshot.read([{ table: "tallies", keys: [[toStoredName(tally)]] }]))[0];
}

/**
 * The length of a list: from its tally if that can be had, or else by `recount`. A caller that has an earlier round
 * trip can `readTally` in it, and pass the answer as `stored`.
 */
export async function countWithTally(
  handle: Handle,
  snapshot: Snapshot,
  tally: Tally,
  recount: () => Promise<number>,
  stored?: Row<"tallies">[],
): Promise<number> {
  const name = toStoredName(tally);
  const short = shortLists(handle.instance);
  const key = toListKey(handle, name);
  const [kept] = stored ?? (short.has(key) ? [] : await readTally(snapshot, tally));
  if (kept) {
    if (kept.seq === snapshot.seq) return kept.count;
    const [events] = await snapshot.read([
      { table: "activity", prefix: [], from: kept.seq + 1, limit: longestReplay + 1 },
    ]);
    const canReplay = events.length <= longestReplay && events.every(({ mark }) => mark !== "erasure");
    const change = canReplay ? await tally.measureChange(events) : undefined;
    if (change !== undefined) {
      if (events.length >= replayBeforeSaving) saveTally(handle, snapshot, name, kept.count + change);
      return kept.count + change;
    }
  }
  const count = await recount();
  if (short.size >= mostShortLists) short.clear();
  if (count < shortestTallied) short.add(key);
  else {
    short.delete(key);
    saveTally(handle, snapshot, name, count);
  }
  return count;
}
