import { groupBy } from "../group-by.ts";
import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import {
  type Asking,
  type Candidate,
  findByMeaning,
  findByWords,
  fuseCandidates,
  type Nearest,
} from "./candidates.ts";
import { type Filter, passes } from "./filter.ts";
import { catchUp, catchUpSoon } from "./index/catch-up.ts";
import { listQueryBuckets } from "./index/corpus.ts";
import { notesReader, visibleShelves } from "./index/shelf.ts";
import { ShelfView } from "./index/view.ts";
import { everyPiece, type Found, type Location, type Source } from "./source.ts";
import { type Highlighter, highlightQuery } from "./text/highlighter.ts";
import { parseQuery, type Query } from "./text/query.ts";
import { embedBacklog, readModels } from "./vectors/backlog.ts";
import { embedQuery } from "./vectors/embedder.ts";
import type { Embedding } from "./vectors/store.ts";

export interface RankingRequest extends Filter {
  text: string;
  timeZone?: string;
  /** Ends the wait for the embedder. */
  signal?: AbortSignal;
  /** The results will be shown as hits. */
  isShown?: boolean;
  /** How many milliseconds to wait for passages to be embedded. None by default. */
  patience?: number;
}

export interface RankedRow<Row> extends Found<Row> {
  source: Source<Row>;
  score: number;
}

interface Located<Row> extends Candidate<Row> {
  location: Location;
}

/** Candidates beyond those wanted, since a few turn out to be outdated, gone or the same node. */
const spareCandidates = 4;
/** Fusion looks this far down the ranking by words, at least. */
const fusionDepth = 40;

/** The query that a handle is embedding, so that its rankings of memories and of messages share one call. */
const embeddingQueries = new WeakMap<
  Handle,
  { text: string; at: number; embedding: Promise<Embedding | undefined> }
>();
const sharingMilliseconds = 50;

function embedOnce(handle: Handle, { text, signal }: RankingRequest): Promise<Embedding | undefined> {
  const last = embeddingQueries.get(handle);
  if (last?.text === text && Date.now() - last.at < sharingMilliseconds) return last.embedding;
  const embedding = embedQuery(handle, text, signal).finally(() => embeddingQueries.delete(handle));
  embeddingQueries.set(handle, { text, at: Date.now(), embedding });
  return embedding;
}

/** One for each node or message, in order. A document's title gives way to any of its passages. */
function listDistinct<Row>(candidates: readonly Candidate<Row>[]): Located<Row>[] {
  const distinct = new Map<string, Located<Row>>();
  const inBody = new Set<string>();
  for (const candidate of candidates) {
    const { view, slot, shift } = candidate;
    const found = view.outdated.has(slot) ? undefined : view.location(slot);
    if (!found) continue;
    const location =
      shift === 0 ? found : { ...found, part: String(Number(found.part) + shift), piece: everyPiece };
    const key = `${view.shelf.name}\0${location.owner}\0${location.part}\0${location.nodeId}`;
    if (!distinct.has(key)) distinct.set(key, { ...candidate, location });
    if (location.part !== "") inBody.add(location.owner);
  }
  return [...distinct.values()].filter(({ location }) => location.part !== "" || !inBody.has(location.owner));
}

function locateAll<Row>(snapshot: Snapshot, candidates: readonly Candidate<Row>[]): Promise<unknown> {
  const byView = groupBy(candidates, ({ view }) => view);
  return Promise.all(
    Array.from(byView, ([view, list]) =>
      view.locate(
        snapshot,
        list.map(({ slot }) => slot),
      ),
    ),
  );
}

/** One query against some sources. It holds what the first round trip read, and `best` makes the other two. */
export class Ranking<Row> implements Asking<Row> {
  readonly query: Query;
  readonly highlighter: Highlighter;
  views: ShelfView<Row>[] = [];
  readonly #handle: Handle;
  readonly #sources: readonly Source<Row>[];
  readonly #request: RankingRequest;
  /** For each view, the embedding models that its passages have. */
  #models: number[][] = [];
  /** The views whose tail has not been read. */
  #behind: ShelfView<Row>[] = [];

  constructor(handle: Handle, sources: readonly Source<Row>[], request: RankingRequest, query: Query) {
    this.#handle = handle;
    this.#sources = sources;
    this.#request = request;
    this.query = query;
    this.highlighter = highlightQuery(query);
  }

  filterFor = ({ type }: Source<Row>): Filter =>
    type === "document" ? this.#request : { ...this.#request, subtree: undefined };

