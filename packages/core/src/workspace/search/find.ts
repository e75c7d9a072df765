import { fuse } from "../../search/fuse.ts";
import type { SearchQuery } from "../../search/query.ts";
import type { DocumentType } from "../inputs.ts";
import type { Scope } from "../scope.ts";
import type { Snapshot } from "../transaction.ts";
import { catchUp } from "./catch-up.ts";
import { embedQuery, fillVectors } from "./embedder.ts";
import { type Candidate, type Reading, rankByWords, readIndex } from "./lexical.ts";
import { type Embedding, rankByMeaning } from "./vectors.ts";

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

const upkeep = new WeakMap<Scope["options"], Map<string, Promise<unknown>>>();

/** Runs a user's `work` one at a time, so that searches made at once do not each index and embed the same passages. */
function inTurn(scope: Scope, work: () => Promise<void>): Promise<void> {
  const running = upkeep.get(scope.options) ?? new Map<string, Promise<unknown>>();
  upkeep.set(scope.options, running);
  const result = (running.get(scope.userId) ?? Promise.resolve()).then(work, work).finally(() => {
    if (running.get(scope.userId) === result) running.delete(scope.userId);
  });
  running.set(scope.userId, result);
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
  scope: Scope,
  request: Request,
  present: (snapshot: Snapshot, best: Candidate[]) => Promise<Result[]>,
): Promise<Result[]> {
  const { text, query, types } = request;
  if (text.trim() === "") return [];
  const meaning = await embedQuery(scope, text);
  const answer = async (snapshot: Snapshot, reading: Reading): Promise<Result[]> => {
    const best = await rank(snapshot, reading, request, meaning);
    return best.length > 0 ? present(snapshot, best) : [];
  };

  const { behind, results } = await scope.read(async (snapshot) => {
    const reading = await readIndex(snapshot, types, query);
    const isReady = reading.behind.length === 0 && !meaning;
    return { behind: reading.behind, results: isReady ? await answer(snapshot, reading) : undefined };
  });
  if (results) return results;
  const deadline = Date.now() + fillMilliseconds;
  await inTurn(scope, async () => {
    for (const type of behind) await catchUp(scope, type);
    if (meaning) for (const type of types) await fillVectors(scope, type, meaning.model, deadline);
  });
  return scope.read(async (snapshot) => answer(snapshot, await readIndex(snapshot, types, query)));
}
