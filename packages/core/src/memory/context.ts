import type { ContextInput, MemoryContext } from "../api/memory.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { rankMemories } from "../search/index.ts";
import {
  frameTokens,
  type MemoryBlock,
  type Priorities,
  partialBlock,
  renderBlock,
  wholeBlock,
} from "./block.ts";
import { countMemories, storeTally } from "./count.ts";
import { type Style, styleOf } from "./packing.ts";

interface Survey {
  total: number;
  /** The block of all the memories, if they fit. */
  whole: MemoryBlock | undefined;
}

/** One state of a user's memories, and how they rank against a message. */
export interface Recall {
  snapshot: Snapshot;
  style: Style;
  /** The ids that match, best first. Undefined until the work has asked for them by returning undefined. */
  relevant: readonly string[] | undefined;
  survey(): Promise<Survey>;
}

/** A pasted file adds nothing to a query that its two ends do not. */
const queryEnds = 1000;
/** About as many hits are asked for as a block has lines. */
const tokensPerHit = 35;
const fewestHits = 20;
const mostHits = 1000;

function queryOf(message: string): string {
  const ends =
    message.length > 2 * queryEnds ? `${message.slice(0, queryEnds)} ${message.slice(-queryEnds)}` : message;
  return ends.replaceAll("\0", " ").toWellFormed().trim();
}

/**
 * Runs `work` without a ranking, and again with one only if it gives undefined. So a user whose memories all fit
 * costs no search and no embedding; and ranking, which may write to the index, stays outside the snapshot.
 */
export async function recalling<Result>(
  handle: Handle,
  style: Style,
  message: string,
  work: (recall: Recall) => Promise<Result | undefined>,
): Promise<Result> {
  const query = queryOf(message);
  let relevant: string[] | undefined = query ? undefined : [];
  let last: (Survey & { seq: number | undefined }) | undefined;
  let tallyIsDue = false;

  async function survey(snapshot: Snapshot): Promise<Survey> {
    if (last && snapshot.seq === undefined) await snapshot.read([]);
    if (last && last.seq === snapshot.seq) return last;
    const { current, tally } = await countMemories(snapshot);
    tallyIsDue = tally !== undefined;
    last = { total: current, whole: await wholeBlock(snapshot, style, current), seq: snapshot.seq };
    return last;
  }

  for (;;) {
    const result = await handle.read((snapshot) =>
      work({ snapshot, style, relevant, survey: () => survey(snapshot) }),
    );
    if (result !== undefined) {
      if (tallyIsDue) await handle.write(storeTally);
      return result;
    }
    const limit = Math.min(Math.max(Math.ceil(style.budget / tokensPerHit), fewestHits), mostHits);
    relevant = (await rankMemories(handle, query, limit)).map((hit) => hit.documentId);
  }
}

/** Undefined if it takes a ranking that `recall` lacks. */
export async function chooseBlock(
  recall: Recall,
  fresh?: Priorities["fresh"],
): Promise<MemoryBlock | undefined> {
  const { snapshot, style, relevant } = recall;
  const { total, whole } = await recall.survey();
  return whole ?? (relevant && partialBlock(snapshot, style, total, { relevant, fresh }));
}

export async function memoryContext(
  handle: Handle,
  { query = "", ...settings }: ContextInput,
): Promise<MemoryContext> {
  const style = styleOf(handle, settings);
  const block = await recalling(handle, style, query, chooseBlock);
  const text = renderBlock(style, block.lines, block);
  return {
    text,
    tokens: text ? (handle.options.countTokens?.(text) ?? frameTokens(style, block) + block.lineTokens) : 0,
    included: block.lines.map((line) => line.note.id),
    omitted: block.omitted,
  };
}
