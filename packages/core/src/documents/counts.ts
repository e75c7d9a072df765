import type { DocumentEvent } from "../api/events.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Row } from "../storage/tables.ts";
import type { DocumentShelf } from "./list.ts";

type Tally = Row<"tallies">;

/** A storage counts by visiting each row. From this many on, a count is kept, and brought up to date from events. */
const leastTallied = 1000;
const longestReplay = 1000;
const replayBeforeSaving = 100;

/** What each event adds to the live shelf, and to the deleted one. */
const steps: Partial<Record<string, readonly [number, number]>> = {
  "document.created": [1, 0],
  "document.deleted": [-1, 1],
  "document.restored": [1, -1],
};

/** The count after the events; undefined if one of them, such as a purge, does not say what it changed. */
function replay(
  tally: Tally,
  events: readonly Pick<Row<"activity">, "scope" | "mark" | "event">[],
): number | undefined {
  if (events.length > longestReplay || events.some(({ mark }) => mark === "erasure")) return undefined;
  return events.reduce((count, row) => {
    const { type, documentType } = JSON.parse(row.event) as DocumentEvent;
    const isOnShelf = row.scope === tally.scope && documentType === tally.type;
    return count + (isOnShelf ? (steps[type]?.[tally.deleted] ?? 0) : 0);
  }, tally.count);
}

/** How many documents the shelf holds, given its tally if it has one. */
export async function countShelf(
  handle: Handle,
  snapshot: Snapshot,
  shelf: DocumentShelf,
  tally: Tally | undefined,
): Promise<number> {
  const columns = ["seq", "scope", "mark", "event"] as const;
  const since = {
    table: "activity",
    prefix: [],
    from: (tally?.seq ?? 0) + 1,
    limit: longestReplay + 1,
    columns,
  } as const;
  const [events] = tally ? await snapshot.read([since]) : [[]];
  let count = tally && replay(tally, events);
  if (count !== undefined && events.length < replayBeforeSaving) return count;

  let seq = events.at(-1)?.seq;
  if (count === undefined) {
    const [[counted], [last]] = await snapshot.read([
      { ...shelf, count: true },
      { table: "activity", prefix: [], from: 0, reverse: true, limit: 1, columns: ["seq"] },
    ]);
    [count, seq] = [counted.count, last?.seq];
  }
  if (count < leastTallied && !tally) return count;
  const [scope, type, deleted] = shelf.prefix;
  const row = { scope, type, deleted, count, seq: seq ?? 0 };
  // A tally is true of its own moment, so it rests on nothing. A storage that cannot write only goes on counting.
  handle
    .write(
      async (transaction) => {
        transaction.kind = "derived";
        transaction.put("tallies", [row]);
      },
      { queue: "tallies" },
    )
    .catch(() => {});
  return count;
}
