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

/** Filters, and the handle's own limits, apply before the best hits are taken. */
export const searchInput = z.strictObject({
  /** Documents and memories when left out. */
  type: searchType.optional(),
  /** 10 by default, and at most the `pageSize` limit. */
  limit: z.int().min(1).optional(),
  /** How many hits to pass over. While `limit` and what is stored stay the same, no hit is on two pages or on none. */
  offset: z.int().min(0).max(10_000).optional(),
  /** Inclusive bounds on a hit's `at`. A date with no time is that whole day in `timeZone`. */
  since: moment.optional(),
  until: moment.optional(),
  sessionId: identifier.optional(),
  /** A document or memory. One that the handle cannot see is `not_found`. */
  documentId: identifier.optional(),
  /** A document and all below it. One that the handle cannot see is `not_found`. */
  under: identifier.optional(),
  tag: identifier.optional(),
  /**
   * Finds the query as it is written, in any letter case. In a document it may run across blocks, with any line
   * endings. It scans all the text, and ranks nothing: documents come first, each in reading order, and then
   * memories, newest first.
   */
  exact: z.boolean().optional(),
  /**
   * In which the query's dates are read. UTC when left out. They are read in English and Chinese; month names and
   * phrases such as "2 weeks ago" also in 16 other languages. Weeks start on Monday. Memories and messages of that time
   * rank higher, and a month or less finds them with no word in common.
   */
  timeZone: timeZone.optional(),
});

export type SearchInput = z.input<typeof searchInput>;

/** Never of a deleted document or an expired memory. What the handle cannot see changes no score and no total. */
export interface SearchHit {
  /** The document or memory. Empty for a message. */
  documentId: string;
  type: SearchType;
  /** Empty for a message. */
  title: string;
  /**
   * The block, list item or table row that matched; for a match of the title or a tag alone, the first. Null for a
   * message or an empty document. Among very many tiny nodes, a ranked search gives the best of about 16 neighbours.
   */
  ref: string | null;
  /** Markdown: all of it up to 600 characters, else the stretch that matches best, with `…` at the cuts. */
  snippet: string;
  /**
   * The snippet is the whole source of the node, or the whole message. If it is not, `ref` is the bare id, with which
   * an agent cannot overwrite the node.
   */
  whole: boolean;
  /** What stands before the node on its first line, such as a nested item's spaces. `indent + snippet` is the source. */
  indent: string;
  /** The headings above the node, outermost first. */
  path: string[];
  /** When the document last changed, the memory was learned or the message was sent. */
  at: string;
  sessionId: string | null;
  /** These two are a message's. */
  messageId?: string;
  role?: "user" | "assistant";
  /** Higher is better, and of equals the newer comes first. Scores are alike on every storage, and compare only within one search. */
  score: number;
}

export interface SearchPage {
  hits: SearchHit[];
  /** A later `offset` has further hits. */
  more: boolean;
  /** With `exact`, the number of hits on all pages. A ranking has no sharp end, so there it is null. */
  total: number | null;
}
