// Indexing meets the same words again and again. A lexicon numbers their terms, and remembers how each word was
// tokenized, so that most words cost one look-up and no allocation.
import { separatesWords, type Token, tokenize } from "../text/tokenize.ts";
import { listBuckets } from "./terms.ts";

/** A token as a number: its term's id, and then its kind's index here in three bits. */
export const tokenKinds: readonly Token["kind"][] = ["word", "stop", "part", "character", "pair"];
export const kindBits = 3;

const mostWords = 1 << 16;
/** Chinese has many more terms than words. */
const mostTerms = 1 << 17;
const tableMask = 2 * mostWords - 1;
/** A longer word, such as a clause in Chinese, is unlikely to come again. */
const longestWord = 24;
/** Where many words share a hash, the rest are not remembered. */
const mostProbes = 16;

const inWord = 1;
const separator = 2;
/** By UTF-16 code unit; 0 until it has been met. */
const roles = new Uint8Array(1 << 16);

function findRole(unit: number): number {
  roles[unit] = separatesWords(String.fromCharCode(unit)) ? separator : inWord;
  return roles[unit];
}

export class Lexicon {
  /** By id. */
  readonly terms: string[] = [];
  /** A term is filed in the `buckets` from `firstBuckets[id]` to before `firstBuckets[id + 1]`. */
  readonly buckets: number[] = [];
  readonly firstBuckets: number[] = [0];
  /** By id, for whoever gathers a passage's postings: where the term's was last put. */
  readonly lastPlaces: number[] = [];
  readonly #ids = new Map<string, number>();
  /** For each word: its length, its code units, its number of tokens, and those. */
  readonly #words: number[] = [0];
  /** A hash table of offsets in `#words`. */
  readonly #table = new Int32Array(tableMask + 1);
  #wordCount = 0;

  get isFull(): boolean {
    return this.#wordCount >= mostWords || this.terms.length >= mostTerms;
  }

  addTerm(term: string): number {
    const known = this.#ids.get(term);
    if (known !== undefined) return known;
    // A long substring would keep the whole text that it was cut from in memory.
    const own = term.length > 12 ? [...term].join("") : term;
    this.#ids.set(own, this.terms.length);
    this.firstBuckets.push(this.buckets.push(...listBuckets(own)));
    this.lastPlaces.push(0);
    return this.terms.push(own) - 1;
  }

  /** Adds to `tokens` what `tokenize` would give, as numbers. */
  addTokens(text: string, tokens: number[]): void {
    let start = 0;
    let hash = 0;
    for (let at = 0; at <= text.length; at++) {
      const unit = at < text.length ? text.charCodeAt(at) : 32;
      if (((roles[unit] as number) || findRole(unit)) === inWord) {
        hash = Math.imul(hash ^ unit, 0x9e3779b1);
        continue;
      }
      if (at > start) this.#addWord(text, start, at, hash >>> 15, tokens);
      start = at + 1;
      hash = 0;
    }
  }

  #addWord(text: string, start: number, end: number, hash: number, tokens: number[]): void {
    const words = this.#words;
    const length = end - start;
    for (let probe = 0; probe < mostProbes && length <= longestWord; probe++) {
      const entry = (hash + probe) & tableMask;
      const first = (this.#table[entry] as number) || this.#learn(text.slice(start, end), entry);
      if (words[first] !== length) continue;
      let same = 0;
      while (same < length && words[first + 1 + same] === text.charCodeAt(start + same)) same++;
      if (same < length) continue;
      const count = first + 1 + length;
      for (let at = count + 1; at <= count + (words[count] as number); at++) tokens.push(words[at] as number);
      return;
    }
    this.#encode(tokenize(text.slice(start, end)), tokens);
  }

  #learn(word: string, entry: number): number {
    const words = this.#words;
    const first = words.push(word.length) - 1;
    for (let at = 0; at < word.length; at++) words.push(word.charCodeAt(at));
    const tokens = tokenize(word);
    words.push(tokens.length);
    this.#encode(tokens, words);
    this.#table[entry] = first;
    this.#wordCount++;
    return first;
  }

  #encode(tokens: readonly Token[], into: number[]): void {
    for (const { term, kind } of tokens)
      into.push((this.addTerm(term) << kindBits) | tokenKinds.indexOf(kind));
  }
}

let shared: Lexicon | undefined;

/** The one that the process shares. A full one is left to those who still use it. */
export function openLexicon(): Lexicon {
  if (!shared || shared.isFull) shared = new Lexicon();
  return shared;
}
