import type { Access } from "../api/access.ts";
import type { Limits } from "../api/limits.ts";
import type { AgentDocsOptions } from "../api/options.ts";
import type { Snapshot, Transaction } from "./transaction.ts";

export interface QueueChoice {
  /** Writes on a named queue wait only for each other, and not for the user's content. */
  queue?: string;
}

/** What each part of a workspace works with: one user, and the settings of the `createAgentDocs` call. */
export interface Handle {
  readonly userId: string;
  readonly actor: string;
  readonly access: Access;
  readonly limits: Limits;
  /** One object for each `createAgentDocs` call, so it can key a cache. */
  readonly options: AgentDocsOptions;
  /** Runs `work` on one state of the user's data, again if that moves meanwhile. Never nest it in `write`. */
  read<Result>(work: (snapshot: Snapshot) => Promise<Result>): Promise<Result>;
  /** Runs `work` after the user's earlier writes and commits what it gathered, again if it loses a race. */
  write<Result>(work: (transaction: Transaction) => Promise<Result>, options?: QueueChoice): Promise<Result>;
  /** Like `write`, on the rows that belong to no user: the owners of share links. */
  writeDirectory<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
}
