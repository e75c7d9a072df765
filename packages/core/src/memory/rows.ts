import type { MemorySource, StoredMemory } from "../api/memory.ts";
import { type Partition, toPartition } from "../documents/partitions.ts";
import { type DocumentRow, infoColumns, toInfo } from "../documents/rows.ts";
import { seesScope, writeScope } from "../kernel/access.ts";
import type { Snapshot } from "../kernel/transaction.ts";

/** A memory with its text. */
export type MemoryRow = Omit<DocumentRow, "layout">;

export const memoryRowColumns = [...infoColumns, "text"] as const;

/** The columns that choosing a memory and writing its line need. A turn reads hundreds of rows. */
export const noteColumns = [
  "id",
  "scope",
  "version",
  "seq",
  "deleted",
  "title",
  "text",
  "key",
  "category",
  "pinned",
  "expiresAt",
  "createdAt",
  "createdSeq",
  "updatedAt",
] as const;

/** As much of a memory as a prompt shows. */
export type MemoryNote = Pick<MemoryRow, (typeof noteColumns)[number]>;

/** A scope's live memories, in the order of their last change. */
export function liveMemories(scope: string): Partition {
  return toPartition(scope, "memory", 0);
}

export function isExpired({ expiresAt }: Pick<MemoryNote, "expiresAt">, now: number): boolean {
  return expiresAt !== null && expiresAt <= now;
}

async function lookUp<Found extends MemoryNote>(
  snapshot: Snapshot,
  ids: readonly string[],
  columns: readonly (keyof Found & keyof MemoryRow)[],
): Promise<Found[]> {
  if (ids.length === 0) return [];
  const distinct = [...new Set(ids)];
  const [rows] = await snapshot.read([{ table: "documents", keys: distinct.map((id) => [id]), columns }]);
  const byId = new Map((rows as unknown as Found[]).map((row) => [row.id, row]));
  // Only a memory has its text in its row.
  return distinct
    .flatMap((id) => byId.get(id) ?? [])
    .filter(({ text, scope }) => text !== null && seesScope(snapshot, scope));
}

/** The memories among `ids` that the handle sees, deleted ones too, in that order. One round trip. */
export function readMemories(snapshot: Snapshot, ids: readonly string[]): Promise<MemoryRow[]> {
  return lookUp<MemoryRow>(snapshot, ids, memoryRowColumns);
}

/** Like `readMemories`, for a prompt. */
export function readNotes(snapshot: Snapshot, ids: readonly string[]): Promise<MemoryNote[]> {
  return lookUp<MemoryNote>(snapshot, ids, noteColumns);
}

function toSource(row: MemoryRow): MemorySource | null {
  const sessionId = row.sourceSession ?? (row.version === 1 ? row.sessionId : null);
  const source = { sessionId, messageId: row.sourceMessage, quote: row.sourceQuote };
  return Object.values(source).some((value) => value !== null) ? source : null;
}

export function toStoredMemory(snapshot: Snapshot, row: MemoryRow): StoredMemory {
  return {
    ...toInfo(row),
    content: row.text ?? "",
    expired: isExpired(row, snapshot.now),
    shared: row.scope !== writeScope(snapshot),
    source: toSource(row),
  };
}
