import type { DocumentType } from "../../api/values.ts";
import type { Handle } from "../../kernel/handle.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import { fuse } from "../rank/fuse.ts";
import type { SearchQuery } from "../text/query.ts";
import { embedQuery, fillVectors } from "../vectors/embedder.ts";
import { type Embedding, rankByMeaning } from "../vectors/store.ts";
import { catchUp } from "./catch-up.ts";
import { type Candidate, type Reading, rankByWords, readIndex } from "./lexical.ts";

export interface Request {
  text: string;
  query: SearchQuery;
  types: readonly DocumentType[];
  limit: number;
}

/** How far down each of two rankings fusion looks, at least. */
const fusionDepth = 50;
/** How long a search waits for passages to be embedded. */
const fillMilliseconds = 20_000;

const upkeep = new WeakMap<Handle["options"], Map<string, Promise<unknown>>>();

/** Runs a user's `work` one at a time, so that searches made at once do not each index and embed the same passages. */
function inTurn(handle: Handle, work: () => Promise<void>): Promise<void> {
  const running = upkeep.get(handle.options) ?? new Map<string, Promise<unknown>>();
  upkeep.set(handle.options, running);
  const result = (running.get(handle.userId) ?? Promise.resolve()).then(work, work).finally(() => {
    if (running.get(handle.userId) === result) running.delete(handle.userId);
  });
  running.set(handle.userId, result);
  return result;
}

async function rank(
  snapshot: Snapshot,
  reading: Reading,
  { query, limit }: Request,
  meaning: Embedding | undefined,
): Promise<Candidate[]> {
  if (!meaning) return rankByWords(snapshot, reading, query, limit);
  const depth = Math.max(limit, fusionDepth);
  const rankings = [
    await rankByWords(snapshot, reading, query, depth),
    await rankByMeaning(snapshot, reading, meaning, depth),
  ];
  return fuse(rankings, ({ type, slot }) => `${type} ${slot}`).slice(0, limit);
}

/** Brings the index up to the writes before this call, ranks, and lets `present` read on in the same snapshot. */
export async function find<Result>(
  handle: Handle,
  request: Request,
  present: (snapshot: Snapshot, best: Candidate[]) => Promise<Result[]>,
): Promise<Result[]> {
  const { text, query, types } = request;
  if (text.trim() === "") return [];
  const meaning = await embedQuery(handle, text);
  const answer = async (snapshot: Snapshot, reading: Reading): Promise<Result[]> => {
    const best = await rank(snapshot, reading, request, meaning);
    return best.length > 0 ? present(snapshot, best) : [];
  };

  const { behind, results } = await handle.read(async (snapshot) => {
    const reading = await readIndex(snapshot, types, query);
    const isReady = reading.behind.length === 0 && !meaning;
    return { behind: reading.behind, results: isReady ? await answer(snapshot, reading) : undefined };
  });
  if (results) return results;
  const deadline = Date.now() + fillMilliseconds;
  await inTurn(handle, async () => {
    for (const type of behind) await catchUp(handle, type);
    if (meaning) for (const type of types) await fillVectors(handle, type, meaning.model, deadline);
  });
  return handle.read(async (snapshot) => answer(snapshot, await readIndex(snapshot, types, query)));
}
