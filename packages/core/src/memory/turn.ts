import type { MemoryTurn, TurnInput } from "../api/memory.ts";
import { digestOf } from "../hash.ts";
import type { Handle } from "../kernel/handle.ts";
import { fill, named, shortestLine } from "./block.ts";
import { chooseBlock, type Recall, recalling } from "./context.ts";
import { inOrder, isExpired, type Line } from "./lines.ts";
import { listRows, liveMemories, notesOf } from "./notes.ts";
import { outcomesDue } from "./outcomes.ts";
import { Packing, type Style, styleOf } from "./packing.ts";
import { replay } from "./replay.ts";
import {
  type Entry,
  readSession,
  type SessionKey,
  type SessionRecord,
  shownOf,
  storeSession,
} from "./sessions.ts";

/** Where in which conversation this turn is. */
interface Position {
  key: SessionKey;
  sessionId: string | undefined;
  continuing: boolean;
  /** A digest of what shapes the block. */
  settings: string;
  /** For each of the user's messages, a hash of it and all before it. */
  chain: string[];
  /** This turn's message. */
  message: number;
  hash: string;
  /** Proposals that a tool result left pending, and those whose outcome one gave. */
  pending: Set<string>;
  settled: Set<string>;
}

interface Step {
  turn: MemoryTurn;
  /** Set if the record has changed. */
  record?: SessionRecord;
}

const recalledPerTurn = 10;
const mostWritesPerTurn = 10_000;
/** What the recalls after the best one may take of the budget on one turn. */
const recallShare = 1 / 5;
/** How many of the latest writes a conversation's first block shows, whether they match or not. */
const freshAtFirst = 3;

function positionOf({ budget, wording }: Style, input: TurnInput): Position {
  const { sessionId, continuing = false, messages, proposals = [] } = input;
  let hash = "";
  const chain = (messages.length > 0 ? messages : [""]).map((message) => {
    hash = digestOf(`${hash}:${message}`);
    return hash;
  });
  const idsWhere = (pending: boolean): Set<string> =>
    new Set(proposals.filter(({ status }) => (status === "pending") === pending).map(({ id }) => id));
  const settings = digestOf(JSON.stringify([budget, wording]));
  return {
    key: sessionId === undefined ? [0, `${hash}:${settings}`] : [1, sessionId],
    sessionId,
    continuing,
    settings,
    chain,
    message: chain.length - 1,
    hash,
    pending: idsWhere(true),
    settled: idsWhere(false),
  };
}

/** The entries that belong to this history. A turn that is asked for again is worked out again. */
function entriesKept(
  record: SessionRecord | undefined,
  { settings, chain, message, continuing }: Position,
): Entry[] {
  if (record?.settings !== settings) return [];
  return record.entries.filter(
    (entry) => chain[entry.message] === entry.hash && (continuing || entry.message < message),
  );
}

/** The record of `kept` and this turn. Outcomes in the entries that go are given again if the model still lacks them. */
async function recordWith(
  { snapshot, style }: Recall,
  position: Position,
  old: Pick<SessionRecord, "frame" | "told" | "entries">,
  kept: readonly Entry[],
  lines: readonly Line[],
): Promise<SessionRecord> {
  const { sessionId, settings, message, hash, pending, settled } = position;
  const lost = old.entries
    .slice(kept.length)
    .flatMap((entry) =>
      entry.outcomes.filter((id) => kept.length > 0 || entry.hash === hash || pending.has(id)),
    );
  const { outcomes, told } = await outcomesDue(snapshot, style, { sessionId, told: old.told, settled, lost });
  const entry = { message, hash, seq: snapshot.seq ?? 0, memories: lines.map(shownOf), outcomes };
  const isNeeded = kept.length === 0 || lines.length > 0 || outcomes.length > 0;
  return {
    settings,
    budget: style.budget,
    frame: old.frame,
    told,
    entries: isNeeded ? [...kept, entry] : [...kept],
  };
}

