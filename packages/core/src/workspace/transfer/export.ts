import type { ProposalStatus } from "../../api/proposals.ts";
import { type ChunkRow, decodeChunk } from "../../documents/body/chunk.ts";
import { nodeIdsOf, parseLayout } from "../../documents/body/layout.ts";
import { toVersionInfo, type Undo, type VersionRow } from "../../documents/history/log.ts";
import { lastChangedFirst } from "../../documents/list.ts";
import { byPosition } from "../../documents/places.ts";
import { type DocumentRow, toInfo } from "../../documents/rows.ts";
import { groupBy } from "../../group-by.ts";
import { toIso } from "../../kernel/time.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { actionOf, outcomeOf, type ProposalRow } from "../../proposals/record.ts";
import { toShare } from "../shares.ts";
import {
  type ExportedDocument,
  type ExportedProposal,
  exportFormat,
  type WorkspaceExport,
} from "./format.ts";

function exportDocument(
  row: DocumentRow,
  places: Pick<ExportedDocument, "order" | "arrival">,
  chunks: ChunkRow[],
  versions: VersionRow[],
): ExportedDocument {
  const { version: _, key = null, category = null, pinned = false, expiresAt = null, ...info } = toInfo(row);
  return {
    ...info,
    ...places,
    summary: row.summary,
    key,
    category,
    pinned,
    expiresAt,
    content: chunks.map((chunk) => chunk.text).join(""),
    nodeIds: chunks.flatMap((chunk) => nodeIdsOf(decodeChunk(chunk))),
    nextId: parseLayout(row.layout).nextId,
    history: versions.map((entry) => {
      const { at, actor, byAgent, sessionId, proposalId } = toVersionInfo(entry);
      return { at, actor, byAgent, sessionId, proposalId, undo: JSON.parse(entry.undo) as Undo };
    }),
  };
}

function exportProposal(row: ProposalRow): ExportedProposal {
  const { id, documentId, actor, sessionId, toolCallId, callKey, step, decidedBy } = row;
  return {
    id,
    documentId,
    status: row.status as ProposalStatus,
    createdAt: toIso(row.createdAt),
    actor,
    byAgent: row.byAgent === 1,
    sessionId,
    toolCallId,
    callKey,
    step,
    decidedAt: toIso(row.decidedAt),
    decidedBy,
    action: actionOf(row),
    outcome: row.outcome === null ? null : { ...outcomeOf(row) },
  };
}

export async function exportWorkspace(snapshot: Snapshot): Promise<WorkspaceExport> {
  const [documents, chunks, versions, proposals, shares] = await snapshot.read([
    { table: "documents", prefix: [] },
    { table: "chunks", prefix: [] },
    { table: "versions", prefix: [] },
    { table: "proposals", index: "recent", prefix: [] },
    { table: "shares", prefix: [] },
  ]);
  const chunksOf = groupBy(chunks, (chunk) => chunk.documentId);
  const versionsOf = groupBy(versions, (version) => version.documentId);
  const families = groupBy(
    documents.filter((row) => row.position !== null).sort(byPosition),
    (row) => row.parentId,
  );
  const orders = new Map(
    [...families.values()].flatMap((siblings) => siblings.map((row, index) => [row.id, index] as const)),
  );
  const arrivals = new Map(
    documents.toSorted((a, b) => a.createdSeq - b.createdSeq).map((row, index) => [row.id, index]),
  );
  const placesOf = ({ id }: DocumentRow): { order: number; arrival: number } => ({
    order: orders.get(id) ?? 0,
    arrival: arrivals.get(id) ?? 0,
  });
  return {
    format: exportFormat,
    documents: documents
      .toSorted((a, b) => lastChangedFirst(b, a))
      .map((row) =>
        exportDocument(row, placesOf(row), chunksOf.get(row.id) ?? [], versionsOf.get(row.id) ?? []),
      ),
    proposals: proposals.map(exportProposal),
    shares: shares.map(toShare),
  };
}
