import type { VersionInfo } from "../../api/history.ts";
import type { Origin } from "../../api/values.ts";
import type { Handle } from "../../kernel/handle.ts";
import { toIso } from "../../kernel/time.ts";
import type { Row } from "../../storage/tables.ts";
import type { Fields } from "../fields.ts";
import type { Delta } from "./delta.ts";

/** Who made a version. A proposal's versions are its proposer's. */
export interface Author extends Origin {
  actor?: string;
  proposalId?: string;
  /** Who accepted the proposal, and who put words of their own in it. */
  acceptedBy?: string;
  amendedBy?: string;
  /** When, in milliseconds; now by default. */
  at?: number;
}

/** What turns a version into the one before it: the old values of the fields that changed, and a delta. */
export interface Undo extends Partial<Fields> {
  content?: Delta;
}

/** A whole version. */
export interface State extends Fields {
  content: string;
}

export type VersionRow = Row<"versions">;

const costOfReadingRow = 256;
const leastCostBetweenCheckpoints = 64 * 1024;

export function versionRow(
  handle: Handle,
  document: { id: string; version: number; updatedAt: number },
  undo: Undo,
  author: Author,
): VersionRow {
  return {
    documentId: document.id,
    version: document.version,
    at: document.updatedAt,
    actor: author.actor ?? handle.actor,
    byAgent: Number(author.agent === true),
    sessionId: author.sessionId ?? null,
    proposalId: author.proposalId ?? null,
    acceptedBy: author.acceptedBy ?? null,
    amendedBy: author.amendedBy ?? null,
    changed: Object.keys(undo).join(),
    undo: JSON.stringify(undo),
  };
}

export function toVersionInfo(row: Omit<VersionRow, "undo" | "documentId">): VersionInfo {
  const { version, actor, sessionId, proposalId, acceptedBy, amendedBy } = row;
  const changed = row.changed ? row.changed.split(",") : [];
  return {
    version,
    at: toIso(row.at),
    actor,
    byAgent: row.byAgent === 1,
    sessionId,
    proposalId,
    acceptedBy,
    amendedBy,
    changed,
  };
}

export function estimateReplayCost(row: VersionRow): number {
  return row.undo.length + costOfReadingRow;
}

/**
 * A checkpoint is due once the deltas since the last cost twice the body. So checkpoints take at most half the room
 * that deltas do, and getting any version costs a small multiple of reading the document.
 */
export function checkpointIsDue(deltaCost: number, size: number): boolean {
  return deltaCost > Math.max(2 * size, leastCostBetweenCheckpoints);
}
