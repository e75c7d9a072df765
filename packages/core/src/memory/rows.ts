import type { MemorySource, StoredMemory } from "../api/memory.ts";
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
export function liveMemories(scope: string) {
  return { table: "documents", index: "changes", prefix: [scope, "memory", 0] } as const;
}

export function isExpired({ expiresAt }: Pick<MemoryNote, "expiresAt">, now: number): boolean {
  return expiresAt !== null && expiresAt <= now;
}

/** The memories among `ids` that the handle sees, deleted ones too. One round trip. */
export async function readMemories(snapshot: Snapshot, ids: Iterable<string>): Promise<MemoryRow[]> {
  const keys = Array.from(new Set(ids), (id) => [id]);
  if (keys.length === 0) return [];
  const [rows] = await snapshot.read([{ table: "documents", keys, columns: memoryRowColumns }]);
  return rows.filter((row) => row.type === "memory" && seesScope(snapshot, row.scope));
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
