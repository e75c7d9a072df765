// In which buckets terms are filed, and where a query looks for them.
import { digestText, hashText } from "../../common/hash.ts";
import type { Facets } from "../source.ts";
import { type Clause, isSpelt } from "../text/query.ts";
import { anchorLength, joinsParticles, leastShared, mendEarlyTypos, wordStarts } from "../text/spelling.ts";
import { apart } from "../text/tokenize.ts";

/** For the starts of words; for the later parts of compounds, which only a short query reads; and for the rest. */
const startBuckets = 512;
const innerBuckets = 128;
const apartBuckets = 32;
/** The terms under one anchor are spread over this many buckets by their next letter, where they must share that too. */
const spread = 16;

/** Every passage with facets has this term, and its posting ends with the passage's minute. */
export const timeTerm = `${apart}@`;
export const timeBucket = startBuckets + innerBuckets + apartBuckets;

/** `step` chooses among the anchor's buckets. By default, the next letter does. */
function anchorBucket(word: string, isInner: boolean, step?: number): number {
  const anchor = word.slice(0, anchorLength);
  const next =
    leastShared(anchor) > anchorLength && word.length > anchorLength ? word.charCodeAt(anchorLength) : 0;
  const hash = hashText(anchor) + (step ?? next % spread);
  return isInner ? startBuckets + (hash % innerBuckets) : hash % startBuckets;
}

/** The bucket in which a term is found by its whole text. */
export function homeBucket(term: string): number {
  if (!term.startsWith(apart)) return anchorBucket(term, false);
  return term === timeTerm ? timeBucket : startBuckets + innerBuckets + (hashText(term) % apartBuckets);
}

export function listBuckets(term: string): number[] {
  const buckets = wordStarts(term).map((start) =>
    start === 0 ? homeBucket(term) : anchorBucket(term.slice(start), start >= anchorLength),
  );
  return buckets.length > 1 ? [...new Set(buckets)] : buckets;
}

/** Ids share this many terms, since one for each memory would be much of the index. The rows tell them apart. */
const idTerms = 1024;

export function facetTerm(facet: "documentId" | "sessionId" | "tag", value: string): string {
  return `${apart}#${facet === "documentId" ? hashText(value) % idTerms : digestText(`${facet} ${value}`)}`;
}

export function facetTerms({ documentId, sessionId, tags }: Facets): string[] {
  const terms = tags.map((tag) => facetTerm("tag", tag));
  if (documentId !== null) terms.push(facetTerm("documentId", documentId));
  if (sessionId !== null) terms.push(facetTerm("sessionId", sessionId));
  return [...terms, timeTerm];
}

/** Where a query looks: at the terms in `bucket` whose entry holds `needle`. */
export interface Probe {
  bucket: number;
  needle: string;
}

export function exactProbe(term: string): Probe {
  return { bucket: homeBucket(term), needle: `\n${term} ` };
}

/** The terms that start as `word` does, or with `isInner`, that have a later part which does. */
function anchorProbe(word: string, isInner: boolean): Probe {
  const letters = word.slice(0, leastShared(word.slice(0, anchorLength)));
  return {
    bucket: anchorBucket(word, isInner),
    needle: isInner || joinsParticles(word) ? letters : `\n${letters}`,
  };
}

/** The terms that start with the first three letters of `word`, whatever follows. */
function spreadProbes(word: string): Probe[] {
  const anchor = word.slice(0, anchorLength);
  if (leastShared(anchor) === anchorLength) return [anchorProbe(anchor, false)];
  return Array.from({ length: spread }, (_, step) => ({
    bucket: anchorBucket(anchor, false, step),
    needle: `\n${anchor}`,
  }));
}

/** A short query also finds its words inside compounds. A lenient clause also looks for its own parts, and for early typos. */
export function listProbes(clause: Clause, isShort: boolean, isLenient: boolean): Probe[] {
  const { term, standIns } = clause;
  const probes = Array.from(standIns.keys(), exactProbe);
  if (!isSpelt(clause) || term.length < anchorLength) return [exactProbe(term), ...probes];
  for (const start of wordStarts(term)) {
    if (start < anchorLength || isLenient) probes.push(anchorProbe(term.slice(start), false));
    if (start === 0 ? isShort : start === anchorLength && isLenient)
      probes.push(anchorProbe(term.slice(start), true));
  }
  if (isLenient || (isShort && term.length === anchorLength)) probes.push(...spreadProbes(term));
  if (isLenient) for (const mended of mendEarlyTypos(term)) probes.push(anchorProbe(mended, false));
  return isShort && term.length > anchorLength
    ? [...probes, exactProbe(term.slice(0, anchorLength))]
    : probes;
}
