import type { MemoryTurn } from "../../api/memory.ts";
import { digestText } from "../../common/hash.ts";
import { messageKey } from "../../conversations/index.ts";
import type { Undo } from "../../documents/history/log.ts";
import { undoAll } from "../../documents/history/states.ts";
import { seesScope } from "../../kernel/access.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import { type Contents, type Frame, renderAttachment, renderBlock } from "../render/block.ts";
import { writeLine } from "../render/lines.ts";
import type { Style } from "../render/style.ts";
import { type MemoryNote, readNotes } from "../rows.ts";
import type { Entry } from "./entries.ts";
import type { ProposalOutcomes } from "./outcomes.ts";

/** What an entry stands for. */
export interface Addition extends Contents {
  message: number;
  frame?: Frame;
  outcomes: readonly string[];
}

export type Replay =
  /** `notes` and `messages` are what the prompt shows, as those are now. */
  | { kind: "replayed"; turn: MemoryTurn; notes: MemoryNote[]; messages: Row<"messages">[] }
  /** There is no path, or something in it has been purged. */
  | { kind: "lost" };

export const emptyTurn: MemoryTurn = { system: "", attachments: [], frozenAt: 0 };

/** The prompt so far, and one turn more. The digest is of the new text. */
export function addToTurn(
  style: Style,
  turn: MemoryTurn,
  addition: Addition,
): { turn: MemoryTurn; digest: string } {
  const { frame, message, excerpts, outcomes } = addition;
  const system = frame ? renderBlock(style, frame, { ...addition, excerpts: [] }) : turn.system;
  const explained = turn.attachments.map(({ text }) => text).join("");
  const text = renderAttachment(style, frame ? { lines: [], excerpts } : addition, outcomes, explained);
  const attachments = text ? [...turn.attachments, { message, text }] : turn.attachments;
  return {
    turn: { system, attachments, frozenAt: frame ? message : turn.frozenAt },
    digest: digestText(frame ? system + text : text),
  };
}

/** The note as it was at an earlier version. Unlike `history.get`, it works on a deleted memory. */
async function readVersion(snapshot: Snapshot, note: MemoryNote, version: number): Promise<MemoryNote> {
  if (version === note.version) return note;
  const [[entry, ...later]] = await snapshot.read([
    { table: "versions", prefix: [note.id], from: version, to: note.version, columns: ["at", "undo"] },
  ]);
  const undos = later.reverse().map(({ undo }) => JSON.parse(undo) as Undo);
  const state = undoAll({ ...note, content: note.text ?? "", summary: null, tags: "", metadata: "" }, undos);
  return { ...note, ...state, text: state.content, version, updatedAt: entry?.at ?? note.updatedAt };
}

async function readMessages(
  snapshot: Snapshot,
  path: readonly Entry[],
): Promise<Map<string, Row<"messages">>> {
  const keys = new Map(path.flatMap(({ excerpts }) => excerpts.map(({ key }) => [JSON.stringify(key), key])));
  if (keys.size === 0) return new Map();
  const [rows] = await snapshot.read([{ table: "messages", keys: [...keys.values()] }]);
  const seen = rows.filter((row) => seesScope(snapshot, row.scope));
  return new Map(seen.map((row) => [JSON.stringify(messageKey(row)), row]));
}

/** The text that a path stands for, the same each time. One round trip, and another if a memory has changed since. */
export async function replay(
  snapshot: Snapshot,
  style: Style,
  proposals: ProposalOutcomes,
  path: readonly Entry[],
): Promise<Replay> {
  if (path.length === 0) return { kind: "lost" };
  const [notes, messages, outcomes] = await Promise.all([
    readNotes(
      snapshot,
      path.flatMap((entry) => entry.memories.map(({ id }) => id)),
    ),
    readMessages(snapshot, path),
    proposals.readByIds(
      snapshot,
      path.flatMap((entry) => entry.outcomes),
    ),
  ]);
  const byId = new Map(notes.map((note) => [note.id, note]));

  const rebuild = async (entry: Entry): Promise<Addition> => {
    const lines = entry.memories.map(async ({ id, version, keyed, clipped }) => {
      const note = byId.get(id);
      const then = note && (await readVersion(snapshot, note, version));
      return then ? [writeLine(style, keyed ? then : { ...then, key: null }, clipped)] : [];
    });
    const excerpts = entry.excerpts.flatMap(({ key, start, end }) => {
      const message = messages.get(JSON.stringify(key));
      return message ? [{ message, start, end }] : [];
    });
    const given = entry.outcomes.flatMap((id) => outcomes.find((decision) => decision.id === id)?.line ?? []);
    return { ...entry, lines: (await Promise.all(lines)).flat(), excerpts, outcomes: given };
  };

  let turn = emptyTurn;
  for (const [index, addition] of (await Promise.all(path.map(rebuild))).entries()) {
    const added = addToTurn(style, turn, addition);
    if (added.digest !== path[index]?.digest) return { kind: "lost" };
    turn = added.turn;
  }
  return { kind: "replayed", turn, notes, messages: [...messages.values()] };
}
