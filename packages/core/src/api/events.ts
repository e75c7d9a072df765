import type { ConversationEvent } from "./conversations.ts";
import type { Preview, ProposalEvent } from "./proposals.ts";
import type { DocumentType } from "./values.ts";

export interface DocumentEvent {
  type: `document.${"created" | "updated" | "moved" | "deleted" | "restored" | "purged"}`;
  documentId: string;
  documentType: DocumentType;
  version: number;
  /** On `document.updated`: the fields that changed, as in history. */
  changed?: string[];
}

export type CommitEvent =
  | DocumentEvent
  | ProposalEvent
  | (ConversationEvent & { documentId?: undefined })
  | { type: "shares.changed"; documentId: string }
  /** Anything may have changed: after an import or an erasure, or when events were missed. */
  | { type: "reset" };

/** When it happened, and who did it. */
interface EventStamp {
  at: string;
  actor: string;
  byAgent: boolean;
}

/** The events of one commit share a `seq`. A `reset` for missed events has nothing else. */
export type StoredEvent =
  (CommitEvent & EventStamp & { seq: number }) | ({ type: "reset"; seq: number } & Partial<EventStamp>);

/** Events hold ids, never text. A preview does: it is never stored, and reaches only the same instance and its HTTP clients. */
export type WorkspaceEvent = StoredEvent | (Preview & { type: "preview" });

export interface SubscribeOptions {
  /** Replays the events after this sequence number first, or sends `reset` if they are gone or more than 1,000. */
  after?: number;
  /** Called once, with the sequence number after which no event will be missed. */
  onReady?: (seq: number) => void;
}
