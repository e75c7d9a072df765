import type { DocumentType } from "../../api/values.ts";
import { groupBy } from "../../group-by.ts";
import type { Snapshot } from "../../kernel/transaction.ts";
import type { Row } from "../../storage/tables.ts";
import { rankDocuments } from "../rank/rank-documents.ts";
import { MemoryRanking } from "../rank/rank-memories.ts";
import { type Scored, Scores, type Shelf } from "../rank/scores.ts";
import { decodeTurns } from "../rank/sessions.ts";
import { type SearchQuery, termsToFind } from "../text/query.ts";
import { byChange, expiredBy } from "./catch-up.ts";
import { keyOf, PostingList } from "./postings.ts";
import { type IndexState, stateOf } from "./rows.ts";

export interface Candidate extends Scored {
  type: DocumentType;
}

/** What one read tells of the index. */
export interface Reading {
  shelves: Map<DocumentType, Shelf>;
  /** The types whose index lacks a change. */
  behind: DocumentType[];
}

function shelfOf(state: IndexState, rows: readonly Row<"searchPostings">[]): Shelf {
  const buckets = groupBy(
    rows.filter((row) => row.type === state.type),
    (row) => row.bucket,
  );
  const lists = new Map<string, PostingList>();
  const postings = (term: string): PostingList => {
    let list = lists.get(term);
    if (!list) {
      const { bucket, fingerprint } = keyOf(term);
      list = new PostingList(fingerprint, buckets.get(bucket) ?? []);
      lists.set(term, list);
    }
    return list;
  };
  return { ...state, postings };
}

/** One read of the query's postings, and of whether they are current. */
export async function readIndex(
  snapshot: Snapshot,
  types: readonly DocumentType[],
  query: SearchQuery,
): Promise<Reading> {
  const terms = termsToFind(query);
  const keys = types.flatMap((type) => {
    const wanted = type === "memory" ? [...terms, ...(query.period?.terms ?? [])] : terms;
    return Array.from(new Set(wanted.map((term) => keyOf(term).bucket)), (bucket) => [type, bucket]);
  });
  const last = { reverse: true, limit: 1, columns: ["seq"] } as const;
  const [states, postings, expired, ...lastChanges] = await snapshot.read([
    { table: "searchState", prefix: [] },
    { table: "searchPostings", keys },
    { ...expiredBy(snapshot.now), limit: 1 },
    ...types.flatMap((type) => [
      { ...byChange(type, 0), ...last },
      { ...byChange(type, 1), ...last },
    ]),
  ]);
  const behind = types.filter((type, index) => {
    const changes = lastChanges.slice(index * 2, index * 2 + 2).flat();
    return (
      changes.some((row) => row.seq > stateOf(states, type).seq) || (type === "memory" && expired.length > 0)
    );
  });
  return { shelves: new Map(types.map((type) => [type, shelfOf(stateOf(states, type), postings)])), behind };
}

async function rankMemoryShelf(snapshot: Snapshot, ranking: MemoryRanking, limit: number): Promise<Scored[]> {
  const keys = ranking.sessionPages();
  const rows = keys.length > 0 ? await snapshot.rows({ table: "searchSessions", keys }) : [];
  const sessions = groupBy(rows, (row) => row.family).values();
  return ranking.finish(
    Array.from(sessions, (pages) => decodeTurns(pages.map((page) => page.entries))),
    limit,
  );
}

/** The best passages by their words, best first. */
export async function rankByWords(
  snapshot: Snapshot,
  { shelves }: Reading,
  query: SearchQuery,
  limit: number,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const [type, shelf] of shelves) {
    if (shelf.passageCount === 0) continue;
    const own = new Scores(query, shelf, [...shelves.values()]);
    const best =
      type === "memory"
        ? await rankMemoryShelf(snapshot, new MemoryRanking(query, own, shelf), limit)
        : rankDocuments(own, limit);
    for (const { slot, score } of best) candidates.push({ type, slot, score });
  }
  return candidates.sort((a, b) => b.score - a.score).slice(0, limit);
}
