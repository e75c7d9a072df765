import { AgentDocsError } from "../../api/errors.ts";
import { digestText } from "../../common/hash.ts";

/** Where a page starts: a node, and a number of characters into it. */
export interface Cursor {
  nodeId: number;
  offset: number;
}

function seal({ nodeId, offset }: Cursor, version: number): string {
  return digestText(`${nodeId} ${offset} ${version}`).slice(-4);
}

/**
 * The `next` of a page. `version` is given when all the text before the cursor was shown at that version. It is
 * sealed in, so that the last page can hand it out with no record of the pages before, and no earlier page does.
 */
export function formatCursor(cursor: Cursor, version: number | undefined): string {
  const start = cursor.offset > 0 ? `${cursor.nodeId}+${cursor.offset}` : `${cursor.nodeId}`;
  return version === undefined ? start : `${start}:${seal(cursor, version)}`;
}

/** Reads a cursor, or a node's ref. */
export function parseCursor(from: string): Cursor {
  const match = /^#?(\d{1,15})(?:[a-z]{3}|(?:\+(\d{1,15}))?(?::\w+)?)$/.exec(from.trim());
  if (match) return { nodeId: Number(match[1]), offset: Number(match[2] ?? 0) };
  throw new AgentDocsError(
    "invalid_input",
    "`from` must be the `next` of the page before. Leave it out to start.",
  );
}

/** Whether everything before this page was shown, at this version. */
export function continuesFromStart(from: string | undefined, version: number): boolean {
  return from === undefined || from.trim() === formatCursor(parseCursor(from), version);
}
