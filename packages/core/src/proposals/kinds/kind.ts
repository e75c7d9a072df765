import type * as z from "zod/v4";
import type { Change } from "../../api/edits.ts";
import { AgentDocsError } from "../../api/errors.ts";
import type { Queue } from "../../common/queue.ts";
import type { Author } from "../../documents/history/log.ts";
import type { InfoRow, OpenDocument } from "../../documents/rows.ts";
import type { EditOptions, StoredChange } from "../../edit/index.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot, Transaction } from "../../kernel/transaction.ts";

/** What a proposal would do to one document. It names others only by id, so a purge leaves none of their text here. */
export interface Part<Action> {
  documentId: string;
  action: Action;
}

/** A part as it comes from a request, with the document or memory that it is about, stored or not. */
export interface CompiledPart<Action> extends Part<Action> {
  subject: Pick<InfoRow, "type" | "scope" | "version">;
}

/** A change as a person is to see it. */
export interface ShownChange extends Change {
  field?: string;
  /** What a person may put in place of `after`: any text, text that is not blank, or nothing. */
  amendable: "any" | "filled" | "no";
}

/** The changes to check or apply, by id, each with the person's own text if they amended it. */
export type Choice = ReadonlyMap<string, string | undefined>;

/** A stored change that has been applied, with the refs that it made. */
export type AppliedStoredChange = StoredChange & { refs: string[] };

/** What has been applied to a document around a proposal, by the other calls of its step. */
export interface AppliedSiblings {
  earlier: AppliedStoredChange[];
  later: AppliedStoredChange[];
}

/** What bears on how a request is read. */
export type RequestOptions = Pick<EditOptions, "agent" | "earlier" | "unreviewed"> &
  Pick<Author, "sessionId">;

export interface Context {
  handle: Handle;
  snapshot: Snapshot;
  /** Opens a document once, however many parts ask. */
  open(id: string): Promise<OpenDocument>;
  /** The checks of one document take turns here, so that none loads what another is loading. */
  loads: Queue;
}

/** What a check needs to know of the proposal that a part belongs to. */
export interface PartHistory {
  createdAt: number;
  /** The part's changes that an earlier decision applied. */
  applied: AppliedStoredChange[];
  readSiblings(): Promise<AppliedSiblings>;
}

export interface Checked<Ground> {
  /** What `apply` works from, so that nothing can be applied unchecked. */
  ground: Ground;
  /** The chosen changes that cannot be applied any more, with the reason. */
  stale?: ReadonlyMap<string, string>;
}

export interface AppliedPart {
  version: number;
  /** By change id. */
  refs?: Record<string, string[]>;
  /** Set when it is not the part's, as when a memory turns out to be there already. */
  documentId?: string;
}

/** All that there is to know about one kind of proposal. */
export interface Kind<Request, Action, Ground> {
  /** The stored form, by which an import is checked. */
  schema: z.ZodType<Action>;
  /** Its changes are decided all at once. */
  whole: boolean;
  /** Works out what the request would do now. Throws for what could never be accepted. */
  compile(
    context: Context,
    id: string | null,
    request: Request,
    origin: RequestOptions,
  ): Promise<CompiledPart<Action>>;
  /** The places in the tree that a handle must see to see the part. "" is the root. */
  places(part: Part<Action>): string[];
  /** The documents whose titles or text `present` shows. */
  lookUp?(context: Context, part: Part<Action>): Promise<InfoRow[]>;
  /** Everything that `apply` would store. The ids must not depend on `rows`. */
  present(part: Part<Action>, rows: readonly InfoRow[]): ShownChange[];
  /** Holds the part against the workspace as it is now. If it refuses, all of the part is stale. */
  check(context: Context, part: Part<Action>, choice: Choice, past: PartHistory): Promise<Checked<Ground>>;
  /** Writes through the function that a direct call uses. */
  apply(handle: Handle, transaction: Transaction, ground: Ground, author: Author): Promise<AppliedPart>;
}

export const firstChangeId = "c1";

/** A change to something other than a body, at `index` among its part's changes. */
export function showField(
  index: number,
  field: string,
  before: string,
  after: string,
  amendable: ShownChange["amendable"] = "no",
): ShownChange {
  const kind = field !== "document" || (before && after) ? "update" : before ? "delete" : "insertAfter";
  return { id: `c${index + 1}`, kind, nodeId: null, field, before, after, amendable };
}

/** Throws the `conflict` by which a check says that all of a part is stale. */
export function overtaken(reason: string): never {
  throw new AgentDocsError("conflict", reason);
}
