import type { ActivityAction } from "../api/activity.ts";
import type { CommitEvent, StoredEvent } from "../api/events.ts";
import { thisCommit } from "../storage/table.ts";
import type { Row } from "../storage/tables.ts";
import { noScope } from "./access.ts";
import type { Mark } from "./marks.ts";
import { toIso } from "./time.ts";

export type ActivityRow = Row<"activity">;

/** Who made an event, and who may hear of it. */
export interface EventSource {
  /** The handle's actor by default. */
  actor?: string;
  agent?: boolean;
  /** Only handles with this scope hear of it. */
  scope?: string;
  /**
   * A handle that is limited to a subtree hears of it if this document is inside. It is the event's own document
   * by default; for one that is new, its parent, or "" at the root; and null for what is outside the tree.
   */
  place?: string | null;
  /** What the activity record calls it, where the event's type does not say. */
  action?: ActivityAction;
}

export interface LoggedEvent {
  event: CommitEvent;
  row: ActivityRow;
}

const actions: Partial<Record<CommitEvent["type"], ActivityAction>> = {
  "document.created": "created",
  "document.updated": "changed",
  "document.moved": "moved",
  "document.deleted": "deleted",
  "document.restored": "restored",
  "document.purged": "purged",
  "proposal.created": "proposed",
  "proposal.updated": "decided",
  "proposal.decided": "decided",
  "shares.changed": "shared",
};

function chooseMark(event: CommitEvent, place: string | null): Mark | null {
  if (["reset", "document.purged", "conversation.deleted"].includes(event.type)) return "erasure";
  if (!place || !("documentType" in event) || event.type === "document.updated") return null;
  return event.type === "document.created" ? "creation" : "move";
}

export function toLoggedEvent(
  event: CommitEvent,
  source: EventSource,
  commit: { actor: string; at: number; ordinal: number },
): LoggedEvent {
  const { scope = noScope, action = actions[event.type] ?? null } = source;
  const documentId = ("documentId" in event && event.documentId) || null;
  const isOutsideTree = scope !== noScope || ("documentType" in event && event.documentType === "memory");
  const place = isOutsideTree ? null : source.place === undefined ? documentId : source.place;
  const row: ActivityRow = {
    seq: thisCommit,
    ordinal: commit.ordinal,
    at: commit.at,
    actor: source.actor ?? commit.actor,
    byAgent: Number(source.agent === true),
    scope,
    documentId,
    inTree: Number(place !== null),
    parentId: place === documentId ? null : place || null,
    action,
    listedAt: action === null ? null : commit.at,
    mark: chooseMark(event, place),
    event: JSON.stringify(event),
  };
  return { event, row };
}

export function parseLoggedEvent(row: ActivityRow): LoggedEvent {
  return { event: JSON.parse(row.event) as CommitEvent, row };
}

/** The event as a subscriber gets it. */
export function toStoredEvent({ event, row }: LoggedEvent, seq: number): StoredEvent {
  return { ...event, seq, at: toIso(row.at), actor: row.actor, byAgent: row.byAgent === 1 };
}

/** Whether a handle that sees only `subtree`, if there is one, may hear of the event. */
export function mayHear(
  { inTree, documentId, parentId }: ActivityRow,
  subtree: ReadonlySet<string> | undefined,
): boolean {
  return !subtree || !inTree || subtree.has(documentId ?? "") || subtree.has(parentId ?? "");
}
