import * as z from "zod/v4";
import type { DocumentInfo } from "./documents.ts";
import type { Span } from "./edits.ts";
import type { Page, WriteOptions } from "./values.ts";
import { paging } from "./values.ts";

export const historyInput = z.strictObject(paging);

export type HistoryInput = z.input<typeof historyInput>;
export interface VersionInfo {
  version: number;
  at: string;
  actor: string;
  byAgent: boolean;
  sessionId: string | null;
  proposalId: string | null;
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
}