/** Every write since the last entry, then what the message calls to mind. Undefined if the writes pass the budget. */
async function arrivals(
  { snapshot, style, relevant = [] }: Recall,
  kept: readonly Entry[],
): Promise<Line[] | undefined> {
  const shown = new Map(
    kept.flatMap((entry) => entry.memories.map(({ id, version }) => [id, version] as const)),
  );
  const most = Math.min(Math.ceil(style.budget / shortestLine), mostWritesPerTurn);
  const changed = await listRows(snapshot, { ...liveMemories, from: (kept.at(-1)?.seq ?? 0) + 1 }, 0, most);
  const news = changed.filter((row) => shown.get(row.id) !== row.version && !isExpired(row, snapshot.now));
  const packing = new Packing(style, style.budget);
  if (changed.length === most || !(await notesOf(snapshot, news)).every((note) => packing.add(note)))
    return undefined;

  const unseen = (ids: readonly string[]): string[] => ids.filter((id) => !shown.has(id));
  await fill(snapshot, packing, named(snapshot, unseen(relevant.slice(0, 1))));
  const limit = Math.min(packing.room, packing.used + style.budget * recallShare);
  await fill(snapshot, packing, named(snapshot, unseen(relevant.slice(1, recalledPerTurn))), limit);
  return inOrder([...packing.lines.values()]);
}

/** Adds this turn to the prompt so far. Undefined if it is time to freeze anew. */
async function extend(
  recall: Recall,
  position: Position,
  old: SessionRecord,
  kept: Entry[],
): Promise<Step | undefined> {
  const { snapshot, style } = recall;
  const lines = await arrivals(recall, kept);
  if (!lines) return undefined;
  const record = await recordWith(recall, position, old, kept, lines);
  const replayed = await replay(snapshot, style, record);
  if (!replayed || replayed.outdated) return undefined;
  const { turn } = replayed;
  const injected = [turn.system, ...turn.attachments.map(({ text }) => text)].join("\n");
  if (style.countTokens(injected) > 2 * style.budget) return undefined;
  return JSON.stringify(record) === JSON.stringify(old) ? { turn } : { turn, record };
}

/** Undefined if it takes a ranking that `recall` lacks. */
async function freeze(
  recall: Recall,
  position: Position,
  old: SessionRecord | undefined,
): Promise<Step | undefined> {
  const seen = old?.entries.findLast((entry) => entry.hash !== position.hash)?.seq;
  const fresh = { ...liveMemories, ...(seen === undefined ? { limit: freshAtFirst } : { from: seen + 1 }) };
  const block = await chooseBlock(recall, fresh);
  if (!block) return undefined;
  const frame = { omitted: block.omitted, bare: block.bare };
  const record = await recordWith(recall, position, { told: 0, entries: [], ...old, frame }, [], block.lines);
  const replayed = await replay(recall.snapshot, recall.style, record);
  if (!replayed) throw new Error("A new block must replay in the snapshot that it was made from.");
  return { turn: replayed.turn, record };
}

async function stepOf(recall: Recall, position: Position): Promise<Step | undefined> {
  const old = await readSession(recall.snapshot, position.key);
  const kept = entriesKept(old, position);
  if (!old || kept.length === 0) return freeze(recall, position, old);
  if (position.continuing) {
    const replayed = await replay(recall.snapshot, recall.style, { ...old, entries: kept });
    return replayed ? { turn: replayed.turn } : freeze(recall, position, old);
  }
  if (old.frame.omitted > 0 && !recall.relevant) return undefined;
  return (await extend(recall, position, old, kept)) ?? freeze(recall, position, old);
}

export async function memoryTurn(handle: Handle, input: TurnInput): Promise<MemoryTurn> {
  const style = styleOf(handle, input);
  const position = positionOf(style, input);
  const { turn, record } = await recalling(handle, style, input.messages.at(-1) ?? "", (recall) =>
    stepOf(recall, position),
  );
  if (record) await handle.write((transaction) => storeSession(transaction, position.key, record));
  return turn;
}
