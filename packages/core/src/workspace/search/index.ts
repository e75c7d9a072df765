import { z } from "zod";
import { checkLimit } from "../../limits.ts";
import { parseQuery, termsToFind } from "../../search/query.ts";
import { documentType, parseInput, searchInput } from "../inputs.ts";
import type { Scope } from "../scope.ts";
import type { Snapshot } from "../transaction.ts";
import type { Workspace } from "../workspace.ts";
import { find } from "./find.ts";
import { toHits } from "./hits.ts";
import type { Candidate } from "./lexical.ts";
import { compareText, type Place, placeColumns } from "./rows.ts";
import type { RankedMemory } from "./types.ts";

export { removeFromIndex } from "./catch-up.ts";

const defaultLimit = 10;
const queryText = z.string();

/** Best first; of equals, the newer document and then the earlier passage. */
async function placesOf(
  snapshot: Snapshot,
  best: readonly Candidate[],
): Promise<(Place & { score: number })[]> {
  if (best.length === 0) return [];
  const scores = new Map(best.map(({ type, slot, score }) => [type + slot, score]));
  const rows = await snapshot.rows({
    table: "searchPassages",
    keys: best.map(({ type, slot }) => [type, slot]),
    columns: [...placeColumns, "createdSeq"],
  });
  return rows
    .map((row) => ({ ...row, score: scores.get(row.type + row.slot) ?? 0 }))
    .sort(
      (a, b) =>
        b.score - a.score ||
        b.createdSeq - a.createdSeq ||
        compareText(a.position, b.position) ||
        (a.nodeId ?? 0) - (b.nodeId ?? 0) ||
        a.part - b.part,
    );
}

export function createSearch(scope: Scope): Workspace["search"] {
  return async (input, options = {}) => {
    const text = parseInput(queryText, input, "query");
    const { type, limit = Math.min(defaultLimit, scope.limits.pageSize) } = parseInput(
      searchInput,
      options,
      "input",
    );
    checkLimit(scope.limits, "pageSize", limit, "Ask for fewer hits.");
    const query = parseQuery(text, Date.now());
    const terms = new Set(termsToFind(query));
    const request = { text, query, types: type ? [type] : documentType.options, limit };
    return find(scope, request, async (snapshot, best) =>
      toHits(snapshot, await placesOf(snapshot, best), terms),
    );
  };
}

/** The memories that match, best first. */
export function rankMemories(scope: Scope, text: string, limit: number): Promise<RankedMemory[]> {
  return find(scope, { text, query: parseQuery(text, Date.now()), types: ["memory"], limit }, placesOf);
}
