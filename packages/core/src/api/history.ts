import * as z from "zod/v4";
import type { DocumentInfo } from "./documents.ts";
import type { Span } from "./edits.ts";
import type { Page, WriteOptions } from "./values.ts";
import { identifier, moment, paging } from "./values.ts";

export const historyInput = z.strictObject(paging);

export const pruneInput = z.strictObject({
  before: moment,
  /** Every document and memory by default. */
  documentId: identifier.optional(),
});

export type PruneInput = z.input<typeof pruneInput>;
export type HistoryInput = z.input<typeof historyInput>;

export interface VersionInfo {
  version: number;
  at: string;
  /** For a version from a proposal, the proposer. */
  actor: string;
  byAgent: boolean;
  sessionId: string | null;
  proposalId: string | null;
  /** For a version from a proposal: who accepted it, and who put words of their own in it. */
  acceptedBy: string | null;
  amendedBy: string | null;
  /** The fields that this version changed, such as `content` and `title`. Empty for the first. */
  changed: string[];
}

export interface Version extends VersionInfo {
  title: string;
  content: string;
  tags: string[];
  metadata: Record<string, unknown>;
}

export interface VersionDiff {
  changes: { before: string; after: string; spans: Span[] }[];
  /** Unified text. */
  diff: string;
}

export interface History {
  /** Newest first. */
  list(id: string, input?: HistoryInput): Promise<Page<VersionInfo>>;
  get(id: string, version: number): Promise<Version>;
  diff(id: string, from: number, to: number): Promise<VersionDiff>;
  /** Makes a new version that equals the old one. */
  revert(id: string, version: number, options?: WriteOptions): Promise<DocumentInfo>;
  /** Drops, for good, the versions that had been replaced by the time `before`. Gives their number. */
  prune(input: PruneInput): Promise<{ versions: number }>;
}
