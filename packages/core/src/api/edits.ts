import * as z from "zod/v4";
import { defaultLimits } from "./limits.ts";
import { listOf, text } from "./values.ts";

/** `12kqd`, `#12kqd`, a bare id (`12`), `@start` or `@end`. */
export type NodeRef = string | number;

/** With `section`, `ref` is a heading, and the edit takes in all under it. */
export type Edit = {
  /** The reason for the edit, for the person who reviews it. */
  why?: string;
} & (
  | { op: "update" | "replace"; ref: NodeRef; content: string; section?: boolean }
  | { op: "insertBefore" | "insertAfter"; ref: NodeRef; content: string }
  | { op: "delete"; ref: NodeRef; section?: boolean }
  | { op: "move"; ref: NodeRef; before?: NodeRef; after?: NodeRef; section?: boolean }
  | { op: "replaceText"; find: string; content: string; all?: boolean; ref?: NodeRef }
);

export interface DocumentNode {
  id: number;
  /** Such as `12kqd`, with no `#`. */
  ref: string;
  type: string;
  markdown: string;
  children?: DocumentNode[];
}

/** Where an insertion goes. With no `nodeId` it is the start of the body, or the end of the document. */
export interface Target {
  kind: "insertBefore" | "insertAfter";
  nodeId: number | null;
}

/** What a change does to its neighbours. */
export interface Seam {
  /**
   * Two lists become one; a comment keeps two blocks apart; an open block is closed; a table's columns change; or a
   * list's new first item takes the number with which the list started.
   */
  kind: "joined" | "separated" | "closed" | "columns" | "renumbered";
  /** The line on each side of the seam. */
  above: string;
  below: string;
  /** The Markdown put between them, if any; or the new number of the item `below`. */
  added: string;
}

/** One independent part of an edit, as plain JSON. */
export interface Change {
  /** `c1`, `c2`, … in document order. */
  id: string;
  kind: "update" | "replace" | "insertBefore" | "insertAfter" | "delete" | "move";
  /** The node overwritten or moved, or an insertion's anchor. Null at an edge of the document. */
  nodeId: number | null;
  /** Empty for an insertion. */
  before: string;
  /** Empty for a deletion. */
  after: string;
  /** The reasons of the edits that it comes from. */
  why?: string;
  /** How many matches a `replaceText` replaced here. */
  replaced?: number;
  /** The item goes within its anchor, or within the item above it. */
  nested?: true;
  /** Where a move puts the node. */
  target?: Target;
  /** The last block overwritten, if `before` runs over several. */
  lastId?: number;
  /** On a proposal's update of one node. Nodes with this id or a higher one are newer, and may be parts of it. */
  nextId?: number;
  /** For people to review. Applying a change works them out anew. */
  seams?: Seam[];
}

export interface AppliedChange extends Change {
  /** The refs of the nodes that now hold `after`. */
  refs: string[];
}

/** As much of an applied change as says where its text stands. */
export type PlacedChange = Pick<AppliedChange, "kind" | "nodeId" | "lastId" | "target" | "refs">;

/** A run of words that a change keeps, removes or adds. */
export interface Span {
  kind: "same" | "removed" | "added";
  text: string;
}

export const nodeRef = z.union([text, z.int()]);
export const nodeRefs = listOf(nodeRef, defaultLimits.nodes);

const why = text.max(1000).optional();
const section = z.boolean().optional();

const edit: z.ZodType<Edit> = z.discriminatedUnion("op", [
  z.strictObject({ op: z.enum(["update", "replace"]), ref: nodeRef, content: text, section, why }),
  z.strictObject({ op: z.enum(["insertBefore", "insertAfter"]), ref: nodeRef, content: text, why }),
  z.strictObject({ op: z.literal("delete"), ref: nodeRef, section, why }),
  z.strictObject({
    op: z.literal("move"),
    ref: nodeRef,
    before: nodeRef.optional(),
    after: nodeRef.optional(),
    section,
    why,
  }),
  z.strictObject({
    op: z.literal("replaceText"),
    find: text.min(1),
    content: text,
    all: z.boolean().optional(),
    ref: nodeRef.optional(),
    why,
  }),
]);

/** Their number is checked first, against the host's `editsPerBatch`. */
export const edits = listOf(edit, Number.POSITIVE_INFINITY);

const nodeId = z.int().nullable();

/** Applied changes as they were returned. What does not say where their text stands is dropped. */
export const placedChanges: z.ZodType<PlacedChange[]> = listOf(
  z.object({
    kind: z.enum(["update", "replace", "insertBefore", "insertAfter", "delete", "move"]),
    nodeId,
    lastId: z.int().optional(),
    target: z.object({ kind: z.enum(["insertBefore", "insertAfter"]), nodeId }).optional(),
    refs: listOf(text, defaultLimits.nodes),
  }),
  defaultLimits.nodes,
);
