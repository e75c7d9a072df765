import type { DocumentInfo, DocumentWithContent } from "../api/documents.ts";
import { AgentDocsError } from "../api/errors.ts";
import type { DocumentEvent } from "../api/events.ts";
import { type DocumentType, identifier, parseInput } from "../api/values.ts";
import { toIso } from "../kernel/time.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { type Row, tables } from "../storage/tables.ts";
import type { Opening } from "./body/last-edited.ts";
import { parseLayout } from "./body/layout.ts";
import { StoredBody } from "./body/stored-body.ts";

export type DocumentRow = Row<"documents">;
/** A row without its layout, which grows with the body. */
export type InfoRow = Omit<DocumentRow, "layout">;

export const infoColumns = Object.keys(tables.documents.columns).filter(
  (name) => name !== "layout",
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
    key: row.key,
    category: row.category,
    pinned: row.pinned === 1,
    expiresAt: toIso(row.expiresAt),
  };
}

export function eventOf(type: DocumentEvent["type"], row: InfoRow): DocumentEvent {
  return { type, documentId: row.id, documentType: row.type as DocumentType, version: row.version };
}

/** The same for an id that never existed and for another user's. */
export function documentNotFound(id: string): AgentDocsError {
  return new AgentDocsError(
    "not_found",
    `There is no document ${JSON.stringify(id)}. List or search for the right id.`,
    { id },
  );
}

function requireLive<Found extends { deleted: number }>(row: Found | undefined, id: string): Found {
  if (!row) throw documentNotFound(id);
  if (row.deleted)
    throw new AgentDocsError(
      "not_found",
      `The document ${JSON.stringify(id)} is deleted. Restore it first.`,
      { id },
    );
  return row;
}

/** The rows that exist, deleted or not, in the order of `ids`. */
export async function infoRows(snapshot: Snapshot, ids: readonly string[]): Promise<InfoRow[]> {
  if (ids.length === 0) return [];
  const keys = [...new Set(ids)].map((id) => [id]);
  const rows = await snapshot.rows({ table: "documents", keys, columns: infoColumns });
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

export async function liveDocument(snapshot: Snapshot, id: string): Promise<InfoRow> {
  return requireLive((await infoRows(snapshot, [id]))[0], id);
}

/** One read, which brings the first chunk too: for a memory or a short document, that is all of it. */
async function readOpening(snapshot: Snapshot, id: string): Promise<Opening> {
  const [[found], chunks] = await snapshot.read([
    { table: "documents", keys: [[id]] },
    { table: "chunks", prefix: [id], limit: 1 },
  ]);
  const row = requireLive(found, id);
  const byPosition = new Map(chunks.map(({ position, text, blocks }) => [position, { text, blocks }]));
  return { row, loaded: { layout: parseLayout(row.layout), chunks: byPosition } };
}

export async function openDocument(snapshot: Snapshot, id: string): Promise<OpenDocument> {
  const { row, loaded } = await snapshot.opening(id, readOpening);
  return { row, body: new StoredBody(snapshot, id, loaded) };
}

/** One read of a live document's row and whole text. */
export async function readDocument(
  snapshot: Snapshot,
  id: string,
): Promise<{ row: InfoRow; content: string }> {
  const [[found], chunks] = await snapshot.read([
    { table: "documents", keys: [[id]], columns: infoColumns },
    { table: "chunks", prefix: [id], columns: ["text"] },
  ]);
  return { row: requireLive(found, id), content: chunks.map((chunk) => chunk.text).join("") };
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
