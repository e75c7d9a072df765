import * as z from "zod/v4";
import { checkLimit } from "../api/limits.ts";
import type { RankedMemory } from "../api/search.ts";
import { searchInput } from "../api/search.ts";
import { documentType, parseInput } from "../api/values.ts";
import type { Workspace } from "../api/workspace.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { find } from "./index/find.ts";
import { toHits } from "./index/hits.ts";
import type { Candidate } from "./index/lexical.ts";
import { type PassageRow, type Place, placeColumns } from "./index/rows.ts";
import { parseQuery, termsToFind } from "./text/query.ts";

export { removeFromIndex } from "./index/catch-up.ts";

const defaultLimit = 10;
const queryText = z.string();

type Ranked = Pick<PassageRow, "createdSeq"> & { score: number };

/** Best first; of equals, the newer document. */
function byRank(a: Ranked, b: Ranked): number {
  return b.score - a.score || b.createdSeq - a.createdSeq;
}

/** By id rather than by chunk, so that the order does not depend on how a body is stored. */
function byPlace(a: Place, b: Place): number {
  return (a.nodeId ?? 0) - (b.nodeId ?? 0) || a.part - b.part;
}

async function placesOf(snapshot: Snapshot, best: readonly Candidate[]): Promise<(Place & Ranked)[]> {
  const scores = new Map(best.map(({ type, slot, score }) => [type + slot, score]));
  const rows = await snapshot.rows({
    table: "searchPassages",
    keys: best.map(({ type, slot }) => [type, slot]),
    columns: [...placeColumns, "createdSeq"],
  });
  return rows
    .map((row) => ({ ...row, score: scores.get(row.type + row.slot) ?? 0 }))
    .sort((a, b) => byRank(a, b) || byPlace(a, b));
}

/** Reads only the columns that it needs: a context asks for many memories. */
async function memoriesOf(snapshot: Snapshot, best: readonly Candidate[]): Promise<RankedMemory[]> {
  const scores = new Map(best.map(({ slot, score }) => [slot, score]));
  const rows = await snapshot.rows({
    table: "searchPassages",
    keys: best.map(({ type, slot }) => [type, slot]),
    columns: ["slot", "documentId", "createdSeq"],
  });
  return rows
    .map(({ slot, documentId, createdSeq }) => ({ documentId, createdSeq, score: scores.get(slot) ?? 0 }))
    .sort(byRank);
}

export function createSearch(handle: Handle): Workspace["search"] {
  return async (input, options = {}) => {
    const text = parseInput(queryText, input, "query");
    const { type, limit = Math.min(defaultLimit, handle.limits.pageSize) } = parseInput(
      searchInput,
      options,
      "input",
    );
    checkLimit(handle.limits, "pageSize", limit, "Ask for fewer hits.");
    const query = parseQuery(text, Date.now());
    const terms = new Set(termsToFind(query));
    const request = {
      text,
      query,
      types: documentType.options.filter((each) => each === (type ?? each)),
      limit,
    };
    return find(handle, request, async (snapshot, best) =>
      toHits(snapshot, await placesOf(snapshot, best), terms),
    );
  };
}

/** The memories that match, best first. */
export function rankMemories(handle: Handle, text: string, limit: number): Promise<RankedMemory[]> {
  return find(handle, { text, query: parseQuery(text, Date.now()), types: ["memory"], limit }, memoriesOf);
}
