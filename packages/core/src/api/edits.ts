import * as z from "zod/v4";
import { defaultLimits } from "./limits.ts";
import { listOf, text } from "./values.ts";

/**
 * `12kqd`, `#12kqd`, a bare id (`12`), `@start` or `@end`. An update to the text that a node already has changes
 * nothing, whatever the ref.
 *
 * `insertBefore` `@start` prepends, below any front matter and leading H1, and `insertAfter` `@end` appends. In a
 * document with no body, writing to either appends, and deleting is `not_found`. A proposal pins them to the nodes that
 * it overwrites.
 */
export type NodeRef = string | number;

type Reason = {
  /** The reason for the edit, for the person who reviews it. */
  why?: string;
};

type SectionOption = {
  /**
   * `ref` is a heading, and the edit takes in all up to the next heading of its level or a higher one.
   *
   * A heading's ref says nothing of the text under it. So an agent's direct write that overwrites or deletes a section
   * gets `conflict`, with the section's text and a ref that covers all of it, and works with that ref.
   */
  section?: boolean;
};

type NewContent = {
  /**
   * Markdown. A fence, formula or container that it leaves open is closed. The file keeps its byte order mark, and its
   * final newline or lack of one. Where an agent retypes words, the no-break spaces between them stay.
   *
   * At a list item it may be several items, with any marker; with none it is one item. In place of a task it keeps the
   * checkbox, and beside one it gets an empty one. New items count on from their anchor. An item that is updated with
   * more indentation goes within the item above. A heading, or whatever follows the items, goes outside the list.
   *
   * At a table row it may be several rows, and rows that are inserted after a table go into it. A pipe in a wikilink is
   * escaped, as is one in code that would add a cell. Of a whole table, a header that repeats the table's own is left
   * out; with another header, one that is inserted at the end stays a table of its own.
   */
  content: string;
};

/** In an `update`, the first new node keeps the id. Items and rows within keep theirs, and their refs if unchanged. */
export type Overwrite = Reason &
  NewContent &
  SectionOption & {
    op: "update" | "replace";
    ref: NodeRef;
  };

/** What would come above front matter goes below it. If an earlier edit of the batch moves the anchor, this goes along. */
export type Insertion = Reason &
  NewContent & {
    op: "insertBefore" | "insertAfter";
    ref: NodeRef;
  };

export type Deletion = Reason & SectionOption & { op: "delete"; ref: NodeRef };

/**
 * A block goes beside a block, a row beside a row, and an item beside an item or a block. All keep their ids. A section
 * that is moved `after` a heading goes after that heading's text, and its subsections if they rank below the moved one.
 */
export type Move = Reason &
  SectionOption & {
    op: "move";
    ref: NodeRef;
    before?: NodeRef;
    after?: NodeRef;
  };

export type ReplaceText = Reason & {
  op: "replaceText";
  /**
   * It may run across blocks, and have any line endings. If the source lacks it, look-alikes count as equal: kinds and
   * runs of spaces, invisible characters, straight and curly quotes, dashes, `…`, full-width punctuation, and composed
   * and decomposed letters. After that the visible text of paragraphs, headings and cells is searched, across marks and
   * wrapped lines. Those two need a letter or digit here, and a `content` that differs by more than look-alikes.
   */
  find: string;
  /**
   * Markdown. Words that it keeps keep their bytes and marks. In a cell a `|` is escaped and a line break becomes
   * `<br>`. In a quote or item, new lines get its `>` and indentation. If `find` takes in a pipe, a marker or a line
   * break, this is source, and is written as it is.
   */
  content: string;
  /**
   * Replaces every match, from the left, and at most as many as the `nodes` limit. Without it, several are
   * `ambiguous_match`, with up to 20 refs in `details.refs`. So is too much visible text to look through.
   */
  all?: boolean;
  /** The node to look in. It need only exist. */
  ref?: NodeRef;
};

/**
 * One that changes nothing gives no change. Where one edit of a batch rewrites a node around another's, the outer one
 * stands if it is the later; otherwise the batch is `invalid_input`.
 */
export type Edit = Overwrite | Insertion | Deletion | Move | ReplaceText;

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
   * list's new first item takes the number with which the list started. Joined lists have the id of the first that was
   * there, and their items keep their refs.
   */
  kind: "joined" | "separated" | "closed" | "columns" | "renumbered";
  /** The line on each side of the seam. */
  above: string;
  below: string;
  /** The Markdown put between them, if any; or the new number of the item `below`. */
  added: string;
}

/**
 * One independent part of a batch, as plain JSON. It rests on its own words, and is stale too if other text is added at
 * the very place where it adds some. Changes that were written together end up in that order, however they are applied.
 */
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

/**
 * A run of words that a change keeps, removes or adds; in Chinese, Japanese and Thai, of characters. Past 200,000
 * changed characters in one change, the rest is compared by line.
 */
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
