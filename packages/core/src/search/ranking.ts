import type { Handle } from "../kernel/handle.ts";
import type { Snapshot } from "../kernel/transaction.ts";
import { type Asking, type Candidate, findByMeaning, findByWords, fuseCandidates } from "./candidates.ts";
import { type Filter, filterFor, passes } from "./filter.ts";
import { catchUp, catchUpSoon } from "./index/catch-up.ts";
import { listQueryBuckets } from "./index/corpus.ts";
import { visibleShelves } from "./index/shelf.ts";
import { listProbes } from "./index/terms.ts";
import { ShelfView } from "./index/view.ts";
import { type Loaded, type Located, loadCandidates, locateCandidates } from "./load.ts";
import type { Found, Source } from "./source.ts";
import { type Highlighter, highlightQuery } from "./text/highlighter.ts";
import { type Clause, parseQuery, type SearchQuery } from "./text/query.ts";
import { embedBacklog, readModels } from "./vectors/backlog.ts";
import { embedQuery } from "./vectors/embedder.ts";
import type { Embedding } from "./vectors/store.ts";

export interface RankingRequest extends Filter {
  text: string;
  timeZone?: string;
  /** The results will be shown as hits. */
  isShown?: boolean;
  /** How many milliseconds to wait for passages to be embedded. None by default. */
  patience?: number;
}

export interface RankedRow<Row> extends Found<Row> {
  source: Source<Row>;
  score: number;
}

/** Candidates beyond those wanted, since a few turn out to be gone or the same node. */
const spareCandidates = 4;
/** Fusion looks this far down the ranking by words, at least. */
const fusionDepth = 40;

/** `key` tells its node or message from all others. */
type KeyedRow<Row> = RankedRow<Row> & { key: string };

type Attempt<Row> =
  { kind: "ranked"; rows: KeyedRow<Row>[] } | { kind: "tooShallow" | "farBehind" | "overtaken" | "revised" };

/** One query against some sources. It holds what the first round trip read, and `best` makes the other two. */
export class Ranking<Row> implements Asking<Row> {
  readonly request: RankingRequest;
  readonly query: SearchQuery;
  readonly highlighter: Highlighter;
  views: ShelfView<Row>[] = [];
  readonly lenient = new Set<Clause>();
  readonly #handle: Handle;
  readonly #sources: readonly Source<Row>[];
  /** For each view, the embedding models that its passages have. */
  #models: number[][] = [];
  readonly #loaded: Loaded<Row> = new Map();

  constructor(handle: Handle, sources: readonly Source<Row>[], request: RankingRequest, query: SearchQuery) {
    this.#handle = handle;
    this.#sources = sources;
    this.request = request;
    this.query = query;
    this.highlighter = highlightQuery(query);
  }

  async readViews(): Promise<void> {
    const handle = this.#handle;
    const shelves =
      this.request.text.trim() === ""
        ? []
        : this.#sources.flatMap((source) => visibleShelves(handle, source));
    this.lenient.clear();
    const buckets = listQueryBuckets(this.query, this.request);
    [this.views, this.#models] = await handle.read((snapshot) =>
      Promise.all([
        Promise.all(shelves.map((shelf) => ShelfView.read(snapshot, shelf, buckets))),
        Promise.all(handle.options.embedder ? shelves.map((shelf) => readModels(snapshot, shelf)) : []),
      ]),
    );
  }

  /** The stretch of a long text that matches best, with `…` where it is cut. */
  excerpt(text: string, length: number): string {
    return this.highlighter.excerpt(text, length);
  }

  /** The best rows that pass the filter, best first. They show every write made before the ranking started. */
  async best(limit: number): Promise<RankedRow<Row>[]> {
    return this.#rank(limit, await this.#embed());
  }

  /**
   * The `limit` rows from `offset` on, and whether there are more. `lookAhead` is how many are ranked to tell that.
   * A deeper ranking may order the best rows differently. So the first page is settled first, then two, then four
   * and so on, each time keeping what is settled. Pages of one size then neither repeat a row nor skip one.
   */
  async page(
    offset: number,
    limit: number,
    lookAhead: number,
  ): Promise<{ rows: RankedRow<Row>[]; more: boolean }> {
    const embedding = await this.#embed();
    const end = offset + limit;
    let settled: KeyedRow<Row>[] = [];
    for (let size = limit; ; size *= 2) {
      const keys = new Set(settled.map(({ key }) => key));
      const ranked = await this.#rank(size + lookAhead, embedding);
      const rows = [...settled, ...ranked.filter(({ key }) => !keys.has(key))];
      if (size >= end || ranked.length < size)
        return { rows: rows.slice(offset, end), more: rows.length > end };
      settled = rows.slice(0, size);
    }
  }

