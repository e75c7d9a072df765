import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { type Filter, filterFor } from "./filter.ts";
import { isNarrowing, JoinedViews } from "./index/corpus.ts";
import type { ShelfView } from "./index/view.ts";
import { fuse } from "./rank/fuse.ts";
import { rankByWords } from "./rank/words.ts";
import type { Source } from "./source.ts";
import type { Clause, SearchQuery } from "./text/query.ts";
import { findNearest, readCosines } from "./vectors/nearest.ts";
import type { Embedding } from "./vectors/store.ts";

/** A passage that may become a hit; or with a `shift`, the message that far from it. */
export interface Candidate<Row> {
  view: ShelfView<Row>;
  slot: number;
  shift: number;
  score: number;
}

/** What one search asks of its shelves. */
export interface Asking<Row> {
  query: SearchQuery;
  /** The clauses that are also looked for under doubtful spellings. */
  lenient: ReadonlySet<Clause>;
  views: readonly ShelfView<Row>[];
  request: Filter;
}

/** For each view, the slots whose vectors are likely the nearest. */
export type Nearest<Row> = Map<ShelfView<Row>, number[]>;

const unlistedShare = 0.6;

const highestFirst = (a: { score: number }, b: { score: number }): number => b.score - a.score;

function joinViews<Row>({ query, views, request }: Asking<Row>, source: Source<Row>): JoinedViews<Row> {
  return new JoinedViews(
    source.type,
    views.filter((view) => view.shelf.source === source),
    query,
    filterFor(source, request),
  );
}

/** Best first, and the words that nothing holds. */
export function findByWords<Row>(
  asking: Asking<Row>,
  depth: number,
): { candidates: Candidate<Row>[]; missing: Clause[] } {
  const sources = new Set(
    asking.views.filter((view) => view.state.passageCount > 0).map((view) => view.shelf.source),
  );
  const corpora = Array.from(sources, (source) => joinViews(asking, source));
  const { ranked, missing } = rankByWords(corpora, asking.query, asking.lenient, depth);
  const all = ranked.flatMap((list, index) =>
    list.map(({ slot, shift, score }) => ({
      ...(corpora[index] as JoinedViews<Row>).split(slot),
      shift,
      score,
    })),
  );
  return { candidates: all.sort(highestFirst).slice(0, depth), missing };
}

export async function findByMeaning<Row>(
  handle: Handle,
  snapshot: Snapshot,
  asking: Asking<Row>,
  embedding: Embedding,
  limit: number,
): Promise<Nearest<Row>> {
  const found = asking.views.map(async (view) => {
    const { source } = view.shelf;
    const admits = isNarrowing(filterFor(source, asking.request))
      ? joinViews(asking, source).admitsIn(view)
      : undefined;
    return [view, await findNearest(handle, snapshot, view.stored, embedding, limit, admits)] as const;
  });
  return new Map(await Promise.all(found));
}

/** One round trip, for the vectors of both lists. Best first. */
export async function fuseCandidates<Row>(
  snapshot: Snapshot,
  byWords: readonly Candidate<Row>[],
  nearest: Nearest<Row>,
  embedding: Embedding,
  depth: number,
): Promise<Candidate<Row>[]> {
  // Where the list by words was cut, a passage that is not on it may still hold some of the words.
  const unlisted = unlistedShare * (byWords[depth - 1]?.score ?? 0);
  const reads = Array.from(nearest, async ([view, slots]) => {
    const own = byWords.filter((candidate) => candidate.view === view);
    const matched = new Set(own.flatMap(({ slot, shift }) => (shift === 0 ? slot : [])));
    const others = slots.filter((slot) => !matched.has(slot) && !view.hasOutdatedVector(slot));
    const { bySlot, sample } = await readCosines(snapshot, view.stored, embedding, [...matched, ...others]);
    const all = [...own, ...others.map((slot) => ({ view, slot, shift: 0, score: unlisted }))];
    return {
      sample,
      all: all.map((each) => ({
        ...each,
        words: each.score,
        cosine: each.shift === 0 && !view.hasOutdatedVector(each.slot) ? bySlot.get(each.slot) : undefined,
      })),
    };
  });
  const found = await Promise.all(reads);
  const all = found.flatMap((each) => each.all);
  const total = [...nearest.keys()].reduce((sum, view) => sum + view.state.passageCount, 0);
  const scores = fuse(
    all,
    found.flatMap((each) => each.sample),
    total,
  );
  return all
    .map((each, index) => ({ ...each, score: scores[index] as number }))
    .filter(({ score }) => score > 0)
    .sort(highestFirst);
}
