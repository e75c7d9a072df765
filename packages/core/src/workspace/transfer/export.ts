import { AgentDocsError } from "../../api/errors.ts";
import {
  type ExportedDocument,
  type ExportedVersion,
  type ExportRecord,
  exportFormat,
  type SectionName,
} from "../../api/transfer.ts";
import { splitIntoBatches } from "../../common/batches.ts";
import { groupBy } from "../../common/group-by.ts";
import { pace } from "../../common/pace.ts";
import { type ChunkRow, decodeChunk } from "../../documents/body/chunk.ts";
import { listNodeIds, parseLayout } from "../../documents/body/layout.ts";
import { toVersionInfo, type Undo, type VersionRow } from "../../documents/history/log.ts";
import { type DocumentRow, groupChunks, toInfo } from "../../documents/rows.ts";
import { isUnlimited, visibleScopes } from "../../kernel/access.ts";
import type { Handle } from "../../kernel/handle.ts";
import { toIso } from "../../kernel/time.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { type ExportEntry, readCatalog } from "./catalog.ts";
import { sections } from "./sections.ts";

const bytesPerRead = 4 * 1024 * 1024;
/** What a document counts as at least, which keeps a read to 512 of them. */
const leastBytes = 8 * 1024;

function exportVersion(row: VersionRow): ExportedVersion {
  const { version: _, ...info } = toVersionInfo(row);
  return { ...info, undo: JSON.parse(row.undo) as Undo };
}

function exportDocument(
  entry: ExportEntry,
  row: DocumentRow,
  chunks: ChunkRow[],
  versions: VersionRow[],
): ExportedDocument {
  const { id, type, title, tags, metadata, sessionId, createdAt, updatedAt, version } = toInfo(row);
  const source = { sessionId: row.sourceSession, messageId: row.sourceMessage, quote: row.sourceQuote };
  return {
    ...{ id, type, title, tags, metadata, sessionId, createdAt, updatedAt, version },
    ...(row.scope && { scope: row.scope }),
    ...(Object.values(source).some((value) => value !== null) && { source }),
    parentId: entry.parentId || null,
    order: entry.order,
    arrival: entry.arrival,
    deletedAt: toIso(entry.deletedAt),
    summary: row.summary,
    key: row.key,
    category: row.category,
    pinned: row.pinned === 1,
    expiresAt: toIso(row.expiresAt),
    content: chunks.map((chunk) => chunk.text).join(""),
    nodeIds: chunks.flatMap((chunk) => listNodeIds(decodeChunk(chunk))),
    nextId: parseLayout(row.layout).nextId,
    history: versions.sort((a, b) => a.version - b.version).map(exportVersion),
  };
}

/** The history before the last checkpoint, newest first, a stretch at a time. It ends where it was pruned. */
async function* readOlderHistory(
  snapshot: Snapshot,
  { id, checkpoints }: ExportEntry,
): AsyncGenerator<ExportRecord> {
  for (const [index, newer] of checkpoints.entries()) {
    const [rows] = await snapshot.read([
      { table: "versions", prefix: [id], from: checkpoints[index + 1] ?? 1, to: newer - 1 },
    ]);
    if (rows.length === 0) return;
    yield { type: "history", value: rows.map(exportVersion) };
  }
}

/** Each document comes with its latest history from one read. One that was purged meanwhile leaves `types`. */
async function* readDocuments(
  snapshot: Snapshot,
  catalog: readonly ExportEntry[],
  types: Map<string, string>,
): AsyncGenerator<ExportRecord> {
  const weigh = ({ size, deltaCost }: ExportEntry): number => Math.max(size + deltaCost, leastBytes);
  for (const batch of splitIntoBatches(catalog, bytesPerRead, weigh)) {
    const keys = batch.map(({ id }) => [id]);
    const short = batch.filter(({ checkpoints }) => checkpoints.length === 0).map(({ id }) => [id]);
    const long = batch.flatMap(({ id, checkpoints: [from] }) =>
      from ? [{ table: "versions", prefix: [id], from } as const] : [],
    );
    const [[rows, chunks], versions] = await Promise.all([
      snapshot.read([
        { table: "documents", keys },
        { table: "chunks", keys },
      ]),
      snapshot.read(short.length > 0 ? [{ table: "versions", keys: short } as const, ...long] : long),
    ]);
    const rowsById = new Map(rows.map((row) => [row.id, row]));
    const chunksById = groupChunks(chunks);
    const versionsById = groupBy(versions.flat(), (version) => version.documentId);
    for (const entry of batch) {
      await pace();
      const row = rowsById.get(entry.id);
      if (row?.createdSeq !== entry.createdSeq) types.delete(entry.id);
      else {
        const value = exportDocument(
          entry,
          row,
          chunksById.get(row.id) ?? [],
          versionsById.get(row.id) ?? [],
        );
        yield { type: "documents", value };
        yield* readOlderHistory(snapshot, entry);
      }
    }
  }
  if (catalog.some(({ id, parentId }) => parentId && types.has(id) && !types.has(parentId)))
    throw new AgentDocsError("conflict", "A folder was purged while it was being exported. Export again.");
}

async function* readContent(handle: Handle, snapshot: Snapshot): AsyncGenerator<ExportRecord> {
  const catalog = await readCatalog(snapshot);
  const types = new Map(catalog.map(({ id, type }) => [id, type]));
  yield* readDocuments(snapshot, catalog, types);
  const scopes = isUnlimited(handle) ? "all" : visibleScopes(handle);
  for (const [type, section] of Object.entries(sections)) {
    for await (const items of section.read(handle, snapshot, scopes, types)) {
      for (const value of items) yield { type: type as SectionName, value: value as Record<string, unknown> };
      await pace();
    }
  }
}

/** It never makes a writer wait, so what is written meanwhile may or may not be in it. It can always be imported. */
export async function* exportRecords(handle: Handle, snapshot: Snapshot): AsyncGenerator<ExportRecord> {
  yield { type: "start", format: exportFormat };
  let records = 0;
  for await (const record of readContent(handle, snapshot)) {
    records++;
    yield record;
  }
  yield { type: "end", records };
}
