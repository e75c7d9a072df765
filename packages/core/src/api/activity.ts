import * as z from "zod/v4";
import { identifier, moment, type Page, paging } from "./values.ts";

export const activityActions = [
  "created",
  "changed",
  "moved",
  "deleted",
  "restored",
  "purged",
  "shared",
  "unshared",
  "proposed",
  "decided",
  "imported",
] as const;

export type ActivityAction = (typeof activityActions)[number];

export const activityInput = z.strictObject({
  actor: identifier.optional(),
  documentId: identifier.optional(),
  since: moment.optional(),
  ...paging,
});

export type ActivityInput = z.input<typeof activityInput>;

/** One thing that somebody did. It holds no text of any document. */
export interface ActivityEntry {
  at: string;
  actor: string;
  byAgent: boolean;
  action: ActivityAction;
  /** Null for an import. */
  documentId: string | null;
  /** For what happened to a document or a memory: which it is, and its version then. */
  documentType?: "document" | "memory";
  version?: number;
  /** For `changed`: the fields, as in history. */
  changed?: string[];
  /** For `proposed` and `decided`: the proposal, and its status then. */
  proposalId?: string;
  status?: string;
}

export interface Activity {
  /** Newest first. */
  list(input?: ActivityInput): Promise<Page<ActivityEntry>>;
}
