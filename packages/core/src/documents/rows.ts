import type { DocumentInfo, DocumentWithContent } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { DocumentEvent } from "../api/events.ts";
import { type DocumentType, identifier, parseInput } from "../api/values.ts";
import { groupBy } from "../common/group-by.ts";
import { seesScope } from "../kernel/access.ts";
import { toIso } from "../kernel/time.ts";
import { type Results, type Snapshot, Transaction } from "../kernel/transaction.ts";
import type { Query } from "../storage/contract.ts";
import { type Row, tables } from "../storage/tables.ts";
import { parseLayout } from "./body/layout.ts";
import { StoredBody } from "./body/stored-body.ts";
import { cacheAfterCommit, type LoadedDocument, takeCachedDocument } from "./cache.ts";
import type { Author } from "./history/log.ts";

export type DocumentRow = Row<"documents">;
/** A row without the columns that grow with the body. */
export type InfoRow = Omit<DocumentRow, "layout" | "text">;

export const infoColumns = Object.keys(tables.documents.columns).filter(
  (name) => name !== "layout" && name !== "text",
) as (keyof InfoRow)[];

/** A document with its blocks to hand. */
export interface OpenDocument {
  row: DocumentRow;
  body: StoredBody;
}

export function parseId(id: unknown): string {
  return parseInput(identifier, id, "id");
}

export function toInfo(row: InfoRow): DocumentInfo {
  const info: DocumentInfo = {
    id: row.id,
    type: row.type as DocumentType,
    title: row.title,
    parentId: row.parentId || null,
    summary: row.summary ?? row.generatedSummary ?? row.excerpt,
    tags: JSON.parse(row.tags) as string[],
    metadata: JSON.parse(row.metadata) as Record<string, unknown>,
    sessionId: row.sessionId,
    version: row.version,
    createdAt: toIso(row.createdAt),
    updatedAt: toIso(row.updatedAt),
    deletedAt: toIso(row.deletedAt),
  };
  if (row.type !== "memory") return info;
  return {
    ...info,
    ...(row.scope && { scope: row.scope }),
    key: row.key,
    category: row.category,
    pinned: row.pinned === 1,
    expiresAt: toIso(row.expiresAt),
  };
}

export function emitDocumentEvent(
  transaction: Transaction,
  type: DocumentEvent["type"],
  row: InfoRow,
  { actor, agent }: Author,
  changed?: string[],
): void {
  const event: DocumentEvent = {
    type,
    documentId: row.id,
    documentType: row.type as DocumentType,
    version: row.version,
  };
  if (changed) event.changed = changed;
  // The parent is all that is left to go by, for one that is new or gone.
  const place = type === "document.created" || type === "document.purged" ? row.parentId : row.id;
  transaction.emit(event, { actor, agent, scope: row.scope, place });
}

/** Deletes the documents' text and history. */
export function deleteBodies(transaction: Transaction, ids: readonly string[]): void {
  const keys = ids.map((id) => [id]);
  for (const table of ["chunks", "versions", "checkpoints"] as const) transaction.delete(table, keys);
}

/** The same for an id that never existed and for another user's. */
export function documentNotFound(id: string): AgentDocsError {
  return new AgentDocsError(
    "not_found",
    `There is no document ${JSON.stringify(id)}. List or search for the right id.`,
    { id },
  );
}

export function requireLive<Found extends { deleted: number }>(row: Found | undefined, id: string): Found {
  if (!row) throw documentNotFound(id);
  if (row.deleted)
    throw new AgentDocsError(
      "not_found",
      `The document ${JSON.stringify(id)} is deleted. Restore it first.`,
      { id, deleted: true },
    );
  return row;
}

type Placed = Pick<InfoRow, "id" | "type" | "scope" | "parentId">;

/**
 * The rows that the handle may see: no memory of another scope, and no document outside its subtree.
 * The top of that subtree has no parent here. Every look-up by id goes through this.
 */
export async function findVisible<Found extends Placed>(
  snapshot: Snapshot,
  rows: readonly Found[],
): Promise<Found[]> {
  const { under } = snapshot.access;
  const inScope = rows.filter((row) => seesScope(snapshot, row.scope));
  if (under === null) return inScope;
  const subtree = await snapshot.subtree();
  return inScope
    .filter((row) => row.type === "memory" || subtree?.has(row.id))
    .map((row) => (row.id === under ? { ...row, parentId: "" } : row));
}

