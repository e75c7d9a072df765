import * as z from "zod/v4";
import type { DocumentType } from "./values.ts";
import { documentType } from "./values.ts";

export const searchInput = z.strictObject({
  type: documentType.optional(),
  limit: z.int().min(1).optional(),
});

export type SearchInput = z.input<typeof searchInput>;
export interface SearchHit {
  documentId: string;
  type: DocumentType;
  title: string;
  /** The block, list item or table row that matched best; null when the document has none. */
  ref: string | null;
  /** Markdown, with `…` where it is cut. */
  snippet: string;
  /** The snippet is the node's whole source. If it is not, show an agent only the id in `ref`. */
  whole: boolean;
  /** Higher is better. Scores compare only within one search. */
  score: number;
}

export interface RankedMemory {
  documentId: string;
  score: number;
}