  async readViews(): Promise<void> {
    const handle = this.#handle;
    const shelves =
      this.#request.text.trim() === ""
        ? []
        : this.#sources.flatMap((source) => visibleShelves(handle, source));
    const buckets = listQueryBuckets(this.query, this.#request);
    [this.views, this.#models] = await handle.read((snapshot) =>
      Promise.all([
        Promise.all(shelves.map((shelf) => ShelfView.read(snapshot, shelf, buckets))),
        Promise.all(handle.options.embedder ? shelves.map((shelf) => readModels(snapshot, shelf)) : []),
      ]),
    );
    this.#behind = this.views.filter((view) => view.isBehind);
  }

  /** The stretch of a long text that matches best, with `…` where it is cut. */
  excerpt(text: string, length: number): string {
    return this.highlighter.excerpt(text, length);
  }

  /** The best rows that pass the filter, best first. They show every write made before the ranking started. */
  async best(limit: number): Promise<RankedRow<Row>[]> {
    const embedding = await this.#embed();
    let depth = Math.max(limit + spareCandidates, embedding ? fusionDepth : 0);
    for (;;) {
      const found = await this.#handle.read((snapshot) => this.#attempt(snapshot, limit, depth, embedding));
      if (found.kind === "tooShallow") depth *= 4;
      else if (found.kind === "farBehind") {
        for (const { shelf } of this.#behind) await catchUp(this.#handle, shelf);
        await this.readViews();
      } else {
        for (const view of this.views)
          if (view.isBehind) catchUpSoon(this.#handle, view.shelf, view.tailSize);
        return found.rows;
      }
    }
  }

  async #embed(): Promise<Embedding | undefined> {
    const isEmpty = this.views.every((view) => view.size === 0 && !view.isBehind);
    if (isEmpty || !this.#handle.options.embedder) return undefined;
    const embedding = await embedOnce(this.#handle, this.#request);
    if (!embedding) return undefined;
    const { model } = embedding;
    const lacking = this.views.filter(
      (view, index) => view.isBehind || this.#models[index]?.some((each) => each !== model),
    );
    if (lacking.length === 0) return embedding;
    const { patience = 0 } = this.#request;
    await embedBacklog(
      this.#handle,
      lacking.map(({ shelf }) => shelf),
      model,
      patience,
    );
    if (patience > 0) await this.readViews();
    return embedding;
  }

  async #attempt(
    snapshot: Snapshot,
    limit: number,
    depth: number,
    embedding: Embedding | undefined,
  ): Promise<{ kind: "ranked"; rows: RankedRow<Row>[] } | { kind: "tooShallow" } | { kind: "farBehind" }> {
    const behind = this.#behind;
    // The tail changes the order, so more are located while it is read than will be needed.
    let byWords = findByWords(this, behind.length > 0 ? depth * 2 + 16 : depth);
    const [fits, nearest] = await Promise.all([
      Promise.all(behind.map((view) => view.readTail(snapshot))),
      embedding ? findByMeaning(this.#handle, snapshot, this, embedding, depth) : (new Map() as Nearest<Row>),
      embedding || locateAll(snapshot, byWords),
    ]);
    this.#behind = behind.filter((_, index) => !fits[index]);
    if (this.#behind.length > 0) return { kind: "farBehind" };
    if (behind.length > 0) byWords = findByWords(this, depth);

    const all = embedding ? await fuseCandidates(snapshot, byWords, nearest, embedding) : byWords;
    const candidates = all.slice(0, depth);
    await locateAll(snapshot, candidates);
    const located = listDistinct(candidates);
    // The message after a conversation's last is a candidate too, and is not there.
    const unsure = located.slice(0, limit).some(({ shift }) => shift > 0) || depth > limit * 4;
    const wanted = unsure ? located : located.slice(0, limit);
    const rows = await this.#load(snapshot, wanted);
    const isExhausted = candidates.length < depth && wanted.length === located.length;
    return rows.length >= limit || isExhausted
      ? { kind: "ranked", rows: rows.slice(0, limit) }
      : { kind: "tooShallow" };
  }

  async #load(snapshot: Snapshot, wanted: readonly Located<Row>[]): Promise<RankedRow<Row>[]> {
    const loaded = new Map<Located<Row>, RankedRow<Row>>();
    const loads = Array.from(
      groupBy(wanted, ({ view }) => view),
      async ([view, list]) => {
        const { source, scope } = view.shelf;
        const options = {
          scope,
          isShown: this.#request.isShown ?? false,
          readNotes: notesReader(snapshot, view.shelf.name, view.notes),
        };
        const found = await source.load(
          snapshot,
          list.map(({ location }) => location),
          options,
        );
        const filter = this.filterFor(source);
        for (const [index, each] of list.entries()) {
          const item = found[index];
          if (item && passes(filter, item.facets)) loaded.set(each, { ...item, source, score: each.score });
        }
      },
    );
    await Promise.all(loads);
    return wanted.flatMap((each) => loaded.get(each) ?? []);
  }
}

/** One round trip, and no embedding: a ranking that turns out not to be needed has cost little. */
export async function startRanking<Row>(
  handle: Handle,
  sources: Source<Row> | readonly Source<Row>[],
  request: RankingRequest,
): Promise<Ranking<Row>> {
  const query = await parseQuery(request.text, Date.now(), request.timeZone ?? "UTC");
  const ranking = new Ranking(handle, [sources].flat() as Source<Row>[], request, query);
  await ranking.readViews();
  return ranking;
}
