// Which terms a passage is indexed by, and what the head of each posting says.
import { addUses, everySentence, lengthBits, marks, sentenceBit } from "../rank/postings.ts";
import type { SourcePassage } from "../source.ts";
import { splitSentences } from "../text/passages.ts";
import { findLabel, isLasting, isPersonal, tellsTime } from "../text/traits.ts";
import { kindBits, openLexicon, tokenKinds } from "./lexicon.ts";
import { facetTerms } from "./terms.ts";

/** How many uses a word of a heading, a title, a tag or a key counts for. */
const keywordUses = 3;
const kindMask = (1 << kindBits) - 1;
const stop = tokenKinds.indexOf("stop");
const part = tokenKinds.indexOf("part");
/** What a token adds to its passage's length, by its kind. */
const lengths = tokenKinds.map((kind) => (kind === "word" ? 1 : kind === "character" ? 0.5 : 0));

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

/** The heads of each term's postings are those from `starts[id]` to `ends[id]`. */
export interface PostingsByTerm {
  /** In the order of their first use. */
  ids: number[];
  starts: Int32Array;
  ends: Int32Array;
  heads: Int32Array;
}

/** The postings of some passages, one passage after another. Each is a term's id and a head. */
export class NewPostings {
  readonly lexicon = openLexicon();
  readonly ids: number[] = [];
  readonly #heads: number[] = [];
  /** Where the postings of the passage at hand start. */
  #first = 0;

  /** `slot` is the passage's within its page. */
  add(slot: number, passage: SourcePassage): void {
    const { kind, text, keywords, heading, speaker, facets } = passage;
    this.#first = this.ids.length;
    let length = 0;
    let sentence = 0;
    for (const each of splitSentences(removeMarkup(text)))
      length += this.#addText(each, kind === "heading" ? keywordUses : 1, sentenceBit(sentence++));
    if (keywords) this.#addText(keywords, keywordUses, everySentence);
    if (heading) this.#addText(heading, 1, marks.above);
    const label = speaker ?? (kind === "memory" || kind === "user" ? findLabel(text) : undefined);
    if (label) this.#addText(label, 1, marks.naming | everySentence);
    if (facets) for (const term of facetTerms(facets)) this.#addUses(this.lexicon.addTerm(term), 1, 0);

    const shared = slot | markPassage(passage) | lengthBits(length);
    const heads = this.#heads;
    for (let at = this.#first; at < heads.length; at++) heads[at] = (heads[at] as number) | shared;
  }

  /** Gives the text's length in words. */
  #addText(text: string, uses: number, bits: number): number {
    const tokens: number[] = [];
    this.lexicon.addTokens(text, tokens);
    let length = 0;
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at] as number;
      const kind = token & kindMask;
      length += lengths[kind] as number;
      if (kind !== stop || bits !== marks.above)
        this.#addUses(token >> kindBits, kind === part ? uses - 1 : uses, bits);
    }
    return length;
  }

  #addUses(id: number, uses: number, bits: number): void {
    const { lastPlaces } = this.lexicon;
    const at = lastPlaces[id] as number;
    if (at < this.#first || at >= this.ids.length || this.ids[at] !== id) {
      lastPlaces[id] = this.ids.push(id) - 1;
      this.#heads.push(addUses(bits, uses));
    } else if (bits !== marks.above) this.#heads[at] = addUses(this.#heads[at] as number, uses) | bits;
  }

  sortByTerm(): PostingsByTerm {
    const starts = new Int32Array(this.lexicon.terms.length);
    const ends = new Int32Array(starts.length);
    const ids: number[] = [];
    for (let at = 0; at < this.ids.length; at++)
      if ((ends[this.ids[at] as number] as number)++ === 0) ids.push(this.ids[at] as number);
    let count = 0;
    for (const id of ids) {
      starts[id] = count;
      count += ends[id] as number;
      ends[id] = starts[id];
    }
    const heads = new Int32Array(count);
    for (let at = 0; at < count; at++)
      heads[(ends[this.ids[at] as number] as number)++] = this.#heads[at] as number;
    return { ids, starts, ends, heads };
  }
}
