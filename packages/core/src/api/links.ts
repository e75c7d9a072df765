import * as z from "zod/v4";
import type { Edit } from "./edits.ts";
import { identifier, title } from "./values.ts";

interface Link {
  /** The block, list item or table row that holds the link, in the document that links. */
  ref: string;
  /** `[[Page]]`, `![[Page]]`, or a relative Markdown link or definition. */
  kind: "wikilink" | "embed" | "link";
  /** As it is written, without the anchor. */
  target: string;
  /** What follows `#`: a heading, or `^block`. */
  anchor: string | null;
  /** The text that is shown for it. */
  alias: string | null;
}

export interface OutgoingLink extends Link {
  /** Null if it leads to no document, as a dead link or one to an attachment does. */
  documentId: string | null;
  title: string | null;
}

export interface IncomingLink extends Link {
  /** The document that links. */
  documentId: string;
  title: string;
}

export interface DocumentLinks {
  outgoing: OutgoingLink[];
  incoming: IncomingLink[];
}

export const relocation = z.strictObject({
  title: title.optional(),
  /** The document's `metadata.fileName`; null for none. */
  fileName: title.nullish(),
  /** Null for the root. */
  parentId: identifier.nullish(),
  /** The change has been made, and these values are the former ones. By default they are the ones to come. */
  done: z.boolean().optional(),
});

/** A rename or a move. */
export type Relocation = z.input<typeof relocation>;

export interface LinkEdits {
  documentId: string;
  edits: Edit[];
}
