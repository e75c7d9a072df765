import { mostArrivalsPerCommit } from "../documents/create.ts";
import type { Undo } from "../documents/history/log.ts";
import { undoAll } from "../documents/history/states.ts";
import { digestOf } from "../hash.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import type { Range } from "../storage/contract.ts";
import { type MemoryRow, memoryColumns, type Note } from "./lines.ts";

/** Memories in the order of an index on `documents`, last changed first. */
export type Listing = Pick<Range, "index" | "prefix" | "from">;

export const liveMemories = { index: "recent", prefix: [0, "memory"] } as const satisfies Listing;

export function createdAfter({ createdSeq }: Pick<MemoryRow, "createdSeq">, seq: number): boolean {
  return Math.floor(createdSeq / mostArrivalsPerCommit) > seq;
}

export function listRows(
  snapshot: Snapshot,
  listing: Listing,
  offset: number,
  limit: number,
): Promise<MemoryRow[]> {
  return snapshot.rows({
    ...listing,
    table: "documents",
    columns: memoryColumns,
    reverse: true,
    offset,
    limit,
  });
}

/** The memories that exist, deleted or not, in the order of `ids`, which are distinct. */
export async function rowsOf(
  snapshot: Snapshot,
  ids: readonly string[],
): Promise<(MemoryRow & { deleted: number })[]> {
  if (ids.length === 0) return [];
  const keys = ids.map((id) => [id]);
  const rows = await snapshot.rows({ table: "documents", keys, columns: [...memoryColumns, "deleted"] });
  const byId = new Map(rows.filter((row) => row.digest !== null).map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** Adds each memory's text. Most are one plain sentence, which the row's excerpt already holds whole. */
export async function notesOf(snapshot: Snapshot, rows: readonly MemoryRow[]): Promise<Note[]> {
  const texts = new Map(
    rows.filter((row) => digestOf(row.excerpt) !== row.digest).map((row) => [row.id, ""]),
  );
  if (texts.size > 0) {
    const keys = [...texts.keys()].map((id) => [id]);
    const chunks = await snapshot.rows({
      table: "chunks",
      keys,
      columns: ["documentId", "position", "text"],
    });
    for (const { documentId, text } of chunks.toSorted((a, b) => (a.position < b.position ? -1 : 1))) {
      texts.set(documentId, texts.get(documentId) + text);
    }
  }
  return rows.map((row) => ({ ...row, content: texts.get(row.id) ?? row.excerpt }));
}

/** The note as it was at an earlier version. Unlike `history.get`, it works on a deleted memory. */
export async function noteAt(snapshot: Snapshot, note: Note, version: number): Promise<Note> {
  if (version === note.version) return note;
  const [entry, ...later] = await snapshot.rows({
    table: "versions",
    prefix: [note.id],
    from: version,
    columns: ["at", "undo"],
  });
  const undos = later.reverse().map(({ undo }) => JSON.parse(undo) as Undo);
  const state = undoAll({ ...note, summary: null, tags: "", metadata: "" }, undos);
  return { ...note, ...state, version, updatedAt: entry?.at ?? note.updatedAt };
}