  async #rank(limit: number, embedding: Embedding | undefined): Promise<KeyedRow<Row>[]> {
    for (let reach = limit + spareCandidates; ; ) {
      const found = await this.#handle.read((snapshot) => this.#attempt(snapshot, limit, reach, embedding));
      if (found.kind === "ranked") {
        for (const view of this.views)
          if (view.isBehind) catchUpSoon(this.#handle, view.shelf, view.tailSize);
        return found.rows;
      }
      if (found.kind === "tooShallow") reach *= 4;
      if (found.kind === "farBehind")
        for (const view of this.views) if (view.needsTail) await catchUp(this.#handle, view.shelf);
      if (found.kind === "farBehind" || found.kind === "overtaken") await this.readViews();
    }
  }

  async #embed(): Promise<Embedding | undefined> {
    const isEmpty = this.views.every((view) => view.state.passageCount === 0 && !view.isBehind);
    if (isEmpty || !this.#handle.options.embedder) return undefined;
    const embedding = await embedQuery(this.#handle, this.request.text);
    if (!embedding) return undefined;
    const { model } = embedding;
    const lacking = this.views.filter(
      (view, index) => view.isBehind || this.#models[index]?.some((each) => each !== model),
    );
    if (lacking.length === 0) return embedding;
    const { patience = 0 } = this.request;
    await embedBacklog(
      this.#handle,
      lacking.map(({ shelf }) => shelf),
      model,
      patience,
    );
    if (patience > 0) await this.readViews();
    return embedding;
  }

  /** Undefined unless the candidate has been loaded, was there, and passes the filter. */
  #take({ key, score, view }: Located<Row>): KeyedRow<Row> | undefined {
    const { source } = view.shelf;
    const found = this.#loaded.get(key);
    return found && passes(filterFor(source, this.request), found.facets)
      ? { ...found, source, score, key }
      : undefined;
  }

  /**
   * Reads what the first round trip showed to be lacking: the tails, and for a short query's words that nothing holds,
   * more spellings. Meanwhile it locates more than will be needed. If nothing lacked, it gives the ranking.
   */
  async #complete(snapshot: Snapshot, depth: number): Promise<Candidate<Row>[] | undefined> {
    const behind = this.views.filter((view) => view.needsTail);
    const { isShort } = this.query;
    const { candidates, missing } = findByWords(this, behind.length > 0 || isShort ? depth * 2 + 16 : depth);
    const doubtful = isShort ? missing.filter((clause) => !this.lenient.has(clause)) : [];
    if (behind.length === 0 && doubtful.length === 0) return candidates.slice(0, depth);
    const buckets = doubtful.flatMap((clause) => listProbes(clause, true, true).map(({ bucket }) => bucket));
    await Promise.all([
      locateCandidates(snapshot, candidates),
      ...behind.map((view) => view.readTail(snapshot)),
      ...this.views.map((view) => view.readBuckets(snapshot, buckets)),
    ]);
    return undefined;
  }

  /** A word that is still missing once the tails are in is looked for leniently. */
  #rankByWords(depth: number): Candidate<Row>[] {
    const { candidates, missing } = findByWords(this, depth);
    if (!this.query.isShort || missing.every((clause) => this.lenient.has(clause))) return candidates;
    for (const clause of missing) this.lenient.add(clause);
    return findByWords(this, depth).candidates;
  }

  /** `reach` is how many of the best candidates are looked at. */
  async #attempt(
    snapshot: Snapshot,
    limit: number,
    reach: number,
    embedding: Embedding | undefined,
  ): Promise<Attempt<Row>> {
    const { views } = this;
    const depth = embedding ? Math.max(reach, fusionDepth) : reach;
    const [nearest, complete] = await Promise.all([
      embedding && findByMeaning(this.#handle, snapshot, this, embedding, depth),
      this.#complete(snapshot, depth),
    ]);
    if (views.some((view) => view.needsTail)) return { kind: "farBehind" };
    // A tail of memories or messages is nearly always new, so it is confirmed only while the rows are loaded.
    const early = views.filter(
      (view) => view.isUnconfirmed && (nearest || view.shelf.source.type === "document"),
    );
    if ((await Promise.all(early.map((view) => view.confirmTail(snapshot)))).includes("overtaken"))
      return { kind: "overtaken" };
    const late = views.filter((view) => view.isUnconfirmed);

    const byWords = complete ?? this.#rankByWords(depth);
    const all =
      embedding && nearest ? await fuseCandidates(snapshot, byWords, nearest, embedding, depth) : byWords;
    const located = await locateCandidates(snapshot, all.slice(0, reach));
    // The message after a conversation's last is a candidate too, and is not there.
    const isUnsure =
      late.length > 0 || this.#loaded.size > 0 || located.slice(0, limit).some(({ shift }) => shift > 0);
    const wanted = isUnsure ? located : located.slice(0, limit);
    const hasEnough = located.length >= limit && located.slice(0, limit).every((each) => this.#take(each));
    const [, ...confirmations] = await Promise.all([
      loadCandidates(snapshot, hasEnough ? [] : wanted, this.#loaded, this.request.isShown ?? false),
      ...late.map((view) => view.confirmTail(snapshot)),
    ]);
    for (const kind of ["overtaken", "revised"] as const) if (confirmations.includes(kind)) return { kind };

    const rows = wanted.flatMap((each) => this.#take(each) ?? []);
    const isExhausted = all.length < reach && wanted.length === located.length;
    return rows.length >= limit || isExhausted
      ? { kind: "ranked", rows: rows.slice(0, limit) }
      : { kind: "tooShallow" };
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
