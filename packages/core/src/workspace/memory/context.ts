import type { Scope } from "../scope.ts";
import { rankMemories } from "../search/index.ts";
import type { Snapshot } from "../transaction.ts";
import {
  frameTokens,
  type MemoryBlock,
  type Priorities,
  partialBlock,
  renderBlock,
  wholeBlock,
} from "./block.ts";
import { countMemories, storeTally } from "./count.ts";
import type { ContextInput } from "./inputs.ts";
import { type Style, styleOf } from "./packing.ts";
import type { MemoryContext } from "./types.ts";

/** One state of a user's memories, and how they rank against a message. */
export interface Recall {
  snapshot: Snapshot;
  style: Style;
  /** The ids that match, best first. Undefined until the work has asked for them by returning undefined. */
  relevant: readonly string[] | undefined;
  count(): Promise<number>;
}

/** A pasted file adds nothing to a query that its two ends do not. */
const queryEnds = 1000;
/** Enough hits to fill a block with short memories. */
const tokensPerHit = 20;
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
  scope: Scope,
  style: Style,
  message: string,
  work: (recall: Recall) => Promise<Result | undefined>,
): Promise<Result> {
  const query = queryOf(message);
  for (let relevant: string[] | undefined = query ? undefined : []; ; ) {
    let tallyIsDue = false;
    const result = await scope.read((snapshot) => {
      const count = async (): Promise<number> => {
        const { current, tally } = await countMemories(snapshot);
        tallyIsDue = tally !== undefined;
        return current;
      };
      return work({ snapshot, style, relevant, count });
    });
    if (tallyIsDue) await scope.write(storeTally);
    if (result !== undefined) return result;
    const hits = await rankMemories(
      scope,
      query,
      Math.min(Math.ceil(style.budget / tokensPerHit) + 10, mostHits),
    );
    relevant = hits.map((hit) => hit.documentId);
  }
}

/** Undefined if it takes a ranking that `recall` lacks. */
export async function chooseBlock(
  recall: Recall,
  fresh?: Priorities["fresh"],
): Promise<MemoryBlock | undefined> {
  const { snapshot, style, relevant } = recall;
  const total = await recall.count();
  const whole = await wholeBlock(snapshot, style, total);
  return whole ?? (relevant && partialBlock(snapshot, style, total, { relevant, fresh }));
}

export async function memoryContext(
  scope: Scope,
  { query = "", ...settings }: ContextInput,
): Promise<MemoryContext> {
  const style = styleOf(scope, settings);
  const block = await recalling(scope, style, query, chooseBlock);
  const text = renderBlock(style, block.lines, block);
  return {
    text,
    tokens: text ? (scope.options.countTokens?.(text) ?? frameTokens(style, block) + block.lineTokens) : 0,
    included: block.lines.map((line) => line.note.id),
    omitted: block.omitted,
  };
}
