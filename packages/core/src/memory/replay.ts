import type { MemoryTurn } from "../api/memory.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { renderBlock } from "./block.ts";
import { isExpired, type Line, lineOf, tagged, withHeadings } from "./lines.ts";
import { createdAfter, noteAt, notesOf, rowsOf } from "./notes.ts";
import { outcomeLines } from "./outcomes.ts";
import type { Style } from "./packing.ts";
import type { SessionRecord } from "./sessions.ts";

export interface Replay {
  turn: MemoryTurn;
  /** It shows a memory that has been deleted, or has expired. */
  outdated: boolean;
}

function attachmentOf({ wording }: Style, lines: readonly Line[], outcomes: readonly string[]): string {
  const parts = [];
  if (lines.length > 0) parts.push(tagged("memory-update", [wording.update, ...withHeadings(lines)]));
  if (outcomes.length > 0) parts.push(tagged("proposal-outcomes", [wording.outcomes, ...outcomes]));
  return parts.join("\n");
}

/** The text that a record stands for, the same each time. Undefined if some of it has been purged. */
export async function replay(
  snapshot: Snapshot,
  style: Style,
  { frame, entries }: SessionRecord,
): Promise<Replay | undefined> {
  const ids = new Set(entries.flatMap((entry) => entry.memories.map((shown) => shown.id)));
  const rows = await rowsOf(snapshot, [...ids]);
  const notes = new Map((await notesOf(snapshot, rows)).map((note) => [note.id, note]));
  const told = await outcomeLines(
    snapshot,
    entries.flatMap((entry) => entry.outcomes),
  );

  const turn: MemoryTurn = { system: "", attachments: [], frozenAt: entries[0]?.message ?? 0 };
  for (const [index, entry] of entries.entries()) {
    const lines = [];
    for (const { id, version, keyed, clipped } of entry.memories) {
      const note = notes.get(id);
      if (!note || createdAfter(note, entry.seq)) return undefined;
      const then = await noteAt(snapshot, note, version);
      lines.push(lineOf(keyed ? then : { ...then, key: null }, style.wording, clipped));
    }
    const outcomes = entry.outcomes.flatMap((id) => told.get(id) ?? []);
    if (outcomes.length < entry.outcomes.length) return undefined;
    if (index === 0) turn.system = renderBlock(style, lines, frame);
    const text = attachmentOf(style, index === 0 ? [] : lines, outcomes);
    if (text) turn.attachments.push({ message: entry.message, text });
  }
  return { turn, outdated: rows.some((row) => row.deleted || isExpired(row, snapshot.now)) };
}