/** A read, which in the same round trip gets ready what `findVisible` needs. */
async function readWithSubtree<const Queries extends readonly Query[]>(
  snapshot: Snapshot,
  queries: Queries,
): Promise<Results<Queries>> {
  return (await Promise.all([snapshot.read(queries), snapshot.subtree()]))[0];
}

/** The rows that exist and may be seen, deleted or not, in the order of `ids`. */
export async function infoRows(snapshot: Snapshot, ids: readonly string[]): Promise<InfoRow[]> {
  if (ids.length === 0) return [];
  const keys = [...new Set(ids)].map((id) => [id]);
  const [rows] = await readWithSubtree(snapshot, [{ table: "documents", keys, columns: infoColumns }]);
  const byId = new Map((await findVisible(snapshot, rows)).map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** A document, deleted or not. */
export async function anyDocument(snapshot: Snapshot, id: string): Promise<InfoRow> {
  const [row] = await infoRows(snapshot, [id]);
  if (!row) throw documentNotFound(id);
  return row;
}

/** A transaction rests on the document's being live, and not on what it says. */
export async function liveDocument(snapshot: Snapshot, id: string): Promise<InfoRow> {
  const row = requireLive((await infoRows(snapshot, [id]))[0], id);
  snapshot.restsOnRow("documents", [id], { deleted: 0, createdSeq: row.createdSeq });
  return row;
}

/** One read, which brings the first chunk too: for a memory or a short document, that is all of it. */
async function loadDocument(snapshot: Snapshot, id: string): Promise<LoadedDocument> {
  const [rows, chunks] = await readWithSubtree(snapshot, [
    { table: "documents", keys: [[id]] },
    { table: "chunks", prefix: [id], limit: 1 },
  ]);
  const row = requireLive((await findVisible(snapshot, rows))[0], id);
  snapshot.restsOnRow("documents", [id], { seq: row.seq });
  const byPosition = new Map(chunks.map(({ position, text, blocks }) => [position, { text, blocks }]));
  return { row, loaded: { layout: parseLayout(row.layout), chunks: byPosition } };
}

function open(snapshot: Snapshot, { row, loaded }: LoadedDocument): OpenDocument {
  if (snapshot instanceof Transaction) cacheAfterCommit(snapshot, 0, () => ({ row, loaded }));
  return { row, body: new StoredBody(snapshot, row, loaded) };
}

/** A live document, with its blocks to be read as they are needed. A transaction rests on its being unchanged. */
export async function openDocument(snapshot: Snapshot, id: string): Promise<OpenDocument> {
  if (snapshot instanceof Transaction) {
    const cached = takeCachedDocument(snapshot, id);
    if (cached && (await findVisible(snapshot, [cached.row])).length > 0 && id !== snapshot.access.under) {
      const { seq, parentId } = cached.row;
      snapshot.assumes({
        range: { table: "documents", prefix: [id], where: { seq, parentId } },
        exists: true,
      });
      return open(snapshot, cached);
    }
  }
  return open(snapshot, await loadDocument(snapshot, id));
}

/** Each document's chunks in order, from a lookup that gave them in any. */
export function groupChunks<Chunk extends { documentId: string; position: string }>(
  chunks: readonly Chunk[],
): Map<string, Chunk[]> {
  return groupBy(
    chunks.toSorted((a, b) => (a.position < b.position ? -1 : 1)),
    (chunk) => chunk.documentId,
  );
}

/** One read of a live document's row and whole text. */
export async function readDocument(
  snapshot: Snapshot,
  id: string,
): Promise<{ row: InfoRow; content: string }> {
  const [rows, chunks] = await readWithSubtree(snapshot, [
    { table: "documents", keys: [[id]], columns: infoColumns },
    { table: "chunks", prefix: [id], columns: ["text"] },
  ]);
  const row = requireLive((await findVisible(snapshot, rows))[0], id);
  snapshot.restsOnRow("documents", [id], { seq: row.seq });
  return { row, content: chunks.map((chunk) => chunk.text).join("") };
}

export async function getDocument(snapshot: Snapshot, id: string): Promise<DocumentWithContent> {
  const { row, content } = await readDocument(snapshot, id);
  return { ...toInfo(row), content };
}

export function checkVersion(row: InfoRow, baseVersion: number | undefined): void {
  if (baseVersion === undefined || baseVersion === row.version) return;
  throw new AgentDocsError(
    "conflict",
    `The document is at version ${row.version}, not ${baseVersion}. Read it again, and redo the change on what it says now.`,
    { version: row.version },
  );
}
