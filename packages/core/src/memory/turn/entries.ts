// An entry says what was added to the prompt on one turn. It extends its parent, or with none it is a freeze, which
// makes a new block. So a conversation's entries form trees, and each branch of the chat finds its own path again.
import { dayMilliseconds } from "../../common/calendar.ts";
import { digestText } from "../../common/hash.ts";
import { writeScope } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { randomId } from "../../kernel/ids.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Key } from "../../storage/contract.ts";
import type { Frame } from "../render/block.ts";

/** All that it takes to write a line again. A key comes with no new version, so it is noted too. */
export interface ShownMemory {
  id: string;
  version: number;
  keyed: boolean;
  clipped: boolean;
}

export interface ShownExcerpt {
  /** The message's. */
  key: [scope: string, sessionId: string, position: number];
  start: number;
  end: number;
}

export interface Entry {
  id: string;
  parent: string | null;
  /** The index of the user's message, and the hash of the messages up to it. */
  message: number;
  hash: string;
  /** A digest of the id of the response that it follows, where the provider keeps the history. */
  after?: string;
  /** A digest of what shapes the block. */
  settings: string;
  budget: number;
  /** What the call of the model was for. A call for a title may have the very messages of the first turn. */
  purpose: string;
  /** Set on a freeze, whose memories are the block's. */
  frame?: Frame;
  /** The ids of the memories that were left out while their deletion waited for consent. */
  withheld: string[];
  /** Every change to memory up to this sequence number has been considered. */
  seq: number;
  /** The outcome of every proposal decided up to this sequence number has been given. */
  told: number;
  today?: string;
  memories: ShownMemory[];
  excerpts: ShownExcerpt[];
  /** The ids of proposals. */
  outcomes: string[];
  /** A digest of the text that all this made. */
  digest: string;
}

/** How long an entry is kept. A conversation that has lost its entries is frozen anew. */
const lifetime = { session: 30 * dayMilliseconds, turn: dayMilliseconds };
const keptBranches = 4;
const expiredPerWrite = 20;

/** For each of the user's messages, a hash of it and all before it. */
export function chainMessages(messages: readonly string[]): string[] {
  let hash = "";
  return (messages.length > 0 ? messages : [""]).map((message) => {
    hash = digestText(`${hash}:${message}`);
    return hash;
  });
}

/** With no session id, entries serve one turn and go by its hash. */
export function nameConversation(sessionId: string | undefined, chain: readonly string[]): string {
  return sessionId === undefined ? `turn:${chain.at(-1)}` : `session:${sessionId}`;
}

/** An id that sorts after those of `entries`. */
export function nextEntryId(entries: readonly Entry[]): string {
  const count = Number.parseInt(entries.at(-1)?.id ?? "0", 10) + 1;
  return `${count.toString().padStart(9, "0")}-${randomId(4)}`;
}

/** In the order in which they were written. */
export async function readEntries(snapshot: Snapshot, conversation: string): Promise<Entry[]> {
  const [rows] = await snapshot.read([
    { table: "promptEntries", prefix: [writeScope(snapshot), conversation], columns: ["entry"] },
  ]);
  return rows.map((row) => JSON.parse(row.entry) as Entry);
}

/** The keys of a few entries that are past their time. */
export async function readExpiredEntries(snapshot: Snapshot): Promise<Key[]> {
  const scope = writeScope(snapshot);
  const columns = ["conversation", "id"] as const;
  const [rows] = await snapshot.read([
    {
      table: "promptEntries",
      index: "expiry",
      prefix: [scope],
      to: snapshot.now,
      limit: expiredPerWrite,
      columns,
    },
  ]);
  return rows.map(({ conversation, id }) => [scope, conversation, id]);
}

/** The budget that the host last gave a conversation. */
export async function readBudgetInUse(snapshot: Snapshot): Promise<number | undefined> {
  const last = {
    table: "promptEntries",
    index: "expiry",
    prefix: [writeScope(snapshot)],
    reverse: true,
  } as const;
  const [[row]] = await snapshot.read([{ ...last, limit: 1, columns: ["entry"] }]);
  return row && (JSON.parse(row.entry) as Entry).budget;
}

/** From the freeze to `tip`. Empty if an entry on the way is gone. */
export function tracePath(entries: readonly Entry[], tip: Entry | undefined): Entry[] {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const path: Entry[] = [];
  for (let entry = tip; entry; entry = byId.get(entry.parent ?? "")) path.push(entry);
  return path.at(-1)?.parent === null ? path.reverse() : [];
}

/** The entry that is furthest along these messages. Of several for one turn, the latest whose purpose starts so. */
export function findTip(
  entries: readonly Entry[],
  chain: readonly string[],
  purpose: string,
): Entry | undefined {
  const serves = (entry: Entry): number => Number(entry.purpose.startsWith(purpose));
  return entries
    .filter((entry) => chain[entry.message] === entry.hash)
    .sort((a, b) => a.message - b.message || serves(a) - serves(b))
    .at(-1);
}

/** With only the end of the chat to go by, a turn follows the latest, or what an earlier try at it followed. */
export function findGraft(entries: readonly Entry[], after: string | undefined): Entry | undefined {
  const tried = after === undefined ? -1 : entries.findIndex((entry) => entry.after === digestText(after));
  return tried < 0 ? entries.at(-1) : entries[tried - 1];
}

/** All but the latest branches and the longest, which is the chat's own among many calls for titles or from tools. */
function findStale(entries: readonly Entry[]): Entry[] {
  const parents = new Set(entries.map((entry) => entry.parent));
  const tips = entries.filter((entry) => !parents.has(entry.id));
  const longest = tips.toSorted((a, b) => b.message - a.message)[0];
  const kept = new Set([longest, ...tips.slice(-keptBranches)].flatMap((tip) => tracePath(entries, tip)));
  return entries.filter((entry) => !kept.has(entry));
}

/** One commit, which rests on nothing and waits for no other write. Each entry is a row, so none is overwritten. */
export function storeEntry(
  handle: Handle,
  conversation: string,
  entry: Entry,
  { entries, expired }: { entries: readonly Entry[]; expired: readonly Key[] },
): Promise<void> {
  const scope = writeScope(handle);
  const stale = findStale([...entries, entry]).map(({ id }) => [scope, conversation, id]);
  const keptFor = conversation.startsWith("turn:") ? lifetime.turn : lifetime.session;
  return handle.write(
    async (transaction) => {
      const row = { scope, conversation, id: entry.id, expiresAt: transaction.now + keptFor };
      transaction.kind = "derived";
      transaction.delete("promptEntries", stale);
      transaction.delete("promptEntries", expired);
      transaction.put("promptEntries", [{ ...row, entry: JSON.stringify(entry) }]);
    },
    { queue: `prompt ${conversation}` },
  );
}
