import type { Filter } from "../filter.ts";
import type { Corpus, WeighedRuns } from "../rank/corpus.ts";
import { forEachPosting, type PostingRun, toMinute } from "../rank/postings.ts";
import { type Clause, type SearchQuery, typoLikeness, weighTerm } from "../text/query.ts";
import { isTypo } from "../text/spelling.ts";
import { groupHash, type RunCollector } from "./pages.ts";
import { exactProbe, facetTerm, homeBucket, listProbes, type Probe, timeTerm } from "./terms.ts";
import type { ShelfView } from "./view.ts";

/** Under a subtree, rarity goes by this guess, since the true count would tell of what is outside. */
const passagesPerDocument = 20;

/** A long query has other words to go by, so it passes over terms that are only this like one of them. */
const faintLikeness = 0.25;

const hasTimes = ({ since, until }: Filter): boolean => since !== undefined || until !== undefined;

/** The terms that a passage must have to pass the filter. */
function requiredTerms(filter: Filter): string[] {
  const facets = (["documentId", "sessionId", "tag"] as const).flatMap((facet) => {
    const value = filter[facet];
    return value === undefined ? [] : facetTerm(facet, value);
  });
  return hasTimes(filter) ? [...facets, timeTerm] : facets;
}

const excludedTerms = ({ exceptSession }: Filter): string[] =>
  exceptSession === undefined ? [] : [facetTerm("sessionId", exceptSession)];

/** The filter may leave only a small part of a shelf. */
export const isNarrowing = (filter: Filter): boolean =>
  requiredTerms(filter).length > 0 || filter.subtree !== undefined;

/** All that a search reads of a shelf's postings. */
export function listQueryBuckets(query: SearchQuery, filter: Filter): number[] {
  const probes = [...query.clauses, ...query.fallback].flatMap((clause) =>
    listProbes(clause, query.isShort, false),
  );
  const terms = [...requiredTerms(filter), ...excludedTerms(filter), ...(query.period ? [timeTerm] : [])];
  return [...new Set([...probes.map(({ bucket }) => bucket), ...terms.map(homeBucket)])];
}

/** The shelves of one type as one corpus: each view's slots follow those of the view before it. */
export class JoinedViews<Row> implements Corpus {
  readonly type: Corpus["type"];
  readonly size: number;
  readonly passageCount: number;
  readonly times: readonly PostingRun[];
  readonly admits: Corpus["admits"];
  readonly #views: { view: ShelfView<Row>; first: number }[] = [];
  readonly #isShort: boolean;

  constructor(type: Corpus["type"], views: readonly ShelfView<Row>[], query: SearchQuery, filter: Filter) {
    this.type = type;
    this.#isShort = query.isShort;
    let size = 0;
    let passageCount = 0;
    for (const view of views) {
      this.#views.push({ view, first: size });
      size += view.state.nextSlot;
      passageCount += view.state.passageCount;
    }
    this.size = size;
    this.passageCount = filter.subtree ? filter.subtree.size * passagesPerDocument : passageCount;
    this.times = query.period && type !== "document" ? this.#findExact(timeTerm) : [];
    this.admits = this.#buildFilter(filter);
  }

  /** The view that a slot of the corpus is in, and its slot there. */
  split(slot: number): { view: ShelfView<Row>; slot: number } {
    const { view, first } = this.#views.findLast(({ first }) => first <= slot) as {
      view: ShelfView<Row>;
      first: number;
    };
    return { view, slot: slot - first };
  }

  admitsIn(view: ShelfView<Row>): Corpus["admits"] {
    const { admits } = this;
    const first = this.#views.find((each) => each.view === view)?.first ?? 0;
    return admits && ((slot, group) => admits(first + slot, group));
  }

  #findExact(term: string): PostingRun[] {
    const runs: PostingRun[] = [];
    this.#probe(exactProbe(term), () => runs);
    return runs;
  }

  #probe(probe: Probe, listFor: RunCollector["listFor"]): void {
    for (const { view, first } of this.#views) view.probe(probe, { firstSlot: first, listFor });
  }

  findRuns(clause: Clause, isLenient: boolean): WeighedRuns[] {
    const least = this.#isShort ? 0 : faintLikeness;
    const byLikeness = new Map<number, PostingRun[]>();
    const chooseList = (term: string): PostingRun[] | undefined => {
      const likeness = weighTerm(clause, term) || (isLenient && isTypo(clause.term, term) ? typoLikeness : 0);
      if (likeness <= least) return undefined;
      if (!byLikeness.has(likeness)) byLikeness.set(likeness, []);
      return byLikeness.get(likeness);
    };
    // A term is in several buckets, and counts under the first probe that finds it.
    const known = new Map<string, { list: PostingRun[] | undefined; probe: Probe }>();
    for (const probe of listProbes(clause, this.#isShort, isLenient)) {
      this.#probe(probe, (term) => {
        let entry = known.get(term);
        if (!entry) {
          entry = { list: chooseList(term), probe };
          known.set(term, entry);
        }
        return entry.probe === probe ? entry.list : undefined;
      });
    }
    return Array.from(byLikeness, ([likeness, runs]) => ({ likeness, runs })).sort(
      (a, b) => b.likeness - a.likeness,
    );
  }

  #buildFilter(filter: Filter): Corpus["admits"] {
    const required = requiredTerms(filter);
    const excluded = excludedTerms(filter);
    if (required.length + excluded.length === 0 && !filter.subtree) return undefined;

    const since = toMinute(filter.since ?? Number.NEGATIVE_INFINITY);
    const until = toMinute(filter.until ?? Number.POSITIVE_INFINITY);
    /** By slot: how many of the required terms it has; less than none if it is ruled out. */
    const held = new Int8Array(this.size);
    for (const term of excluded)
      forEachPosting(this.#findExact(term), (slot) => held.fill(-100, slot, slot + 1));
    const groups = new Set<number>();
    for (const term of required) {
      forEachPosting(this.#findExact(term), (slot, _, group, minute) => {
        if (term === timeTerm && (minute < since || minute > until)) return;
        held[slot] = (held[slot] as number) + 1;
        if (held[slot] === required.length) groups.add(group);
      });
    }
    if (this.type !== "document") return (slot) => held[slot] === required.length;
    // A document's title has the facets for all its passages.
    const ids = filter.documentId === undefined ? filter.subtree : [filter.documentId];
    const allowed = ids && new Set(Array.from(ids, groupHash));
    return (slot, group) =>
      (held[slot] as number) >= 0 &&
      (required.length === 0 || groups.has(group)) &&
      (allowed?.has(group) ?? true);
  }
}
