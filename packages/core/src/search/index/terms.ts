// Which terms a passage is indexed by, and in which buckets they are filed and looked for.
import { digestText, hashText } from "../../common/hash.ts";
import { everySentence, lengthBits, marks, sentenceBit } from "../rank/postings.ts";
import type { Facets, SourcePassage } from "../source.ts";
import { splitSentences } from "../text/passages.ts";
import { type Clause, isSpelt } from "../text/query.ts";
import { anchorLength, joinsParticles, leastShared, mendEarlyTypos, wordStarts } from "../text/spelling.ts";
import { apart, type Token, tokenize } from "../text/tokenize.ts";
import { findLabel, isLasting, isPersonal, tellsTime } from "../text/traits.ts";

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

export function facetTerm(facet: "documentId" | "sessionId" | "tag", value: string): string {
  return `${apart}#${digestText(`${facet} ${value}`)}`;
}

function facetTerms({ documentId, sessionId, tags }: Facets): string[] {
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

/** How many uses a word of a heading, a title, a tag or a key counts for. */
const keywordUses = 3;
const lengths = { word: 1, character: 0.5, pair: 0, part: 0, stop: 0 };

/** Markdown without the syntax that splits a word. */
function removeMarkup(markdown: string): string {
  return markdown.replace(/\\(?=[!-/:-@[-`{-~])|\*\*|~~/g, "");
}

function markPassage({ kind, text }: SourcePassage): number {
  if (kind === "title") return marks.naming;
  if (kind === "assistant") return marks.assistant;
  if (kind !== "memory" && kind !== "user") return 0;
  const timed = tellsTime(text) ? marks.timed : 0;
  if (kind === "memory") return timed;
  const asks = /[?？]/.test(text) ? marks.asks : 0;
  return timed | asks | (isPersonal(text) ? marks.personal : 0) | (isLasting(text) ? marks.lasting : 0);
}

/** Takes one use of a term. `head` counts for a term's first use, and `marks` for any. */
export type AddTerm = (term: string, head: number, uses: number, marks: number) => void;

export function forEachTerm(passage: SourcePassage, add: AddTerm): void {
  const { kind, text, keywords, heading, speaker, facets } = passage;
  const sentences = splitSentences(removeMarkup(text)).map(tokenize);
  let length = 0;
  for (const tokens of sentences) for (const token of tokens) length += lengths[token.kind];
  const shared = markPassage(passage) | lengthBits(length);

  const addAll = (list: readonly Token[], uses: number, firstMarks: number, anyMarks: number): void => {
    for (const { term, kind } of list)
      add(term, shared | firstMarks, kind === "part" ? uses - 1 : uses, anyMarks);
  };
  for (const [index, tokens] of sentences.entries())
    addAll(tokens, kind === "heading" ? keywordUses : 1, 0, sentenceBit(index));
  if (keywords) addAll(tokenize(keywords), keywordUses, 0, everySentence);
  if (heading)
    addAll(
      tokenize(heading).filter((token) => token.kind !== "stop"),
      1,
      marks.above,
      0,
    );
  const label = speaker ?? (kind === "memory" || kind === "user" ? findLabel(text) : undefined);
  if (label) addAll(tokenize(label), 1, 0, marks.naming | everySentence);
  if (facets) for (const term of facetTerms(facets)) add(term, shared, 1, 0);
}
