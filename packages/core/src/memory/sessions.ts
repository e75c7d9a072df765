import type { Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Frame } from "./block.ts";
import type { Line } from "./lines.ts";

/** All that it takes to write a line again. A key comes with no new version, so it is noted too. */
export interface Shown {
  id: string;
  version: number;
  keyed: boolean;
  clipped: boolean;
}

/** What arrived on one turn. A turn on which nothing did has no entry. */
export interface Entry {
  /** The index of the user's message, and the hash of the messages up to it. */
  message: number;
  hash: string;
  /** Every change to memory up to this sequence number has been considered. */
  seq: number;
  memories: Shown[];
  /** The ids of proposals. */
  outcomes: string[];
}

/** What a conversation has been shown. Freezing anew empties it, so it stays in proportion to the budget. */
export interface SessionRecord {
  /** A digest of the settings that the block was made with. Null once a purge has made it unusable. */
  settings: string | null;
  budget: number;
  frame: Frame;
  /** The outcome of every proposal decided up to this sequence number has been given. */
  told: number;
  /** The first entry's memories are the frozen block. */
  entries: Entry[];
}

/** With no session id, a record serves one turn and goes by its hash. */
export type SessionKey = [named: 0 | 1, id: string];

/** Records kept for each user, by `named`. A conversation that loses its record is frozen anew. */
const keptRecords = [50, 500] as const;

export function shownOf({ note, clipped }: Line): Shown {
  return { id: note.id, version: note.version, keyed: note.key !== null, clipped };
}

export async function readSession(snapshot: Snapshot, key: SessionKey): Promise<SessionRecord | undefined> {
  const row = await snapshot.row("memorySessions", key);
  return row && (JSON.parse(row.record) as SessionRecord);
}

/** The budget that the host last gave a conversation. */
export async function budgetInUse(snapshot: Snapshot): Promise<number | undefined> {
  const last = { table: "memorySessions", index: "recent", reverse: true, limit: 1 } as const;
  const rows = await snapshot.read([
    { ...last, prefix: [0] },
    { ...last, prefix: [1] },
  ]);
  const [latest] = rows.flat().sort((a, b) => b.seq - a.seq);
  return latest && (JSON.parse(latest.record) as SessionRecord).budget;
}

export async function storeSession(
  transaction: Transaction,
  [named, id]: SessionKey,
  record: SessionRecord,
): Promise<void> {
  const surplus = await transaction.rows({
    table: "memorySessions",
    index: "recent",
    prefix: [named],
    columns: ["id"],
    reverse: true,
    offset: keptRecords[named] - 1,
    limit: 1,
  });
  transaction.kind = "derived";
  transaction.delete(
    "memorySessions",
    surplus.map((row) => [named, row.id]),
  );
  transaction.put("memorySessions", [
    { named, id, seq: transaction.nextSeq, record: JSON.stringify(record) },
  ]);
}

/** Takes the memory's id out of every record. Those conversations are frozen anew. */
export async function forgetInSessions(transaction: Transaction, memoryId: string): Promise<void> {
  const contains = { column: "record", text: `"id":${JSON.stringify(memoryId)}` };
  for (const { named, id, record } of await transaction.rows({
    table: "memorySessions",
    prefix: [],
    contains,
  })) {
    const old = JSON.parse(record) as SessionRecord;
    const entries = old.entries.map((entry) => ({ ...entry, memories: [] }));
    transaction.update("memorySessions", [named, id], {
      record: JSON.stringify({ ...old, settings: null, entries }),
    });
  }
}
