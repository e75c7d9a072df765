import * as z from "zod/v4";
import { identifier, moment } from "./values.ts";

export const searchType = z.enum(["document", "memory", "conversation"]);
export type SearchType = z.output<typeof searchType>;

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

export const timeZone = identifier.refine(isTimeZone, "expected a time zone such as Europe/Lisbon");

export const searchInput = z.strictObject({
  /** Documents and memories when left out. */
  type: searchType.optional(),
  limit: z.int().min(1).optional(),
  /** How many of the best hits to pass over. */
  offset: z.int().min(0).max(10_000).optional(),
  /** Inclusive bounds on a hit's `at`. A date with no time is that whole day in `timeZone`. */
  since: moment.optional(),
  until: moment.optional(),
  sessionId: identifier.optional(),
  documentId: identifier.optional(),
  /** A document and all below it. */
  under: identifier.optional(),
  tag: identifier.optional(),
  /** Finds the query as it is written, in any letter case, and gives the hits in reading order. */
  exact: z.boolean().optional(),
  /** In which "yesterday" and other dates are read. UTC when left out. */
  timeZone: timeZone.optional(),
});

export type SearchInput = z.input<typeof searchInput>;

export interface SearchHit {
  /** The document or memory. Empty for a message. */
  documentId: string;
  type: SearchType;
  /** Empty for a message. */
  title: string;
  /** The block, list item or table row that matched best; null when there is none. */
  ref: string | null;
  /** Markdown, with `…` where it is cut. */
  snippet: string;
  /** The snippet is the whole source of the node, or the whole message. If it is not, `ref` is the bare id. */
  whole: boolean;
  /** What stands before the node on its first line, such as a nested item's spaces. */
  indent: string;
  /** The headings above the node, outermost first. */
  path: string[];
  /** When the document last changed, the memory was learned or the message was sent. */
  at: string;
  sessionId: string | null;
  /** These two are a message's. */
  messageId?: string;
  role?: "user" | "assistant";
  /** Higher is better. Scores compare only within one search. */
  score: number;
}

export interface SearchPage {
  hits: SearchHit[];
  /** A later `offset` has further hits. */
  more: boolean;
  /** With `exact`, the number of hits on all pages. A ranking has no sharp end, so there it is null. */
  total: number | null;
}
