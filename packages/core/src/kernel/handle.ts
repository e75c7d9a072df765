import type { WorkspaceEvent } from "../api/events.ts";
import type { Limits } from "../api/limits.ts";
import type { AgentDocsOptions } from "../api/options.ts";
import type { Caller, Snapshot, Transaction } from "./transaction.ts";

export interface QueueChoice {
  /** Writes on a named queue wait only for each other, and not for the user's content. */
  queue?: string;
}

/** What each feature works with: one user, what this caller may do, and the settings of the instance. */
export interface Handle extends Caller {
  readonly limits: Limits;
  readonly options: AgentDocsOptions;
  /** Aborts when the instance starts to close. Work in the background stops then. */
  readonly closing: AbortSignal;
  /** Rises while any user of the instance is being served, so that work in the background can make way. */
  countCalls(): number;
  /** Runs `work`, again if it is stale. Never nest it in `write`. */
  read<Result>(work: (snapshot: Snapshot) => Promise<Result>): Promise<Result>;
  /** Runs `work` after the user's earlier writes and commits what it gathered, again if it is stale. */
  write<Result>(work: (transaction: Transaction) => Promise<Result>, options?: QueueChoice): Promise<Result>;
  /** Like `write`, on the rows that belong to no user: the owners of share links. */
  writeDirectory<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  /** Tells the instance's subscribers of something that is not stored. For a memory, give its scope. */
  broadcast(event: WorkspaceEvent & { documentId: string }, scope?: string): void;
}
