import type { ContextInput } from "../../api/memory.ts";
import type { Handle } from "../../kernel/handle.ts";
import { startRanking } from "../../search/index.ts";
import type { Excerpt } from "../render/lines.ts";
import type { MemoryRow } from "../rows.ts";
import { memorySource } from "../search-source.ts";

export interface Recalled extends Excerpt {
  /** It has most of the words of the user's message. */
  isClose: boolean;
}

/** A pasted file adds nothing to a query that its two ends do not. */
const queryEnds = 1000;

function toQuery(message: string): string {
  const ends =
    message.length > 2 * queryEnds ? `${message.slice(0, queryEnds)} ${message.slice(-queryEnds)}` : message;
  return ends.replaceAll("\0", " ").toWellFormed().trim();
}

/** One round trip. The function that it gives takes two more for the memories that match, best first. */
export async function startMemoryRanking(
  handle: Handle,
  message: string,
  timeZone?: string,
): Promise<(limit: number) => Promise<MemoryRow[]>> {
  const ranking = await startRanking(handle, memorySource, { text: toQuery(message), timeZone });
  return async (limit) => (await ranking.best(limit)).map(({ row }) => row);
}

export async function recallExcerpts(
  _handle: Handle,
  _message: string,
  _input: ContextInput,
): Promise<Recalled[]> {
  return [];
}
